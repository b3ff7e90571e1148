"""A student's planner: a file that defines sweep(world, values, gamma)."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from qlearn.errors import LearnerFault
from qlearn.plugins.faults import guarded
from qlearn.plugins.source import Source, run_file
from qlearn.plugins.watchdog import PATIENCE
from qlearn.table import is_finite
from qlearn.world import World

SECONDS_A_CELL = 1 / 5000  # extra patience, since a sweep of a large world is honestly slow


@dataclass
class PlannerCode(Source):
    function: Any = None

    def where(self, method: str) -> tuple[str, int]:
        return self.function.__code__.co_filename, self.function.__code__.co_firstlineno

    def sweep(self, world: World, values: Sequence[float], number: int = 1) -> list[float]:
        """Call the student's function, and check what comes back."""
        gamma = world.settings.gamma
        call = f"In sweep {number:,}: sweep(world, values, gamma={gamma})"
        patience = PATIENCE + len(values) * SECONDS_A_CELL
        with guarded(self, inputs=lambda method, names: call, patience=patience):
            result = self.function(world, list(values), gamma)
            problem = _problem(world, result)
        if problem:
            file, line = self.where("sweep")
            raise LearnerFault(problem, Path(file).name, line, inputs=call)
        checked = [0.0] * len(values)
        for state in world.states:
            checked[state] = float(result[state])
        return checked


def _problem(world: World, result: Any) -> str:
    size = len(world.cells)
    if isinstance(result, Mapping) or not hasattr(result, "__len__") or len(result) != size:
        return f"sweep returned {result!r:.40}; it must return a list of {size} values, one a cell."
    for state in world.states:
        if not is_finite(result[state]):
            return f"sweep gave cell {world.place(state)} the value {result[state]!r:.40}."
    return ""


def load_planner(path: str | PathLike[str], fresh: bool = False) -> PlannerCode:
    source, module = run_file(Path(path).resolve(), fresh)
    function = getattr(module, "sweep", None)
    if not inspect.isfunction(function):
        raise LearnerFault("a planner needs def sweep(world, values, gamma).", source.path.name)
    return PlannerCode(source.path, source.text, source.files, function)
