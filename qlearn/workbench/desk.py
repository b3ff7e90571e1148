"""The work that is open: a map with its undo list, and the run in it."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import SystemRandom

from qlearn.cells import Cell
from qlearn.errors import InputError, LearnerFault
from qlearn.files.map_writer import save_map
from qlearn.files.opening import Opened, built_in_worlds
from qlearn.files.saved_run import save_run
from qlearn.plugins.learner_code import LearnerCode
from qlearn.run import Run
from qlearn.settings import as_text
from qlearn.world import World

UNDO_CELLS = 4_000_000  # 10,000 edits of a 20x20 map; 61 of the largest


def drawing(world: World) -> tuple[object, ...]:
    return (world.columns, world.cells, world.change, world.wind, world.jumps)


def with_new_seed(world: World) -> World:
    if world.seed_given:
        return world
    return replace(world.with_settings(seed=SystemRandom().randrange(100_000)), seed_given=False)


class Desk:
    def __init__(self, opened: Opened, code: LearnerCode, world: World) -> None:
        """`world` is the opened one, with any flags applied."""
        self.run = opened.start(code, world if opened.saved else with_new_seed(world))
        self.path = opened.path  # where it was last read or written
        self.on_disk, self.legend = opened.world, opened.legend
        self.undo_list: deque[World] = deque(maxlen=min(1000, UNDO_CELLS // len(world.cells)))
        self.redo_list: list[World] = []

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def has_unsaved_drawing(self) -> bool:
        return drawing(self.world) != drawing(self.on_disk)

    @property
    def is_on_disk(self) -> bool:
        return self.path.is_file() and not self.has_unsaved_drawing

    @property
    def learner_flag(self) -> str:
        code = self.run.code
        return code.name if code.built_in else str(code.path)

    def as_flags(self) -> list[str]:
        """The words that give a command this world, learner and settings."""
        name = self.path.stem if self.path in built_in_worlds().values() else str(self.path)
        words = [name if self.is_on_disk else "my-map.txt", "--learner", self.learner_flag]
        words += ["--legend", self.legend] * bool(self.legend)
        saved = (self.on_disk if self.is_on_disk else self.world).settings.as_dict()
        for name, value in self.world.settings.as_dict().items():
            if value != saved[name] or name == "seed":
                words += ["--" + name.replace("_", "-"), as_text(value)]
        for name, number in self.run.code.numbers(self.world.tuning).items():
            words += ["--set", f"{name}={as_text(number)}"]
        return words

    def restart(self, code: LearnerCode, new_seed: bool) -> None:
        self.run = Run(with_new_seed(self.world) if new_seed else self.world, code)

    def paint(self, cells: Mapping[int, Cell], same_stroke: bool = False) -> bool:
        """Did it change anything?"""
        if all(self.run.now.cells[state] == cell for state, cell in cells.items()):
            return False
        self._edit(self.world.painted(cells, self.run.steps), same_stroke)
        return True

    def clear(self) -> None:
        if drawing(cleared := self.world.cleared()) != drawing(self.world):
            self._edit(cleared, same_stroke=False)

    def _edit(self, world: World, same_stroke: bool) -> None:
        if not same_stroke:
            self.undo_list.append(replace(self.world))  # a copy, without its cached lists
        self.redo_list.clear()
        self.run.edit(world)

    def undo(self) -> None:
        if self.undo_list:
            self.redo_list.append(replace(self.world))
            self._go_to(self.undo_list.pop())

    def redo(self) -> None:
        if self.redo_list:
            self.undo_list.append(replace(self.world))
            self._go_to(self.redo_list.pop())

    def _go_to(self, earlier: World) -> None:
        """Undo is for the drawing: the settings stay as they are."""
        now = self.world
        self.run.edit(
            replace(earlier, settings=now.settings, tuning=now.tuning, seed_given=now.seed_given)
        )

    def save(self, path: Path, with_learning: bool) -> None:
        if with_learning:
            try:
                save_run(self.run, path)
            except LearnerFault as fault:
                cure = "Reset first, or save just the map."
                raise InputError(f"The run was not saved: {fault.problem} {cure}") from None
        else:
            code = self.run.code
            learner = code.name if code.built_in and code.name != "q" else ""
            save_map(replace(self.world, learner=learner), path)
        self.path, self.on_disk, self.legend = path, self.world, ""
