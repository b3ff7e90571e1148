"""Edit, save, watch: the Bench at work, without a window."""

import os
import subprocess
import sys
import time

import pytest

from qlearn.files.opening import open_world
from qlearn.workbench import code_files
from qlearn.workbench.bench import Bench
from tests.helpers import EAST, copy_project, subclass, write
from tests.tutor.submissions import PLANNER

ALWAYS_EAST = "def choose(self, state):\n    return 1"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(code_files, "LOOK_EVERY", 0)
    return subclass(tmp_path / "mine.py", "pass")


def work(bench):
    for _ in range(3):
        bench.work()


def save(bench, path, body=None, text=None):
    subclass(path, body) if text is None else write(path, text)
    os.utime(path, ns=(time.time_ns(),) * 2)  # a file system's own clock can be coarse
    work(bench)


def running(path):
    bench = Bench(open_world("tiny"), path)
    bench.steer(EAST), bench.steer(EAST)
    bench.player.set_delay(1)
    bench.start_or_pause()
    return bench


def test_saving_restarts_learning_with_the_same_seed(path):
    bench = running(path)
    world = bench.run.world
    save(bench, path, ALWAYS_EAST)
    assert "Reloaded mine.py" in bench.notice.text and bench.player.running
    assert bench.run.world == world and bench.run.q[1][EAST] == 0
    assert bench.run.learner.choose(0) == EAST and "choose" in vars(type(bench.run.learner))


def test_q_can_be_kept_instead(path):
    bench = running(path)
    bench.code.keeps_q = True
    save(bench, path, ALWAYS_EAST)
    assert bench.run.q[1][EAST] == 10 and "choose" in vars(type(bench.run.learner))


@pytest.mark.parametrize(
    "text", ["", "from qlearn.lea", "class A:\n    def choose(self, sta", 'class A:\n  """The']
)
def test_a_half_written_file_leaves_the_old_learner_running(path, text):
    bench = running(path)
    learner = bench.run.learner
    save(bench, path, text=text)
    assert bench.player.running and bench.run.learner is learner and not bench.fault


@pytest.mark.parametrize(
    "body",
    ["def choose(self, s)\n    return 1", "def choose(self, s):\n    return 7", "x = max(0, 2"],
)
def test_a_fault_pauses_and_the_next_save_carries_on(path, body):
    bench = running(path)
    bench.player.set_delay(0)
    save(bench, path, body)
    assert (bench.fault.file, bench.fault.line, bench.player.running) == ("mine.py", 3, False)
    save(bench, path, ALWAYS_EAST)
    assert bench.fault is None and bench.player.running


def test_a_file_that_is_broken_from_the_start_is_still_watched(path):
    subclass(path, "def choose(self, s)\n    return 1")
    bench = Bench(open_world("tiny"), path, {"depth": "3", "gamma": "0.5"})
    assert bench.fault.line == 3
    bench.desk.save(path.with_name("run.json"), with_learning=True)
    assert "def choose(self, s)" in open_world("run.json").saved.learner["source"]
    save(bench, path, "depth = 1\ntunable = ['depth']")
    assert (bench.fault, bench.run.code.name, bench.run.live.gamma) == (None, "mine.py", 0.5)
    assert bench.run.learner.depth == 3


def test_a_saved_run_carries_on_when_its_own_learner_is_chosen(path):
    running(path).desk.save(path.with_name("run.json"), with_learning=True)
    bench = Bench(open_world("run.json"))
    assert bench.run.code.name == "q" and "never runs code" in bench.notice.text
    bench.code.pick_learner(path)
    assert (bench.run.code.name, bench.run.steps, bench.run.q[1][EAST]) == ("mine.py", 2, 10)


def test_a_planner_reloads_and_fails_in_the_same_way(path):
    bench = running(path)
    planner = write(path.with_name("plan.py"), PLANNER)
    bench.code.pick_planner(planner)
    save(bench, planner, text=PLANNER.replace("max(worth)", "max(wroth)"))
    with bench.catching():
        bench.step()
    assert (bench.fault.file, bench.fault.line) == ("plan.py", 8)
    save(bench, planner, text=PLANNER)
    bench.step()
    assert bench.fault is None and bench.activity.iteration.values[1] == 10


def test_learner_py_itself_can_be_broken_and_mended(tmp_path):
    script = """
        import pathlib, time
        from qlearn.files.opening import open_world
        from qlearn.workbench.bench import Bench
        path = pathlib.Path("qlearn/learner.py")
        good = path.read_text()
        path.write_text(good.replace("if done:", "if done"))
        bench = Bench(open_world("tiny"))
        print(bench.fault.file)
        for reward in ("2 * reward", "3 * reward"):  # the same size, within the same second
            learner = bench.run.learner
            path.write_text(good.replace("target = reward  #", f"target = {reward}  #"))
            while bench.run.learner is learner:
                bench.work()
                time.sleep(0.01)
            bench.steer(1), bench.steer(1)
            print(bench.run.q[1][1])
    """
    folder = copy_project(tmp_path / "copy")
    command = [sys.executable, write(folder / "try.py", script)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.stdout.split() == ["learner.py", "20.0", "30.0"], result.stderr
