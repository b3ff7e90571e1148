from random import Random
from statistics import fmean

from pytest import approx

import qlearn
from qlearn.jobs import finish
from qlearn.planning.equations import solve_equations
from qlearn.planning.evaluate import chaining, evaluating, foreseeing
from qlearn.planning.iteration import Iteration, PolicyIteration, RandomPolicy, ValueIteration
from qlearn.planning.model import AT_RANDOM, modelling
from tests.helpers import EAST, WEST, random_world, world_of
from tests.test_solver import plain_value_iteration


def iterate(world, method, times):
    work = Iteration(finish(modelling(world)), method)
    while work.count < times and not work.settled:
        finish(work.advancing())
    return work


def test_batch_sweeps_match_the_plain_ones():
    rng = Random(6)
    for _ in range(60):
        world = random_world(rng)
        for method, combine in ((ValueIteration(), max), (RandomPolicy(), fmean)):
            expected = plain_value_iteration(world, 3, combine)
            assert iterate(world, method, 3).values[:-1] == approx(expected)


def test_the_random_policy_in_sutton_and_bartos_figure_4_1():
    model = finish(modelling(qlearn.load("corners")))
    values = finish(evaluating(model, [AT_RANDOM] * 17))
    assert values[:8] == approx([0, -14, -20, -22, -14, -18, -20, -20])


def test_policy_iteration_reaches_the_optimum():
    rng = Random(7)
    worlds = [random_world(rng) for _ in range(80)]
    worlds += [qlearn.load("cliff"), world_of("S . -5", gamma=1), world_of("-1 S +1")]
    for world in worlds:
        work = iterate(world, PolicyIteration(), 40)
        assert work.settled and work.values[:-1] == approx(qlearn.solve(world).values, abs=1e-7)


def test_equations_worked_by_hand():
    links = {2: {0: 1.0}, 0: {1: 0.5}, 1: {0: 0.25, 1: 0.25}}  # x0 = 1 + x1/2, and so on
    solved = finish(solve_equations(links, {0: 1.0, 1: 3.0, 2: 1.0}, 0))
    assert solved == approx({0: 3.6, 1: 5.2, 2: 4.6})


def test_sweeps_and_elimination_both_satisfy_random_equations(monkeypatch):
    monkeypatch.setattr("qlearn.planning.equations.SMALL_KNOT", 0)
    rng = Random(15)
    for _ in range(150):
        links = {s: dict.fromkeys(rng.sample(range(20), rng.randint(0, 3)), 0.3) for s in range(20)}
        constants = {state: rng.uniform(-5, 5) for state in links}
        x = finish(solve_equations(links, constants, rng.choice((0, 2, 500))))
        assert x == approx({s: constants[s] + sum(0.3 * x[t] for t in links[s]) for s in links})


def test_the_outlook_of_a_policy_that_sometimes_loops():
    model = finish(modelling(world_of("S S +4", step_reward=-1)))
    chain = finish(chaining(model, [WEST, EAST, 0], [0, 1]))
    endless, cut = (finish(foreseeing(model, chain, cap)) for cap in (None, 10))
    assert (endless.mean_return, endless.steps, endless.never_arrives) == (None, None, 0.5)
    assert (cut.mean_return, cut.steps) == (-3, 5.5)
