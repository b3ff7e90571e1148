from collections import Counter
from math import e
from random import Random

import pytest
from pytest import approx

import qlearn
from qlearn.app.worlds import painted
from qlearn.learner import QLearner
from qlearn.world import Cell


def learner(*rows, **settings):
    return QLearner([list(row) for row in rows], qlearn.Settings(**settings), Random(1))


def frequencies(row, draws=40_000, **settings):
    robot = learner(row, **settings)
    counts = Counter(robot.choose(0) for _ in range(draws))
    return [counts[action] / draws for action in range(4)]


def test_the_defaults_give_the_applets_update():
    robot = learner([5, 5, 5, 5], [0, 8.1, -3, 0])
    robot.learn(0, 1, 2, 1, False)
    assert robot.q == [[5, approx(2 + 7.29), 5, 5], [0, 8.1, -3, 0]]


def test_a_learning_rate_goes_part_of_the_way():
    robot = learner([2, 0, 0, 0], [-4, -10, -6, -8], learning_rate=0.25, gamma=0.5)
    robot.learn(0, 0, -1, 1, False)
    assert robot.q[0][0] == approx(0.75)  # the target is -1 + 0.5 * -4 = -3


def test_a_last_step_does_not_look_ahead():
    robot = learner([0, 0, 0, 0], [7, 7, 7, 7])
    robot.learn(0, 3, 10, 1, True)
    assert robot.q[0][3] == 10


@pytest.mark.parametrize("explore", ["boltzmann", "epsilon"])
def test_any_number_of_actions(explore):
    robot = learner([0, 0, 0, 0, 0, 0, 50], explore=explore, epsilon=0.7)
    counts = Counter(robot.choose(0) for _ in range(4000))
    assert counts[6] / 4000 == approx(0.4 if explore == "epsilon" else 1, abs=0.03)


def test_boltzmann_frequencies_follow_the_formula():
    weights = [1, e, e**2, 1 / e]
    assert frequencies([0, 2, 4, -2]) == approx([w / sum(weights) for w in weights], abs=0.008)


@pytest.mark.parametrize("row", [[0, 1e6, 0, 0], [-1e12, -1e6, -1e7, -1e9]])
@pytest.mark.parametrize("alpha", [0.5, 100])
def test_boltzmann_does_not_overflow(row, alpha):
    assert frequencies(row, 100, boltzmann_alpha=alpha) == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("row", "chances"),
    [
        ([-3, -2, -1, -4], [0.05, 0.05, 0.85, 0.05]),
        ([1, 0, 0, 1], [0.45, 0.05, 0.05, 0.45]),
        ([0, 0, 0, 0], [0.25] * 4),
    ],
)
def test_epsilon_greedy_frequencies(row, chances):
    assert frequencies(row, explore="epsilon", epsilon=0.2) == approx(chances, abs=0.008)


def test_values_converge_to_the_reward_discounted_by_distance():
    run = qlearn.Run(painted(qlearn.blank(5, 6), {0: Cell("reward", 5.0)}))
    run.train(50_000)
    for state in range(1, 30):
        distance = sum(divmod(state, 6))
        assert max(run.q[state]) == approx(5 * 0.9 ** (distance - 1))
