import pytest

from qlearn import InputError, Settings, blank
from qlearn.app.loading.options import apply_options
from qlearn.app.text import fit, parse_number, percent, short


def test_text_is_read_as_people_type_it():
    typed = {"gamma": " 0,5 ", "explore": "Epsilon", "max_steps": "1e3", "step_reward": "\u22121"}
    world = apply_options(blank(1, 2), typed)
    settings = world.settings
    assert (settings.gamma, settings.explore, settings.step_reward) == (0.5, "epsilon", -1)
    assert settings.max_steps == 1000 and isinstance(settings.max_steps, int)
    assert apply_options(world, {"max_steps": "None"}).settings.max_steps is None


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("gamma", 1.01, "gamma must be from 0 to 1"),
        ("slip", -0.1, "slip must be from 0 to 1"),
        ("max_steps", 2.5, "a whole number"),
        ("explore", "greedy", "boltzmann or epsilon"),
        ("epsilon", float("nan"), "from 0 to 1, not nan"),
        ("initial_q", 1e13, "1e12"),
        ("gama", 1, "did you mean gamma"),
        ("alpha", 1, "learning_rate.*boltzmann_alpha"),
    ],
)
def test_a_bad_setting_is_named(name, value, said):
    with pytest.raises(InputError, match=said):
        Settings(**{name: value})


@pytest.mark.parametrize("text", ["", "ten", "nan", "inf", "1e999", "1_0", "1,000", "1.2.3"])
def test_what_is_no_clear_number_is_refused(text):
    with pytest.raises(InputError, match="The reward"):
        parse_number(text, "The reward")


def test_numbers_are_shown_without_misleading():
    shown = [short(n) for n in (7.2900001, -0.0, 1.5e-13, 12345.6, 1e12)]
    assert shown == ["7.29", "0", "1.5e-13", "12346", "1e12"]
    assert [fit(n, 5) for n in (-113.2, 0.000123, 123456.0)] == ["-113", "1e-4", "1.2e5"]
    assert [percent(n) for n in (0.9999, 1, 0.0004, 0.5)] == ["99.9%", "100%", "0.04%", "50%"]
