import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.app.analysis.diagnose import assess
from qlearn.app.analysis.drive import take_drive
from qlearn.app.analysis.evidence import Snapshot
from qlearn.app.files.opening import built_in_worlds
from qlearn.app.worlds import painted
from qlearn.world import FLOOR, START, WALL
from tests.helpers import steer, subclass, world_of


def progress_of(run):
    return assess(Snapshot.of(run))[0]


def diagnoses(run, steps):
    run.train(steps)
    return [found.id for found in assess(Snapshot.of(run))[1]]


@pytest.mark.parametrize(
    ("name", "world", "steps"),
    [
        ("no-reward", world_of("S . # +5"), 0),
        ("not-found-yet", qlearn.maze(41, 41), 20_000),
        ("nearly-random", qlearn.load("rooms", boltzmann_alpha=0.05), 200_000),
        ("nearly-random", qlearn.load("dyna_maze", epsilon=0.95), 50_000),
        ("locked-in", qlearn.load("rooms", boltzmann_alpha=5), 200_000),
        ("locked-in", qlearn.load("near_far", initial_q=0, epsilon=0.05), 20_000),
        ("locked-in", qlearn.load("rooms", learning_rate=0), 100_000),
        ("noisy", world_of("S . +1 / . . -1", slip=0.2), 20_000),
        ("no-urgency", world_of("S . . +1", gamma=1), 1000),
        ("diverging", qlearn.load("jumps", gamma=1), 20_000),
    ],
)
def test_each_diagnosis_fires(name, world, steps):
    assert diagnoses(Run(world), steps) == [name]


def test_an_old_route_that_outlives_a_change_is_stale():
    world = world_of("S . . . . . / . # # # # . / # # # # # . / +1 . . . . .", explore="epsilon")
    run = Run(world.with_settings(epsilon=0.01))
    assert "stale" not in diagnoses(run, 20_000)
    run.edit(painted(run.world, {12: FLOOR}))
    assert diagnoses(run, 100) == []
    assert diagnoses(run, 3000) == ["stale"]


def test_a_cap_too_short_to_reach_the_reward_is_named():
    for cap, blamed in ((13, True), (14, False)):
        run = Run(qlearn.load("dyna_maze", max_steps=cap))
        run.train(11_000)
        (found,) = assess(Snapshot.of(run))[1]
        assert (found.id, "max_steps" in found.message) == ("not-found-yet", blamed)


def test_a_robot_that_has_been_walled_in_is_told_so():
    run = Run(world_of("S . . . +1"))
    steer(run, "E")
    run.edit(painted(run.world, {2: WALL, 3: START}))
    assert diagnoses(run, 10) == ["no-reward"]


def test_values_that_pile_up_are_diverging(tmp_path):
    body = "def learn(self, s, a, r, n, done):\n    self.q[s][a] += r + 0.9 * max(self.q[n])"
    run = Run(world_of("S . +1"), subclass(tmp_path / "mine.py", body))
    assert diagnoses(run, 300) == ["diverging"]


@pytest.mark.parametrize("name", sorted(set(built_in_worlds()) - {"empty"}))
def test_a_healthy_or_young_run_gets_none(name):
    run = Run(qlearn.load(name))
    assert [diagnoses(run, steps) for steps in (0, 100, 3000, 10_000, 90_000)] == [[]] * 5


def test_the_share_counts_reachable_cells_where_a_move_can_be_wrong():
    run = Run(world_of("S . . +1 # ."))
    steer(run, "EEE")
    progress = progress_of(run)
    assert (progress.right, progress.judged, progress.greedy.steps) == (1, 3, None)
    steer(run, "EEEEEE")
    progress = progress_of(run)
    assert (progress.share, progress.greedy.mean_return, progress.greedy.steps) == (1, 1, 3)
    assert progress_of(Run(world_of("S ."))).share is None


def test_a_test_drive_samples_the_greedy_policy_and_leaves_the_run_alone():
    world = world_of("S +10 / -1 #", slip=0.2)
    run = Run(world, q=[(0, 1, 0, 0)] * 4)
    before = (run.q, run.steps, run.world_rng.getstate())
    drive = take_drive(world, run.q, 2000)
    assert drive.reached[1] / 2000 == approx(8 / 9, abs=0.02)
    assert drive.returns.deviation == approx(11 * (8 / 81) ** 0.5, rel=0.1)
    assert (run.q, run.steps, run.world_rng.getstate()) == before


def test_a_policy_that_loops_is_reported():
    world = world_of("S . +1")
    drive = take_drive(world, Run(world).q, 50)
    assert drive.loops == 50 and "loops" in drive.lines()[1]
