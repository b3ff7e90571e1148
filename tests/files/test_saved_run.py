import errno
import json
import os
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

import qlearn
from qlearn import InputError, Run
from qlearn.app.files.opening import open_world
from qlearn.app.files.saved_run import parse_run
from qlearn.app.loading.learner_code import load_learner
from tests.helpers import need, random_world, subclass, world_of

# Saved by version 1.0.0 after 300 steps. It must open for ever: never regenerate it.
FORMAT_1 = Path(__file__).with_name("format_1.json")


def everything(run):
    return run.q, run.returns, run.lengths, run.visits, run.state, run.steps, run.world.settings


def test_saving_half_way_changes_nothing():
    rng = Random(11)
    for _ in range(25):
        decays = {"epsilon_decay": 0.99, "learning_rate_decay": 0.999, "max_steps": 30}
        world = random_world(rng, True, explore=rng.choice(("epsilon", "boltzmann")), **decays)
        straight, first = Run(world), Run(world)
        straight.train(400)
        first.train(200)
        qlearn.save_run(first, "run.json")
        second = qlearn.load_run("run.json")
        second.train(200)
        assert everything(second) == everything(straight)


def test_format_1_opens_whole():
    saved = qlearn.load_run(FORMAT_1)
    assert (saved.steps, saved.world.title, saved.world.change.step) == (300, "Every rule", 200)
    qlearn.save_run(saved, "again.json")
    again, first = (json.loads(path.read_text()) for path in (Path("again.json"), FORMAT_1))
    assert sorted(again.pop("map")) == sorted(first.pop("map")) and again == first
    saved.train(300)
    assert saved.steps == 600 and saved.episodes == len(saved.returns)


def test_a_students_code_travels_as_text_and_is_not_run(tmp_path):
    path = subclass(tmp_path / "mine.py", "open('ran', 'w').close()")
    qlearn.save_run(Run(world_of("S +1"), path), "run.json")
    os.remove("ran")
    for _ in range(2):  # it survives being saved again
        run = qlearn.load_run("run.json")
        qlearn.save_run(run, "run.json")
    assert run.code.name == "q" and run.authors == [("mine.py", path.read_bytes().decode())]
    run.train(1)
    assert [author.name for author in run.authors] == ["mine.py", "q"]
    assert not os.path.exists("ran")


def test_an_edited_learner_py_is_noticed_and_kept(tmp_path):
    (tmp_path / "run.json").write_text(FORMAT_1.read_text().replace("max(self.q", "min(self.q"))
    opened = open_world("run.json")
    (earlier,) = opened.start().authors
    assert "min(self.q" in earlier.source and "other code" in opened.notes[0]


def test_opening_says_when_private_memory_starts_afresh():
    need("dyna_q")
    for learner, notes in (("q", 0), ("dyna_q", 1)):
        qlearn.save_run(Run(world_of("S +1"), learner), "run.json")
        opened = open_world("run.json")
        assert opened.start().code.name == learner
        assert ["starts afresh" in note for note in opened.notes] == [True] * notes


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: '{"a": [' + "[]," * 2_000_000, "too large"),
        (lambda text: '{"a": 1}', "not a run"),
        (lambda text: '{"a":' * 100_000, "damaged"),
        (lambda text: text.replace('"steps": 300', '"steps": -3'), "damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, damage, said):
    (tmp_path / "hand-in.json").write_text(damage(FORMAT_1.read_text()))
    with pytest.raises(InputError, match=f"hand-in.json.*{said}"):
        qlearn.load_run("hand-in.json")


def test_a_damaged_run_is_refused_or_else_works():
    rng, text, code = Random(12), FORMAT_1.read_text(), load_learner("q")
    junk = [None, -1, 10**30, 1e308, float("nan"), "x", [], {}, [[]], True, 0.5, 3]
    worked = 0
    for _ in range(500):
        holder = content = json.loads(text)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], (dict, list)) and rng.random() < 0.8):
                break
            holder = holder[key]
        holder[key] = rng.choice(junk)
        with suppress(InputError):
            saved = parse_run(json.dumps(content), "run.json")
            run, _ = saved.resume(saved.world, code)
            run.train(50)
            qlearn.save_run(run, "again.json")
            worked += 1
    assert 20 < worked < 300


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "run.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="run.json: No space"):
        qlearn.save_run(Run(world_of("S +1")), "run.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("run.json", "old")]


def test_a_read_only_folder_gets_a_message(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(InputError, match="read-only"):
        qlearn.save_map(world_of("S +1"), "map.txt")


def test_a_file_that_another_program_holds_open_is_to_be_closed_first(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (tmp_path / "map.txt").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InputError, match="close it first"):
        qlearn.save_map(world_of("S +1"), "map.txt")


def test_a_table_that_cannot_be_written_to_is_said_to_start_afresh(tmp_path):
    body = """
        def __init__(self, q, settings, rng):
            rows = type("Rows", (), {"__getitem__": lambda *_: [1.0] * 4})()
            super().__init__(rows, settings, rng)
    """
    run = Run(world_of("S +3"))
    run.train(50)
    qlearn.save_run(run, "run.json")
    opened = open_world("run.json")
    opened.start(load_learner(subclass(tmp_path / "mine.py", body)))
    assert "so it starts afresh" in opened.notes[0]


def test_a_predictors_errors_are_kept():
    run = Run(qlearn.load("random_walk"), "q")
    run.curve.add_score(0, 0.25, predicts=True)
    qlearn.save_run(run, "run.json")
    assert qlearn.load_run("run.json").curve.errors == [(0, 0.25)]
