"""A copy of the unsaved drawing, which outlives a freeze or a crash."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from time import perf_counter, time_ns

from qlearn.app.files.map_writer import save_map
from qlearn.settings import InputError
from qlearn.world import World


class Draft:
    """Failing to keep one is no reason to stop anyone drawing, so nothing here raises."""

    def __init__(self) -> None:
        self.folder = Path(os.path.expanduser("~"), ".qgrid")
        self.left_behind = sorted(self.folder.glob("unsaved-*.txt"))  # by other windows
        self.path = self.folder / f"unsaved-{time_ns()}.txt"
        self._kept: World | None = None
        self._not_before = 0.0

    def keep(self, world: World | None, at_once: bool = False) -> None:
        """Write the copy or, given None, remove it."""
        began = perf_counter()
        if world is self._kept or (world and began < self._not_before and not at_once):
            return
        self._kept = world
        with suppress(OSError, InputError):
            if world is None:
                self.path.unlink()
            else:
                self.folder.mkdir(mode=0o700, exist_ok=True)
                save_map(world, self.path)
        self._not_before = perf_counter() + 20 * (perf_counter() - began)

    def drop_newest_left(self) -> None:
        with suppress(OSError):
            self.left_behind.pop().unlink()
