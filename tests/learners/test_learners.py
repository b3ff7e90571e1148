from dataclasses import replace
from math import log
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.app.loading.learner_code import built_in_learners
from qlearn.app.worlds import painted
from qlearn.world import FLOOR, WALL, Cell
from tests.helpers import EAST, NORTH, SOUTH, WEST, need, random_world, steer, world_of


def start(learner, world, **numbers):
    need(learner)
    return Run(replace(world, tunables={**world.tunables, **numbers}), learner)


def runs(learner, name, count, numbers=None, **length):
    world = qlearn.load(name)
    for seed in range(count):
        run = start(learner, world.with_settings(seed=seed), **(numbers or {}))
        run.train(**length)
        yield run


def east(run):
    return [row[EAST] for row in run.q[:3]]


@pytest.mark.parametrize(
    ("learner", "numbers", "values"),
    [
        ("sarsa", {}, [0, 0, 4]),
        ("n_step_sarsa", {"n": 2}, [0, 2, 4]),
        ("sarsa_lambda", {"trace_decay": 0.5}, [0.25, 1, 4]),
        ("monte_carlo", {}, [1, 2, 4]),
        ("double_q", {}, [0, 0, 2]),
        ("dyna_q", {"planning_steps": 500}, [2, 4, 8]),
    ],
)
def test_one_episode_worked_by_hand(learner, numbers, values):
    run = start(learner, world_of("S . . +8", gamma=0.5, learning_rate=0.5), **numbers)
    steer(run, "EEE")
    assert east(run) == approx(values)


def test_td_keeps_one_value_for_a_cell_whichever_move_is_made():
    run = start("td", world_of("S . +8", gamma=0.5, learning_rate=0.5))
    steer(run, "EEEW")  # 0, then 8 / 2; 0.5 * 4 / 2; and back: 4 + (0.5 * 1 - 4) / 2
    assert run.q[:2] == [(1,) * 4, (2.25,) * 4]


def test_expected_sarsa_weighs_the_next_moves():
    run = start("expected_sarsa", world_of("S . +8", gamma=0.5, explore="epsilon", epsilon=0.4))
    steer(run, "EEE")
    assert run.q[0][EAST] == approx(0.5 * 0.7 * 8)


def test_expected_sarsa_weighs_by_boltzmanns_chances_too():
    run = start("expected_sarsa", world_of("S . +8", gamma=0.5, boltzmann_alpha=log(3) / 8))
    steer(run, "EEE")
    assert run.q[0][EAST] == approx(0.5 * 3 / 6 * 8)  # the weights are 1, 3, 1 and 1


def test_double_q_picks_with_one_table_and_values_with_the_other():
    robot = start("double_q", world_of("S . +8", gamma=0.5)).learner

    def learn(coin, *step):
        robot.rng = SimpleNamespace(random=lambda: coin)
        robot.learn(*step)

    one, other = 0.1, 0.9
    for coin, north, south in [(one, 8, 2), (other, 4, 6)]:
        learn(coin, 1, NORTH, north, 2, True)
        learn(coin, 1, SOUTH, south, 2, True)
    learn(one, 0, EAST, 1, 1, False)  # it picks north, which the other values at 4
    learn(other, 0, WEST, 1, 1, False)  # it picks south, which the first values at 2
    assert robot.q[1] == [6, 0, 4, 0]
    assert robot.q[0] == [0, (1 + 0.5 * 4) / 2, 0, (1 + 0.5 * 2) / 2]


def test_double_q_tosses_a_fair_coin():
    robot = start("double_q", qlearn.blank(30, 30)).learner
    for state in [*range(900)] * 2:
        robot.learn(state, EAST, 8, 0, True)
    # Two updates fill both tables half of the time, for a mean of 8, and otherwise one, for 4.
    assert fmean(row[EAST] for row in robot.q) == approx(6, abs=0.25)


def test_a_move_made_again_has_its_trace_replaced_not_added_to():
    run = start("sarsa_lambda", world_of("S . +8", gamma=0.5), trace_decay=0.5)
    steer(run, "NNEE")
    assert run.q[0] == approx((8 / 16, 8 / 4, 0, 0))  # adding would give north 8 / 16 + 8 / 64


def test_a_trace_is_dropped_below_one_in_ten_thousand():
    run = start("sarsa_lambda", world_of("S" + " ." * 7 + " +1", gamma=0.5), trace_decay=0.5)
    steer(run, "E" * 8)
    assert east(run) == approx([0, 1 / 4096, 1 / 1024])


@pytest.mark.parametrize(("max_steps", "is_kept"), [(None, True), (1, False)])
def test_sarsa_keeps_to_its_planned_move_unless_the_episode_is_cut(max_steps, is_kept):
    world = world_of("S +8", step_reward=-5, explore="epsilon", epsilon=0, max_steps=max_steps)
    run = start("sarsa", world)
    run.learner.q[0][NORTH] = 1
    steer(run, "N")  # it plans north again, and only then learns that north is the worst
    assert (run.learner.choose(0) == NORTH) == is_kept


