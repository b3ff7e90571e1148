from random import Random
from statistics import fmean

from pytest import approx

import qlearn
from qlearn import solver
from qlearn.app.analysis.answers import answer_to
from qlearn.app.analysis.equations import solve_equations
from qlearn.app.analysis.evaluate import Chain, outlook, policy_values
from qlearn.app.analysis.iteration import (
    POLICY_ITERATION,
    RANDOM_POLICY,
    VALUE_ITERATION,
    Stage,
    advance,
)
from qlearn.app.analysis.model import Model
from tests.analysis.test_exact import plain_value_iteration
from tests.helpers import EAST, WEST, random_world, world_of


def iterate(world, method, times):
    return advance(world, method, Stage.first(world), times)


def test_batch_sweeps_match_the_plain_ones():
    rng = Random(6)
    for _ in range(60):
        world = random_world(rng)
        for method, combine in ((VALUE_ITERATION, max), (RANDOM_POLICY, fmean)):
            expected = plain_value_iteration(world, 3, combine)
            assert iterate(world, method, 3).values == approx(expected)


def test_the_random_policy_in_sutton_and_bartos_figure_4_1():
    world = qlearn.load("corners")
    policy = solver.random_policy(world)
    for values in (policy_values(Model(world), policy), solver.evaluate(world, policy)):
        assert values[:8] == approx([0, -14, -20, -22, -14, -18, -20, -20])


def test_the_books_two_methods_give_russell_and_norvigs_table():
    world = qlearn.load("russell_norvig")
    policy, values = solver.policy_iteration(world)
    for found in (values, solver.value_iteration(world)):
        assert found[8:] == approx([0.7453, 0.6953, 0.6514, 0.4279], abs=5e-5)
    assert policy[8:] == [(0,), (WEST,), (WEST,), (WEST,)]


def test_policy_iteration_reaches_the_optimum():
    rng = Random(7)
    worlds = [random_world(rng) for _ in range(80)]
    worlds += [qlearn.load("cliff"), world_of("S . -5", gamma=1), world_of("-1 S +1")]
    for world in worlds:
        work = iterate(world, POLICY_ITERATION, 40)
        assert work.is_settled and work.values == approx(qlearn.solve(world).values, abs=1e-7)


def test_equations_worked_by_hand():
    links = {2: {0: 1.0}, 0: {1: 0.5}, 1: {0: 0.25, 1: 0.25}}  # x0 = 1 + x1/2, and so on
    solved = solve_equations(links, {0: 1.0, 1: 3.0, 2: 1.0})
    assert solved == approx({0: 3.6, 1: 5.2, 2: 4.6})


def test_the_solution_satisfies_random_equations():
    rng = Random(15)
    for _ in range(150):
        links = {s: dict.fromkeys(rng.sample(range(20), rng.randint(0, 3)), 0.3) for s in range(20)}
        constants = {state: rng.uniform(-5, 5) for state in links}
        x = solve_equations(links, constants)
        assert x == approx({s: constants[s] + sum(0.3 * x[t] for t in links[s]) for s in links})


def test_the_outlook_of_a_policy_that_sometimes_loops():
    model = Model(world_of("S S +4", step_reward=-1))
    chain = Chain(model, [(WEST,), (EAST,), ()], [0, 1])
    endless, cut = (outlook(chain, cap) for cap in (None, 10))
    assert (endless.mean_return, endless.steps, endless.never_arrives) == (None, None, 0.5)
    assert (cut.mean_return, cut.steps) == (-3, 5.5)


def test_improving_keeps_moves_that_differ_only_by_rounding():
    world = world_of(". S .", gamma=1)
    assert solver.improve(world, [0.1 + 0.2, 0, 0.3])[1] == (EAST, WEST)
    assert solver.improve(world, [0.300001, 0, 0.3])[1] == (WEST,)


def test_maps_that_differ_only_in_shape_wind_or_jumps_have_their_own_answers():
    values = {
        "+10 . . S": 8.1,
        "+10 . / . S": 9,
        "wind: 0 1 / +10 . / . S": 10,
        "jump: 1 1 to 0 0 reward 3 / +10 . / . S": 3,
    }
    assert {grid: answer_to(world_of(grid)).solution.values[3] for grid in values} == approx(values)
