import sys

import pytest

import qlearn
from qlearn import LearnerFault, Run
from qlearn.app.loading.learner_code import load_learner
from qlearn.app.loading.planner_code import planner_in
from qlearn.app.loading.source import Source
from tests.helpers import PROJECT, subclass, world_of, write

LEARN = "def learn(self, state, action, reward, next_state, done):"


@pytest.mark.parametrize(
    ("body", "line", "said"),
    [
        ("def choose(self, state)\n    return 0", 3, "SyntaxError"),
        (
            f"{LEARN}\n    1 / 0",
            4,
            r"(?s)ZeroDivisionError.*1 / 0.*learn\(state=0, action=\d, reward",
        ),
        ("def choose(self, state):\n    raise SystemExit", 4, r"(?s)exit\(\).*choose\(state=0\)"),
        ("def choose(self, state):\n    return 7", 3, "returned 7"),
        ("def choose(self, state):\n    return -1", 3, "returned -1"),
        ("def choose(self, state):\n    return [0]", 3, r"returned \[0\]"),
        ("def choose(self, state):\n    pass", 3, "returned None"),
        (f"{LEARN}\n    self.q[state][action] = float('nan')", 3, r"(?s)is nan.*learn\(state=0"),
        (f"{LEARN}\n    self.q[state][action] = 'x'", 3, "is 'x'"),
        ("def learn(self, state):\n    pass", 3, "wrong arguments"),
        ("def __init__(self, q, settings, rng):\n    pass", 3, "self.q"),
        ("def end_episode(self):\n    [][0]", 4, "IndexError"),
        ("def choose(self, state):\n    return self.choose(state)", 4, "RecursionError"),
        ("tunable = ['speed']", 0, "speed = 5"),
    ],
)
@pytest.mark.parametrize("slip", [0, 1])
def test_a_fault_names_the_students_file_and_line(tmp_path, body, line, said, slip):
    with pytest.raises(LearnerFault, match=said) as caught:
        Run(world_of("S +1", slip=slip), subclass(tmp_path / "mine.py", body)).train(100)
    assert (caught.value.file, caught.value.line) == ("mine.py", line)
    assert "run.py" not in str(caught.value)


@pytest.mark.skipif(sys.implementation.name == "pypy", reason="PyPy cannot interrupt a loop")
@pytest.mark.parametrize("caught", ["Exception", ""])
def test_an_endless_loop_is_stopped_and_the_run_is_left_whole(tmp_path, caught):
    body = f"""
        def choose(self, state):
            while state == 2:
                try:
                    __import__("time").sleep(0.01)
                except {caught}:
                    pass
            return 1
    """
    run = Run(world_of("S . . +1"), subclass(tmp_path / "mine.py", body))
    with pytest.raises(LearnerFault, match=r"(?s)never ends.*step 3.*choose\(state=2\)"):
        run.train(100)
    assert (run.steps, run.state) == (2, 2)


def test_a_missing_method_is_named(tmp_path):
    text = "class A:\n  def __init__(s, q, t, r): s.q = q\n  def choose(s, state): return 0\n"
    with pytest.raises(LearnerFault, match="A has no learn method"):
        load_learner(write(tmp_path / "mine.py", text))


def test_an_untouched_copy_gives_the_same_run(tmp_path):
    copy = write(tmp_path / "learner.py", (PROJECT / "qlearn/learner.py").read_text())
    original, copied = Run(qlearn.load("rooms")), Run(qlearn.load("rooms"), copy)
    original.train(20_000), copied.train(20_000)
    assert original.q == copied.q and original.episodes > 0


def test_the_last_class_is_taken_and_may_keep_a_dictionary(tmp_path):
    text = """
        import random
        from collections import defaultdict
        from dataclasses import dataclass
        from qlearn.learner import QLearner

        class First(QLearner):
            pass

        class Second(First):
            def __init__(self, q, settings, rng):
                super().__init__(defaultdict(lambda: [5.0] * 4), settings, random)

        @dataclass
        class Helper:
            x: int
    """
    tables = []
    for _ in range(2):
        run = Run(world_of("S . +1 / . . .", learning_rate=0.1), write(tmp_path / "mine.py", text))
        run.train(200)
        tables.append(run.q)
    assert type(run.learner).__name__ == "Second"
    assert tables[0] == tables[1] and tables[0][2] == (0, 0, 0, 0)


def test_a_file_and_its_neighbour_are_read_anew_each_time(tmp_path):
    path = subclass(tmp_path / "mine.py", "from my_helper import N")
    for number in (1, 2, 3):
        write(tmp_path / "my_helper.py", f"N = {number}")
        assert number == load_learner(path).kind.N
    assert tmp_path / "my_helper.py" in load_learner(path).source.texts


def test_a_tunable_number_is_there_before_init(tmp_path):
    body = """
        depth = 2
        tunable = ["depth"]
        def __init__(self, q, settings, rng):
            super().__init__(q, settings, rng)
            self.seen = (self.depth, settings.depth)
    """
    run = Run(world_of("set: depth=7 / S +1"), subclass(tmp_path / "mine.py", body))
    assert run.learner.seen == (7, 7) and type(run.learner.depth) is int


@pytest.mark.parametrize(
    ("body", "said"),
    [("return None", "list of 2"), ("return ['a', 0]", r"\(0,0\)"), ("values[9]", "IndexError")],
)
def test_a_planners_faults(tmp_path, body, said):
    code = planner_in(
        Source(write(tmp_path / "plan.py", f"def sweep(world, values, gamma):\n  {body}"))
    )
    with pytest.raises(LearnerFault, match=f"plan.py, line .*{said}"):
        code.sweep(world_of("S +1"), [0.0, 0.0])
