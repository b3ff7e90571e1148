"""Finds a learner by name or file, checks its shape, and makes instances of it."""

from __future__ import annotations

import inspect
import random
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from qlearn.errors import InputError, LearnerFault, did_you_mean
from qlearn.plugins.faults import guarded
from qlearn.plugins.source import PACKAGE, Source, is_built_in, run_file
from qlearn.settings import Rule, Settings
from qlearn.table import Table, is_finite, write_row
from qlearn.text import name_key
from qlearn.world import ACTIONS, World

METHODS = {
    "__init__": ("q", "settings", "rng"),
    "choose": ("state",),
    "learn": ("state", "action", "reward", "next_state", "done"),
    "end_episode": (),
    "forget": ("state",),
}
OPTIONAL = ("end_episode", "forget")


@dataclass
class LearnerCode(Source):
    kind: Any = None  # the class

    @property
    def built_in(self) -> bool:
        return is_built_in(self.path)

    @property
    def name(self) -> str:
        if not self.built_in:
            return self.path.name
        return "q" if self.path.parent == PACKAGE else self.path.stem

    @property
    def tunable(self) -> dict[str, Rule]:
        """The learner's own numbers. A class may also give `limits`: name -> (low, high)."""
        rules = {}
        for name in getattr(self.kind, "tunable", ()):
            low, high = getattr(self.kind, "limits", {}).get(name, (Rule.low, Rule.high))
            whole = isinstance(getattr(self.kind, name), int)
            rules[name] = Rule(f"a number of {self.name}'s own", low, high, whole)
        return rules

    def numbers(self, tuning: Mapping[str, float]) -> dict[str, float]:
        """The value of each tunable number: the one given, or else the class's own."""
        return {
            name: rule.clean(name, tuning[name]) if name in tuning else getattr(self.kind, name)
            for name, rule in self.tunable.items()
        }

    def where(self, method: str) -> tuple[str, int]:
        code = getattr(getattr(self.kind, method, None), "__code__", None)
        return (code.co_filename, code.co_firstlineno) if code else (str(self.path), 0)

    def create(self, world: World, settings: Settings, rng: random.Random, q: Table | None) -> Any:
        """A new learner for `world`, which knows `q` or nothing."""
        rows = [[settings.initial_q] * 4 for _ in world.cells] if q is None else list(map(list, q))
        ends = [state for state, cell in enumerate(world.cells) if cell.kind == "reward"]
        for state in ends:
            rows[state] = [0.0] * 4
        self.numbers(world.tuning)  # a bad number is bad input, not a fault in the learner
        with guarded(self):
            learner = self.construct(rows, settings, rng, world.tuning)
            # The learner may have swapped the table for one of its own.
            if hasattr(learner.q, "__missing__"):  # rows on first use: show their true values
                for state in world.states:
                    write_row(learner.q, state, [learner.q[state][action] for action in ACTIONS])
            for state, row in enumerate(q or ()):
                write_row(learner.q, state, row)
            for state in ends:
                write_row(learner.q, state, [0.0] * 4)
        return learner

    def construct(
        self,
        rows: list[list[float]],
        settings: Settings,
        rng: random.Random,
        tuning: Mapping[str, float],
    ) -> Any:
        learner = self.kind.__new__(self.kind)
        self.tune(learner, settings, tuning)  # first, so that __init__ can use the numbers
        learner.__init__(rows, settings, rng)
        if not hasattr(learner, "q"):
            raise self.fault("__init__", "a learner must keep its table as self.q.")
        return learner

    def tune(self, learner: object, settings: Settings, tuning: Mapping[str, float]) -> None:
        for name, number in self.numbers(tuning).items():
            setattr(learner, name, number)
            setattr(settings, name, number)

    @property
    def uses_random_module(self) -> bool:
        """Might this code draw from the `random` module, instead of from self.rng?"""
        names = vars(sys.modules.get(self.kind.__module__, sys))
        drawing = (getattr(thing, "__self__", None) for thing in list(names.values()))
        is_ours = PACKAGE in self.path.parents
        return not is_ours or "random" in names or any(type(it) is random.Random for it in drawing)

    def seed_random_module(self, seed: int) -> None:
        if self.uses_random_module:
            random.seed(2 * seed + 1)

    def fault(self, method: str, problem: str) -> LearnerFault:
        file, line = self.where(method)
        return LearnerFault(problem, Path(file).name, line)


