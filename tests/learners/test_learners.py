from dataclasses import replace
from random import Random
from statistics import fmean

import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.app.loading.learner_code import built_in_learners
from qlearn.app.worlds import painted
from qlearn.world import FLOOR, WALL, Cell
from tests.helpers import EAST, need, random_world, steer, world_of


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


def test_expected_sarsa_weighs_the_next_moves():
    run = start("expected_sarsa", world_of("S . +8", gamma=0.5, explore="epsilon", epsilon=0.4))
    steer(run, "EEE")
    assert run.q[0][EAST] == approx(0.5 * 0.7 * 8)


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


@pytest.mark.parametrize("learner", built_in_learners())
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
