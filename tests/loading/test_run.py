from collections import Counter
from random import Random

import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.app.files.opening import built_in_worlds
from qlearn.app.loading.curve import EPISODES_KEPT, MOST_BINS, Curve
from qlearn.app.worlds import painted
from qlearn.learner import QLearner
from qlearn.world import FLOOR, WALL, Cell
from tests.helpers import EAST, grid_of, random_world, steer, world_of


class Spy(QLearner):
    def __init__(self, q, settings, rng):
        super().__init__(q, settings, rng)
        self.calls = []

    def learn(self, *step):
        self.calls.append(step)
        super().learn(*step)

    def end_episode(self):
        self.calls.append("end")

    def forget(self, state):
        self.calls.append(f"forget {state}")


def test_a_reward_ends_the_episode_and_its_row_stays_zero():
    run = Run(world_of("S . +5", step_reward=-1, initial_q=3), Spy)
    steer(run, "EE")
    assert run.learner.calls == [(0, EAST, -1, 1, False), (1, EAST, 5, 2, True), "end"]
    assert (run.state, run.returns, run.lengths, run.q[2]) == (0, [4], [2], (0, 0, 0, 0))


def test_a_cut_is_not_done():
    run = Run(world_of("S . . +5", max_steps=2), Spy)
    steer(run, "EE")
    assert run.learner.calls[1:] == [(1, EAST, 0, 2, False), "end"]
    assert (run.state, run.lengths) == (0, [2])


def test_a_fall_does_not_end_the_episode():
    run = Run(world_of("S . C"), Spy)
    steer(run, "EE")
    assert (run.learner.calls[-1], run.episodes) == ((1, EAST, -100, 0, False), 0)


def test_with_no_start_an_episode_begins_on_any_free_cell():
    run, seen = Run(world_of(". # . ~1 +1", max_steps=1)), Counter()
    for _ in range(3000):
        run.train(episodes=1)
        seen[run.state] += 1
    assert seen == approx({0: 1000, 2: 1000, 3: 1000}, abs=100)


def test_decay_changes_only_what_the_learner_sees():
    settings = {"epsilon": 0.8, "epsilon_decay": 0.5, "epsilon_min": 0.15}
    run = Run(world_of("S +1", learning_rate_decay=0.5, **settings))
    steer(run, "EE")
    assert (run.learner.settings.epsilon, run.learner.settings.learning_rate) == (0.2, 0.25)
    run.edit(run.world.with_settings(gamma=0.5))
    steer(run, "E")
    assert (run.settings.epsilon, run.settings.gamma, run.world.settings.epsilon) == (
        0.15,
        0.5,
        0.8,
    )


def test_a_run_is_the_same_however_it_is_cut_up():
    rng = Random(2)
    for _ in range(60):
        world = random_world(rng, with_change=True, max_steps=rng.choice((None, 7)))
        whole, pieces = Run(world), Run(world)
        whole.train(600)
        while pieces.steps < 600:
            pieces.train(min(rng.randint(1, 40), 600 - pieces.steps), rng.choice((None, 1)))
        assert (pieces.q, pieces.returns, pieces.lengths) == (whole.q, whole.returns, whole.lengths)
        assert pieces.now.can_stand(pieces.state)


def test_sampled_moves_match_outcomes():
    rng = Random(3)
    for _ in range(25):
        world = random_world(rng, boltzmann_alpha=0, max_steps=20)
        run = Run(world, Spy)
        run.train(6000)
        steps = [call for call in run.learner.calls if call != "end"]
        for (state, action), times in Counter(step[:2] for step in steps).most_common(6):
            seen = Counter(step[2:] for step in steps if step[:2] == (state, action))
            for chance, to, reward, done in world.outcomes(state, action):
                assert seen.pop((reward, to, done), 0) / times == approx(
                    chance, abs=2.5 / times**0.5
                )
            assert not seen


def test_the_worlds_luck_does_not_depend_on_the_learners():
    class Wasteful(Spy):
        def learn(self, *step):
            self.rng.random()
            super().learn(*step)

    runs = [Run(world_of(". . . / . . .", slip=0.5), kind) for kind in (Spy, Wasteful)]
    for run in runs:
        steer(run, "NESW" * 20)
    assert runs[0].learner.calls == runs[1].learner.calls


def test_an_edit_under_the_robot_moves_it_and_keeps_the_rest():
    run = Run(world_of("S . . +10"), Spy)
    steer(run, "EEEEEEEEEE")
    run.edit(painted(run.world, {1: Cell("reward", -1.0)}))
    assert run.learner.calls[-2:] == ["end", "forget 1"]
    assert (run.state, run.q[0][EAST], run.q[1], run.q[2][EAST]) == (0, 8.1, (0,) * 4, 10)
    steer(run, "E")
    assert run.q[0][EAST] == -1


def test_a_cleared_wall_starts_at_the_initial_value():
    run = Run(world_of("S # +1", initial_q=2))
    run.edit(painted(run.world, {1: FLOOR}))
    assert run.q[1] == (2, 2, 2, 2)


def test_a_map_changes_at_its_step_and_edits_go_to_the_grid_on_show():
    run = Run(world_of("S . . +1 / at_step: 3 / S . # +1"))
    steer(run, "EE")
    assert grid_of(run.now) == "S . . +1"
    steer(run, "E")
    assert (grid_of(run.now), run.q[2][EAST]) == ("S . # +1", 1)
    run.edit(painted(run.world, {1: WALL}, run.steps))
    assert (grid_of(run.now), grid_of(Run(run.world).now)) == ("S # # +1", "S . . +1")


def test_the_curve_keeps_its_totals_in_bounded_memory():
    curve = Curve()
    for _ in range(30):
        curve.returns.extend([2.0, 4.0] * 5000)
        curve.lengths.extend([5] * 10_000)
        curve.trim()
    assert (curve.episodes, len(curve.returns)) == (300_000, EPISODES_KEPT)
    assert len(curve.bins) < MOST_BINS and curve.means(False)[-1][0] > 298_000
    assert {mean for _, mean in curve.means(False)} == {3.0}
    for step in range(0, 10**7, 500):
        curve.add_score(step, 0.5)
        curve.mark(step, 0, str(step))
    assert len(curve.shares) <= 2 * MOST_BINS and len(curve.marks) <= 50


@pytest.mark.parametrize("name", sorted(set(built_in_worlds()) - {"empty"}))
def test_every_built_in_world_visibly_learns(name):
    run = Run(qlearn.load(name), "q" if name == "random_walk" else None)  # its own only predicts
    run.train(150_000)
    exact = qlearn.solve(run.now)
    start = run.now.starts[0]
    assert max(run.q[start]) == approx(exact.values[start], rel=0.2)