def built_in_learners() -> dict[str, Path]:
    """The learners that are here. One that builds on a deleted file is left out too."""
    files = {path.stem: path for path in sorted(PACKAGE.glob("learners/[!_.]*.py"))}

    def is_whole(name: str, depth: int = 0) -> bool:
        if name not in files or depth > len(files):
            return False
        bases = re.findall(rb"^from qlearn\.learners\.(\w+)", files[name].read_bytes(), re.M)
        return all(is_whole(base.decode(), depth + 1) for base in bases)

    return {"q": PACKAGE / "learner.py"} | {name: files[name] for name in files if is_whole(name)}


def built_in_name(name: str) -> str | None:
    """All that a map may select: any other learner is a file, and opening a map runs none."""
    key = name_key(name)
    return key if key and key in built_in_learners() else None


def find_learner(name: str | PathLike[str]) -> Path:
    known = built_in_learners()
    if (key := name_key(str(name))) in known:
        return known[key]
    if not Path(name).is_file():
        ending = did_you_mean(str(name), known, f"; the built-in ones are {', '.join(known)}.")
        raise InputError(f"There is no learner or file called {name}{ending}")
    return Path(name).resolve()


def load_learner(
    which: str | PathLike[str] | type | LearnerCode, fresh: bool = False, whole: bool = True
) -> LearnerCode:
    """Load a learner. Unless `whole`, it may still lack `choose` or `learn`."""
    if isinstance(which, LearnerCode):
        return which
    if isinstance(which, type):
        path = Path(getattr(sys.modules.get(which.__module__), "__file__", None) or which.__name__)
        code = LearnerCode(path, "", [path], which)
    else:
        source, module = run_file(find_learner(which), fresh)
        code = LearnerCode(source.path, source.text, source.files, _last_learner(source, module))
    for method in METHODS:
        if hasattr(code.kind, method) or (whole and method not in OPTIONAL):
            _check_method(code, method)
    _check_tunable(code)
    return code


def _last_learner(source: Source, module: ModuleType) -> type:
    classes = [
        thing
        for thing in vars(module).values()
        if isinstance(thing, type) and thing.__module__ == module.__name__
    ]
    for enough in (all, any):
        for kind in reversed(classes):
            if enough(hasattr(kind, method) for method in ("choose", "learn")):
                return kind
    problem = "there is no class here with choose and learn methods."
    if hasattr(module, "sweep"):
        problem += " If it is a planner, use --planner, or check it --as planner."
    raise LearnerFault(problem, source.path.name)


def _check_method(code: LearnerCode, name: str) -> None:
    wanted = f"def {name}({', '.join(['self', *METHODS[name]])})"
    method = inspect.getattr_static(code.kind, name, None)
    if method is None or method is object.__init__:
        raise code.fault(name, f"{code.kind.__name__} has no {name} method: add {wanted}.")
    if inspect.isfunction(method):
        try:
            inspect.signature(method).bind("self", *METHODS[name])
        except TypeError:
            raise code.fault(name, f"{name} has the wrong arguments: write {wanted}.") from None


def _check_tunable(code: LearnerCode) -> None:
    names = getattr(code.kind, "tunable", [])
    if not isinstance(names, (list, tuple)) or not all(isinstance(name, str) for name in names):
        raise code.fault("", 'tunable must be a list of names, such as ["planning_steps"].')
    for name in names:
        if hasattr(Settings, name) or name == "learner":
            raise code.fault("", f"{name} is a setting already: read self.settings.{name}.")
        if not is_finite(getattr(code.kind, name, None)):
            raise code.fault("", f"{name} is tunable, so the class needs a line like {name} = 5.")
    with guarded(code):
        code.numbers({name: getattr(code.kind, name) for name in names})
