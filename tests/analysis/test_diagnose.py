import re
import shutil
from contextlib import closing

import pytest
from pytest import approx

import qlearn
from qlearn import Run
from qlearn.app.analysis.diagnose import assess
from qlearn.app.analysis.drive import drive_greedily
from qlearn.app.analysis.evidence import Evidence, Snapshot
from qlearn.app.files.opening import built_in_worlds
from qlearn.app.loading.learner_code import load_learner
from qlearn.app.loading.workers import Pool
from qlearn.app.session.review import ask_for_review
from qlearn.app.worlds import painted
from qlearn.settings import RULES
from qlearn.world import FLOOR, START, WALL, Cell
from tests.helpers import PROJECT, need, steer, subclass, work_until, world_of


def progress_of(run):
    return assess(Snapshot.of(run))[0]


def diagnoses(run, steps):
    run.train(steps)
    return [found.id for found in assess(Snapshot.of(run))[1]]


def only_diagnosis(run):
    (found,) = assess(Snapshot.of(run))[1]
    return found


def trained(world, learner="q", steps=20_000):
    run = Run(world, learner)
    run.train(steps)
    return run


def first_advice(message):
    return message.rsplit(": ", 1)[1].split(", or ")[0].rstrip(".")


def advised_settings(message):
    pairs = re.findall(r"(\w+) (-?[\d.]+|epsilon$)", first_advice(message))
    return {name: value for name, value in pairs if name in RULES}


# How badly a run is doing, in the ways that a diagnosis may complain of.


def loss(run):
    return min(1, Evidence(Snapshot.of(run)).loss)


def misses_prize(run):
    prize = max(cell for cell in run.now.cells if cell.kind == "reward")
    return 1 - progress_of(run).greedy.endings.get(run.now.cells.index(prize), 0)


def episode_length(run):
    return run.steps / max(run.episodes, 1)


def largest_q(run):
    return max(map(max, run.q))


def unrest(run):
    before = run.q
    run.train(2000)
    return sum(abs(a - b) for old, new in zip(before, run.q) for a, b in zip(old, new))


SEEDS = range(4)
OPEN = "S . . . / . # . . / . . . +1"
POND = "S . . . . / . H . H . / . . . . +1"
FIELD = "S . . . . . / . . . . . . / . . . . . . / . . . . . . / . . . . . +1"
load = qlearn.load


@pytest.mark.parametrize(
    ("name", "world", "learner", "steps", "trouble"),
    [
        ("not-worth-it", world_of(OPEN, step_reward=0.2), "q", 5000, misses_prize),
        ("not-worth-it", world_of(POND, step_reward=-1), "q", 5000, misses_prize),
        ("not-worth-it", load("near_far", gamma=0.5), "q", 10_000, misses_prize),
        ("no-urgency", world_of(OPEN, gamma=1), "q", 3000, misses_prize),
        ("diverging", load("jumps", gamma=1), "q", 20_000, largest_q),
        ("not-found-yet", qlearn.maze(41, 41), "q", 50_000, episode_length),
        ("not-found-yet", load("dyna_maze", max_steps=13), "q", 11_000, misses_prize),
        ("noisy", world_of("S . +1 / . . -1", slip=0.2), "q", 10_000, unrest),
        (
            "noisy",
            load("frozen_lake", learning_rate=0.4, learning_rate_decay=1),
            "q",
            30_000,
            unrest,
        ),
        ("nearly-random", load("dyna_maze", epsilon=0.95), "q", 50_000, episode_length),
        ("locked-in", load("near_far", initial_q=0, epsilon=0.05), "q", 20_000, loss),
        (
            "locked-in",
            load("near_far", initial_q=0, explore="boltzmann", boltzmann_alpha=20),
            "q",
            20_000,
            loss,
        ),
        ("locked-in", world_of(OPEN, learning_rate=0), "q", 6000, loss),
        (
            "locked-in",
            load("windy", learning_rate=0.1, epsilon=0.3),
            "monte_carlo",
            60_000,
            episode_length,
        ),
        ("on-policy", load("cliff"), "sarsa", 15_000, loss),
        ("on-policy", load("rooms"), "sarsa", 75_000, loss),
    ],
)
def test_the_settings_that_are_advised_help(name, world, learner, steps, trouble):
    need(learner)
    before = after = 0
    for seed in SEEDS:
        run = trained(world.with_settings(seed=seed), learner, steps)
        found = only_diagnosis(run)
        assert found.id == name
        advised = run.world.with_settings(**advised_settings(found.message))
        before, after = before + trouble(run), after + trouble(trained(advised, learner, steps))
    assert after < 0.7 * before