def test_dyna_q_plans_with_what_a_move_did_last():
    robot = start("dyna_q", world_of("S +8"), planning_steps=5).learner
    for reward in (8, 3):
        robot.learn(0, EAST, reward, 1, True)
    assert robot.q[0][EAST] == 3


def test_dyna_q_plus_pays_for_the_root_of_the_time_since_a_move_was_made():
    run = start("dyna_q_plus", world_of("S . +8", gamma=0), planning_steps=300, kappa=0.5)
    steer(run, "ENNNN")
    never = 0.5 * 5**0.5  # an untried move has waited for the whole run
    assert run.q[0] == approx((never, 0.5 * 4**0.5, never, never))
    assert run.q[1] == approx((0, never, never, never))


def test_monte_carlo_learns_again_in_a_cell_that_was_built_over_and_cleared():
    run = start("monte_carlo", world_of("S . +8"))
    for cell in (WALL, FLOOR):
        run.edit(painted(run.world, {1: cell}))
    steer(run, "EEEE")
    assert run.q[1][EAST] == 8


def test_monte_carlo_counts_only_the_first_visit():
    run = start("monte_carlo", world_of("S . +8", gamma=0.5))
    steer(run, "EWEE")
    assert run.q[0][EAST] == 1


@pytest.mark.parametrize(
    ("learner", "values"),
    [("sarsa", [3, 3]), ("n_step_sarsa", [0.5, 3]), ("monte_carlo", [0.5, 3])],
)
def test_a_cut_episode_still_looks_ahead(learner, values):
    world = world_of("S . . +8", gamma=0.5, step_reward=-1, initial_q=8, max_steps=2)
    run = start(learner, world)
    steer(run, "EE")
    assert east(run)[:2] == approx(values)


def test_a_trace_ends_with_its_episode():
    run = start("sarsa_lambda", world_of("S . / -4 .", max_steps=1))
    steer(run, "ES")
    assert run.q[0] == (0, 0, -4, 0)


@pytest.mark.parametrize("learner", built_in_learners())
def test_after_live_edits_nothing_is_written_to_a_wall_or_a_reward(learner):
    rng = Random(8)
    for _ in range(8):
        run = start(learner, random_world(rng, learning_rate=0.5, initial_q=1, max_steps=30))
        built_over = set()
        for _ in range(25):
            state = rng.choice([run.state, rng.randrange(len(run.now.cells))])
            cell = rng.choice([WALL, Cell("reward", 3.0), FLOOR])
            if len(run.now.states) > 1 and cell != run.now.cells[state]:
                run.edit(painted(run.world, {state: cell}))
                built_over = built_over - {state} if cell == FLOOR else built_over | {state}
            run.train(rng.randint(1, 12))
            assert all(run.q[state] == (0, 0, 0, 0) for state in built_over)


@pytest.mark.parametrize("learner", [name for name in built_in_learners() if name != "td"])
def test_each_learner_finds_the_way(learner):
    world = world_of("S . . / . # . / . . +10", explore="epsilon", epsilon=0.3, learning_rate=0.1)
    run = start(learner, world)
    run.train(episodes=400)
    assert fmean(run.lengths[-100:]) < 8  # the best is 4; a random walk takes over 30


# The expected figures below were measured with Shangtong Zhang's code for Sutton and Barto's book
# (github.com/ShangtongZhang/reinforcement-learning-an-introduction). The tolerances are about
# three standard errors, from its spread between runs.


@pytest.mark.parametrize(
    ("learner", "mean", "within"),
    [("q", -50.3, 2.5), ("sarsa", -27.9, 2.5), ("expected_sarsa", -20.8, 0.8)],
)
def test_returns_on_the_cliff(learner, mean, within):
    late = [fmean(run.returns[100:]) for run in runs(learner, "cliff", 20, episodes=500)]
    assert fmean(late) == approx(mean, abs=within)


def test_steps_for_170_windy_episodes():
    assert fmean(run.steps for run in runs("sarsa", "windy", 20, episodes=170)) == approx(
        8229, 0.025
    )


@pytest.mark.parametrize(("planning", "count", "episode"), [(0, 60, 26), (5, 40, 6), (50, 10, 3)])
def test_episodes_until_dynas_maze_is_learned(planning, count, episode):
    made = runs("dyna_q", "dyna_maze", count, {"planning_steps": planning}, episodes=episode + 6)
    means = [fmean(lengths) for lengths in zip(*(run.lengths for run in made))]
    assert next(n for n, mean in enumerate(means, 1) if mean < 25) == approx(
        episode, rel=0.2, abs=1
    )


@pytest.mark.parametrize(
    ("name", "steps", "count", "goals"),
    [("blocking_maze", 3000, 10, 133.5), ("shortcut_maze", 6000, 3, 362)],
)
def test_dyna_q_plus_is_ahead_when_the_maze_changes(name, steps, count, goals):
    plain, curious = (
        fmean(run.episodes for run in runs(learner, name, count, steps=steps))
        for learner in ("dyna_q", "dyna_q_plus")
    )
    assert curious == approx(goals, abs=15) and curious > plain + 30
