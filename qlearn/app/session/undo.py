"""Undo and redo. An edit leaves an earlier drawing; starting over leaves a whole earlier run."""

from __future__ import annotations

from dataclasses import replace

from qlearn.app.session.document import Document
from qlearn.world import World

CELLS_KEPT = 4_000_000  # 10,000 edits of a 20x20 map; 61 of the largest
SMALLEST_RUN = CELLS_KEPT // 20  # what a run counts as, for its episodes; 20 a cell if that is more


class UndoList:
    def __init__(self) -> None:
        self.past: list[World | Document] = []
        self.future: list[World | Document] = []

    def keep(self, earlier: World | Document) -> None:
        self.past.append(_slim(earlier))
        self.future.clear()
        weight = sum(map(_weight, self.past))
        while weight > CELLS_KEPT and len(self.past) > 1:
            weight -= _weight(self.past.pop(0))

    def go(self, document: Document, forward: bool) -> Document:
        """The document as it stood one change ago, or will stand one change on."""
        source, other = (self.future, self.past) if forward else (self.past, self.future)
        if not source:
            return document
        wanted, now = source.pop(), document.run.world
        if isinstance(wanted, Document):
            other.append(_slim(document))
            return wanted
        other.append(_slim(now))
        # Undoing an edit is for the drawing: the settings stay as they are.
        kept = replace(wanted, settings=now.settings, tunables=now.tunables)
        document.run.edit(replace(kept, seed_given=now.seed_given))
        return document


def _slim(earlier: World | Document) -> World | Document:
    """Without what can be worked out again."""
    if isinstance(earlier, World):
        return replace(earlier)
    earlier.run.enter(earlier.run.now)
    return earlier


def _weight(earlier: World | Document) -> int:
    if isinstance(earlier, World):
        return len(earlier.cells)
    return max(SMALLEST_RUN, 20 * len(earlier.run.now.cells))
