from random import Random

import pytest
from pytest import approx

import qlearn
from qlearn import Unbounded, solve
from qlearn.app.analysis.answers import answer_to
from qlearn.app.analysis.evaluate import Chain, outlook
from qlearn.app.analysis.model import Model
from qlearn.world import CLIFF, FLOOR, Cell, World
from tests.helpers import random_world, world_of


def outlook_of(solution):
    return outlook(Chain(Model(solution.world), solution.choice, solution.world.starts))


def plain_value_iteration(world, sweeps, combine=max):
    outcomes = {s: [world.outcomes(s, action) for action in range(4)] for s in world.states}
    values, gamma = [0.0] * len(world.cells), world.settings.gamma
    for _ in range(sweeps):
        old, values = values, list(values)
        for state, actions in outcomes.items():
            values[state] = combine(
                [sum(p * (r + gamma * old[to]) for p, to, r, _ in action) for action in actions]
            )
        if values == old:
            break
    return values


def test_russell_and_norvigs_table():
    # Artificial Intelligence: A Modern Approach, 4th edition, Figure 17.3.
    table = [0.8516, 0.9078, 0.9578, 0, 0.8016, 0, 0.7003, 0, 0.7453, 0.6953, 0.6514, 0.4279]
    solution = solve(qlearn.load("russell_norvig"))
    assert solution.values == approx(table, abs=5e-5)
    assert solution.policy == ["E", "E", "E", "", "N", "", "N", "", "N", "W", "W", "W"]


def test_sutton_and_bartos_jumps():
    # Reinforcement Learning: An Introduction, 2nd edition, Figure 3.5, to two decimals.
    solution = solve(qlearn.load("jumps"))
    assert solution.values[:5] == approx([21.98, 24.42, 21.98, 19.42, 17.48], abs=0.005)
    assert solution.policy[:6] == ["E", "NESW", "W", "NESW", "W", "NE"]


@pytest.mark.parametrize(
    ("name", "value"), [("frozen_lake", 0.542026), ("frozen_lake_8x8", 0.41464)]
)
def test_gymnasiums_lakes(name, value):
    # Gymnasium's own transition table, solved by bettermdptools 0.9.0.
    assert solve(qlearn.load(name)).values[0] == approx(value, abs=1e-6)


@pytest.mark.parametrize(("name", "moves"), [("cliff", 13), ("windy", 15), ("dyna_maze", 14)])
def test_the_books_shortest_routes(name, moves):
    solution = solve(qlearn.load(name))
    assert len(solution.route()) - 1 == outlook_of(solution).steps == moves


def test_it_agrees_with_plain_value_iteration_on_random_worlds():
    rng = Random(4)
    for _ in range(150):
        world = random_world(rng)
        assert solve(world).values == approx(plain_value_iteration(world, 500), abs=1e-7)


def test_gamma_1_is_the_limit_of_gammas_below_it():
    rng, unbounded = Random(5), 0
    for _ in range(600):
        world = random_world(rng, gamma=1, step_reward=rng.choice((0, -0.37)), cliff_reward=-3.3)
        near = solve(world.with_settings(gamma=1 - 1e-8)).values
        try:
            assert solve(world).values == approx(near, rel=0.01, abs=0.01)
        except Unbounded:
            unbounded += 1
            assert max(map(abs, near)) > 1e4
    assert 100 < unbounded < 500


@pytest.mark.parametrize(
    ("grid", "cost", "said"),
    [
        ("S ~1 +5", 0, r"\(0,[01]\).*collect rewards for ever"),
        ("jump: 1 1 to 0 0 reward 1 / . H / . .", 0, r"\(1,1\).*collect rewards for ever"),
        (". # S +5", -1, r"\(0,0\).*never get out"),
    ],
)
def test_unbounded_values_name_a_cell(grid, cost, said):
    with pytest.raises(Unbounded, match=said):
        solve(world_of(grid, gamma=1, step_reward=cost))


def test_at_gamma_1_doing_nothing_for_ever_can_be_best():
    assert solve(world_of("S . -5", gamma=1)).values == [0, 0, 0]


def test_a_fall_to_any_start_is_valued_even_if_the_first_policy_never_falls():
    world = world_of("S . -1 / C . S", gamma=1, step_reward=-5, cliff_reward=-0.5)
    assert solve(world).values[0] == approx(-2)  # v = -0.5 + (v + -1) / 2


def test_when_all_moves_tie_the_route_still_arrives():
    solution = solve(world_of("S . . +5", gamma=1))
    assert (solution.policy[0], solution.route()) == ("NESW", [0, 1, 2, 3])


def test_tiny_values_still_give_the_right_arrow():
    solution = solve(world_of("S" + " ." * 250 + " +1", gamma=0.5))
    assert solution.values[0] == 0.5**250 and set(solution.policy[:-1]) == {"E"}


@pytest.mark.parametrize("settings", [{"gamma": 0.01}, {"gamma": 0.5, "step_reward": -1}])
def test_cells_too_far_get_no_arrow_rather_than_a_wrong_one(settings):
    solution = solve(world_of("S" + " ." * 250 + " +1", **settings))
    assert 0 in solution.too_far and 230 not in solution.too_far
    assert set(solution.policy[:-1]) == {"", "E"}


def test_a_cell_that_cannot_reach_a_reward_is_not_too_far():
    solution = solve(world_of(". # S +1"))
    assert (solution.too_far, solution.policy[0]) == (set(), "NESW")


def test_expected_steps_and_endings():
    # East arrives 80% of the time, falls 10% and stays 10%.
    ahead = outlook_of(solve(world_of("S +10 / -1 #", slip=0.2, gamma=0.5)))
    assert ahead.steps == approx(1 / 0.9)
    assert ahead.endings == approx({1: 8 / 9, 2: 1 / 9})
    assert ahead.mean_return == approx(79 / 9)


def test_falls_to_any_of_many_starts_agree_with_the_plain_sum():
    rng = Random(16)
    for _ in range(12):
        cells = [rng.choice([FLOOR] * 8 + [CLIFF, Cell("reward", 5.0)]) for _ in range(20)]
        costs = {"slip": rng.choice((0, 0.3)), "cliff_reward": rng.choice((-1, 0, 2))}
        world = World(5, tuple(cells)).with_settings(gamma=0.8, step_reward=-1, **costs)
        assert solve(world).values == approx(plain_value_iteration(world, 150), abs=1e-7)


def test_settings_that_change_the_answer_are_not_served_from_the_cache():
    world = world_of("S +10 / -1 #")
    assert answer_to(world).solution.values[0] == 10
    # East arrives 80% of the time, falls 10% and stays 10%: v = 7.9 + 0.1 * 0.9 * v
    assert answer_to(world.with_settings(slip=0.2)).solution.values[0] == approx(7.9 / 0.91)
    assert answer_to(world.with_settings(epsilon=0.7)) is answer_to(world)
    for name in ("gamma", "step_reward", "bump_reward", "cliff_reward", "max_steps"):
        assert answer_to(world.with_settings(**{name: 1})) is not answer_to(world)
