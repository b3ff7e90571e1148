import csv
from statistics import fmean, stdev

import pytest
from pytest import approx

import qlearn
from qlearn.app.analysis.statistics import Tally, can_tell_apart, is_outside, t_95
from tests.helpers import need, subclass, write

CLIFF = ("compare", "cliff", "--json", "--runs", 3)


def tally(*values):
    result = Tally()
    for value in values:
        result.add(value)
    return result


def test_students_t_matches_the_printed_tables():
    assert [t_95(n) for n in (1, 6, 19, 120)] == approx([12.706, 2.447, 2.093, 1.980], abs=0.002)


def test_intervals_and_welchs_test():
    assert tally(1, 2, 3).margin == approx(4.303 / 3**0.5) and tally(1).margin is None
    assert not can_tell_apart(tally(1, 2, 3), tally(3, 4, 5))  # t is 2.45, short of 2.78
    assert can_tell_apart(tally(1, 2, 3), tally(4, 5, 6))
    assert not can_tell_apart(tally(1, 1), tally(1, 1)) and not can_tell_apart(tally(1), tally(9))


def test_each_run_equals_train_with_that_seed_whatever_the_jobs(qgrid):
    words = (
        *CLIFF,
        "--episodes",
        30,
        "--seed",
        5,
        "--vary",
        "epsilon=0.1,0.3",
        "--vary",
        "gamma=1,0.5",
    )
    one, two = (qgrid(*words, "--jobs", jobs).data for jobs in (1, 2))
    assert one == two and len(one["series"]) == 4
    runs = [qlearn.Run(qlearn.load("cliff", epsilon=0.3, seed=seed)) for seed in (5, 6, 7)]
    for run in runs:
        run.train(episodes=30)
    series, last = one["series"][2], [run.returns[-1] for run in runs]
    assert series["label"] == "epsilon=0.3, gamma=1"
    assert series["mean_return"] == approx(fmean(fmean(run.returns) for run in runs))
    assert series["mean_length"] == approx(fmean(run.steps / 30 for run in runs))
    assert series["curve"]["high"][-1] == approx(fmean(last) + 4.303 * stdev(last) / 3**0.5)


@pytest.mark.parametrize(("measure", "last"), [("greedy", -2), ("share", 1), ("total", None)])
def test_the_other_measures(qgrid, measure, last):
    result = qgrid(
        "compare", "corners", "--json", "--runs", 2, "--steps", 5000, "--measure", measure
    )
    assert result.data["series"][0]["curve"]["mean"][-1] == approx(last or -5000)


def test_every_run_counts_at_every_point_once_it_has_ended_an_episode(qgrid):
    runs = qgrid("compare", "rooms", "--runs", 4, "--json").data["series"][0]["curve"]["runs"]
    assert runs == sorted(runs) and runs[-1] == 4


def test_settings_that_make_no_difference_cannot_be_told_apart(qgrid):
    series = qgrid(*CLIFF, "--vary", "boltzmann_alpha=1,2").data["series"]
    assert series[0]["too_close_to"] == ["boltzmann_alpha=2"]


def test_a_learners_own_number_can_be_varied(qgrid):
    need("dyna_q")
    words = ("--vary", "learner=q,dyna_q", "--vary", "planning_steps=0,9", "--steps", 500)
    q_0, q_9, dyna_0, dyna_9 = (s["mean_return"] for s in qgrid(*CLIFF, *words).data["series"])
    assert q_0 == q_9 == dyna_0 != dyna_9


def test_a_failing_learner_spoils_only_its_own_series(tmp_path, qgrid):
    subclass(tmp_path / "fails.py", "def choose(self, state):\n    return 7")
    subclass(tmp_path / "dies.py", "def choose(self, state):\n    import os; os._exit(3)")
    result = qgrid(*CLIFF, "--vary", "learner=fails.py,q,dies.py", "--svg", "chart.svg")
    assert [series["runs"] for series in result.data["series"]] == [0, 3, 0]
    assert "returned 7" in result.data["series"][0]["error"] and result.status == 1


def test_the_csv_is_tidy_and_a_file_name_stays_text(tmp_path, qgrid):
    subclass(tmp_path / "=cmd.py", "pass")
    qgrid(*CLIFF, "--learner", "=cmd.py", "--episodes", 4, "--csv", "out.csv")
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["series"], row["episode"]) for row in rows] == [("'=cmd.py", n) for n in "1234"]
    assert float(rows[0]["mean"]) < 0


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ("gamma", "gamma=0.5,0.9"),
        ("gama=1,0", "did you mean"),
        ("gamma=1,2", "0 to 1"),
        ("alpha=1", "two"),
    ],
)
def test_a_bad_experiment_is_refused_before_it_starts(qgrid, vary, said):
    result = qgrid(*CLIFF, "--vary", vary)
    assert result.status == 2 and said in result.err


FINISHES_ONCE = """
    def choose(self, state):
        return 1 if self.q[0][1] == 0 else 3
"""


@pytest.mark.parametrize("length", [("--steps", 101), ("--episodes", 3, "--step-budget", 101)])
def test_a_stuck_episode_counts_as_it_stands(tmp_path, qgrid, length):
    # One move to +10, and then a hundred bumps at -1 each.
    write(tmp_path / "map.txt", "step_reward: -1\nS +10")
    subclass(tmp_path / "once.py", FINISHES_ONCE)
    words = ("compare", "map.txt", "--learner", "once.py", "--runs", 2, *length)
    (series,) = qgrid(*words, "--json", "--csv", "out.csv").data["series"]
    assert (series["stuck"], series["mean_return"], series["mean_length"]) == (2, -45, 50.5)
    assert series["curve"]["mean"][0] == 10 and series["curve"]["mean"][-1] == -100
    assert (tmp_path / "out.csv").read_text().split()[-1].endswith(",2,2")
    assert "stuck" in qgrid(*words).out.splitlines()[2]


def test_an_episode_is_stuck_only_beyond_four_steps_a_cell(tmp_path, qgrid):
    write(tmp_path / "map.txt", "S +10")
    subclass(tmp_path / "once.py", FINISHES_ONCE)
    result = qgrid(
        "compare", "map.txt", "--learner", "once.py", "--runs", 1, "--steps", 7, "--json"
    )
    assert result.data["series"][0]["curve"]["stuck"] == [0, 0, 0, 0, 0, 1, 1]


def test_identical_runs_give_no_interval_and_no_certainty(tmp_path, qgrid):
    body = "def __init__(self, *given):\n    super().__init__(*given)\n    self.rng.seed(1)"
    words = ("--learner", subclass(tmp_path / "mine.py", body), "--vary", "epsilon=0.1,0.2")
    one, _ = qgrid(*CLIFF, *words, "--steps", 2000).data["series"]
    assert one["return_margin"] is None and one["too_close_to"] == ["epsilon=0.2"]


def test_one_run_is_held_against_the_spread_of_the_others():
    # The reach is 4.303 * 1 * sqrt(1 + 1/3) = 4.97 from the mean of 2.
    assert is_outside(7, tally(1, 2, 3)) and not is_outside(6.9, tally(1, 2, 3))


def test_a_change_that_makes_no_difference_is_pointed_out(qgrid):
    result = qgrid("compare", "tiny", "--vary", "cliff_reward=-1,-2", "--runs", 2, "--steps", 99)
    assert "no cliff" in result.err and "the very same runs" in result.out