@pytest.mark.parametrize(
    ("name", "grid", "advice", "paint"),
    [
        ("no-reward", "S . . .", "add a reward", {3: Cell("reward", 1)}),
        ("unreachable", "S . # +5", "open a way to it", {2: FLOOR}),
        ("unreachable", "S C +5", "open a way to it", {1: FLOOR}),
        (
            "unreachable",
            "S -1 -1 +10",
            "make them mud (~-1)",
            dict.fromkeys((1, 2), Cell("mud", -1)),
        ),
        ("not-worth-it", "S ~-5 +1", "raise the prize", {2: Cell("reward", 10)}),
    ],
)
def test_the_edits_that_are_advised_help(name, grid, advice, paint):
    for seed in SEEDS:
        world = world_of(grid, seed=seed)
        found = only_diagnosis(trained(world, steps=2000))
        assert (found.id, first_advice(found.message)) == (name, advice)
        assert misses_prize(trained(painted(world, paint), steps=2000)) == 0


def test_a_slow_learner_is_told_to_run_longer_and_that_helps():
    for seed in SEEDS:
        run = trained(world_of(FIELD, seed=seed, step_reward=-1, learning_rate=0.01), steps=6000)
        found = only_diagnosis(run)
        assert (found.id, first_advice(found.message)) == ("not-found-yet", "run longer")
        assert diagnoses(run, 100_000) == [] and misses_prize(run) == 0


def test_a_learner_that_is_wary_by_nature_is_told_to_use_q_and_that_helps():
    need("sarsa")
    for seed in SEEDS:
        world = load("rooms", seed=seed, learning_rate=0.2, boltzmann_alpha=0.1)
        run = trained(world, "sarsa", 75_000)
        found = only_diagnosis(run)
        assert (found.id, "use learner q" in found.message) == ("on-policy", True)
        assert loss(trained(world, "q", 75_000)) < 0.7 * loss(run)


def test_a_prize_that_moved_leaves_the_robot_stale_and_starting_afresh_helps():
    for seed in SEEDS:
        run = trained(world_of(OPEN, seed=seed, explore="epsilon", epsilon=0), steps=3000)
        run.edit(
            painted(
                run.world,
                {11: FLOOR, 3: Cell("reward", 1)}
                if run.visits[3] < run.visits[8]
                else {11: FLOOR, 8: Cell("reward", 1)},
            )
        )
        assert diagnoses(run, 11_000) == ["stale"]
        assert first_advice(only_diagnosis(run).message) == "start afresh on the new map"
        assert (misses_prize(run), misses_prize(trained(run.world, steps=3000))) == (1, 0)


def test_a_loop_is_mentioned_even_where_discounting_makes_it_cheap():
    run = trained(world_of("S" + " ." * 25 + " -1", step_reward=-1, learning_rate=0), steps=6000)
    assert loss(run) < 0.1 and "loops" in only_diagnosis(run).message


def test_a_cap_on_episodes_does_not_make_the_prize_not_worth_it():
    assert diagnoses(Run(world_of("S . . +1", step_reward=-0.01, max_steps=2)), 0) == []


@pytest.mark.parametrize(
    ("grid", "ids"),
    [("S -1 +10", ["unreachable"]), ("S ~-5 +1", ["not-worth-it"]), ("+1 S . +10", [])],
)
def test_solve_gives_those_about_the_world(qgrid, tmp_path, grid, ids):
    (tmp_path / "map.txt").write_text(grid)
    assert [it["id"] for it in qgrid("solve", "map.txt", "--json").data["diagnoses"]] == ids
    assert re.findall(r"^\[(\S+)\]", qgrid("solve", "map.txt").out, re.MULTILINE) == ids


