"""Opens whatever WORLD names: a built-in world, a map file or a saved run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Union

from qlearn.app.files.disk import read_text
from qlearn.app.files.map_reader import parse_map
from qlearn.app.files.saved_run import SavedRun, parse_run
from qlearn.app.loading.learner_code import LearnerCode, built_in_name, load_learner
from qlearn.app.loading.rules_code import load_rules
from qlearn.app.loading.run import Run
from qlearn.app.loading.source import PACKAGE
from qlearn.app.text import name_key, quote
from qlearn.settings import InputError, did_you_mean
from qlearn.world import World

File = Union[str, "PathLike[str]"]


@dataclass
class Opened:
    world: World
    notes: list[str]
    path: Path
    saved: SavedRun | None = None
    legend: str = ""

    def own_learner(self) -> str:
        """The built-in learner that the file selects. Any other it can only name."""
        name = self.world.learner
        if key := built_in_name(name):
            return key
        if name:
            self.notes.append(
                f"The file names the learner {quote(name)}, which is not built in. Opening a file"
                " never runs code, so this is Q-learning until you choose that learner."
            )
        return "q"

    def start(self, code: LearnerCode | None = None, world: World | None = None) -> Run:
        """A run in this world, or the saved one. `world` may have other settings."""
        code = code or load_learner(self.own_learner())
        if self.saved is None:
            return Run(world or self.world, code)
        run, notes = self.saved.resume(world or self.world, code)
        self.notes += notes
        return run


def built_in_worlds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PACKAGE.glob("worlds/[!.]*.txt"))}


def open_world(name: File, legend: str = "") -> Opened:
    known = built_in_worlds()
    path = Path(name)
    key = name_key(name) if isinstance(name, str) else None
    if key in known and not path.is_file():
        path = known[key]
    elif not path.exists():
        ending = did_you_mean(str(name), known, "; the list command shows the built-in ones.")
        raise InputError(f"There is no world or file called {name}{ending}")

    text = read_text(path)
    start = text[:100].lstrip()[:1]
    if start == "{" or (path.suffix.lower() == ".json" and start != "["):  # a list is a map's rows
        saved = parse_run(text, path.name)
        return Opened(saved.world, [], path, saved)
    world, notes = parse_map(text, path.name, legend)
    return Opened(world, notes, path, legend=legend)


def load(name: File, legend: str = "", rules: File | None = None, **settings: object) -> World:
    """A world by built-in name or file, with any settings changed."""
    return _ruled(open_world(name, legend).world, rules).with_settings(**settings)


def load_run(path: File, learner: File | type | None = None, rules: File | None = None) -> Run:
    """A saved run, ready to carry on."""
    opened = open_world(path)
    return opened.start(load_learner(learner) if learner else None, _ruled(opened.world, rules))


def _ruled(world: World, rules: File | None) -> World:
    return replace(world, rules=load_rules(rules)) if rules else world