LATE_REWARD = """
last = 0.0
def learn(self, state, action, reward, next_state, done):
    super().learn(state, action, self.last, next_state, done)
    self.last = reward
"""
FIRST_OF_TIES = "def break_tie(self, values):\n    return values.index(max(values))"
OWN_SARSA = """
planned = None
def learn(self, state, action, reward, next_state, done):
    self.planned = None if done else (next_state, super().choose(next_state))
    ahead = 0 if done else self.q[next_state][self.planned[1]]
    target = reward + self.settings.gamma * ahead
    self.q[state][action] += self.settings.learning_rate * (target - self.q[state][action])
def choose(self, state):
    planned, self.planned = self.planned, None
    return planned[1] if planned and planned[0] == state else super().choose(state)
def end_episode(self):
    self.planned = None
"""


@pytest.mark.parametrize(
    ("body", "mended", "grid", "flags"),
    [
        (LATE_REWARD, LATE_REWARD.replace("self.last,", "reward,"), OPEN, []),
        (FIRST_OF_TIES, "pass", FIELD, ["--epsilon", 0.01, "--max-steps", 99]),
    ],
    ids=["late reward", "first of ties"],
)
def test_train_blames_the_code_and_mending_it_helps(qgrid, tmp_path, body, mended, grid, flags):
    (tmp_path / "map.txt").write_text(grid.replace(" / ", "\n"))

    def train(body, seed):
        learner = subclass(tmp_path / "mine.py", body)
        words = ["--learner", learner, "--explore", "epsilon", "--steps", 12_000, "--seed", seed]
        data = qgrid("train", "map.txt", *words, *flags, "--json").data
        return [it["id"] for it in data["diagnoses"]][:1], data["greedy_return"]

    for seed in range(3):
        assert train(body, seed) == (["check-the-code"], 0)
        assert train(mended, seed)[1] == 1


def test_a_students_own_sarsa_is_on_policy_and_not_wrong(qgrid, tmp_path):
    learner = subclass(tmp_path / "mine.py", OWN_SARSA)
    data = qgrid("train", "cliff", "--learner", learner, "--steps", 15_000, "--json").data
    assert [it["id"] for it in data["diagnoses"]] == ["on-policy"]


def test_a_copy_of_another_algorithm_is_recognised_and_not_blamed(tmp_path):
    need("dyna_q")
    copy = shutil.copy(PROJECT / "qlearn/learners/dyna_q.py", tmp_path / "mine.py")
    with closing(Pool(1)) as pool:
        assert ask_for_review(load_learner(copy), pool).result() == ("dyna_q", "", "")


def test_the_window_blames_the_code_only_once_there_is_trouble(open_session, tmp_path):
    learner = subclass(tmp_path / "mine.py", LATE_REWARD)
    session = open_session("dyna_maze", str(learner), seed="0")

    def ids_after(steps):
        session.run.train(steps)
        work_until(session, lambda: not session.is_analysing)
        return [found.id for found in session.analyst.diagnoses]

    assert ids_after(100) == []
    assert ids_after(20_000)[0] == "check-the-code"
    subclass(learner, LATE_REWARD.replace("self.last,", "reward,"))
    work_until(session, lambda: "self.last," not in session.run.code.source.text)
    assert "check-the-code" not in ids_after(0)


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
    drive = drive_greedily(world, run.q, 2000)
    assert drive.reached[1] / 2000 == approx(8 / 9, abs=0.02)
    assert drive.returns.deviation == approx(11 * (8 / 81) ** 0.5, rel=0.1)
    assert (run.q, run.steps, run.world_rng.getstate()) == before


def test_a_policy_that_loops_is_reported():
    world = world_of("S . +1")
    drive = drive_greedily(world, Run(world).q, 50)
    assert drive.loops == 50 and "loops" in drive.lines()[1]
