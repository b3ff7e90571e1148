"""Results as CSV."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike

from qlearn.curve import Curve
from qlearn.files.disk import writing
from qlearn.solver import Solution
from qlearn.table import Table, best_moves
from qlearn.world import ACTION_NAMES, World, letters

STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def save_csv(rows: Iterable[Sequence[object]], path: str | PathLike[str]) -> None:
    with writing(path) as file:
        csv.writer(file).writerows(map(_as_text, row) for row in rows)


def _as_text(value: object) -> object:
    """An apostrophe stops a spreadsheet from running someone's text as a formula."""
    if isinstance(value, str) and value.lstrip(" ").startswith(STARTS_A_FORMULA):
        return "'" + value
    return value


def cell_table(world: World, q: Table, solved: Solution | None = None) -> Iterator[list[object]]:
    """Value, policy and Q for each free cell: from `solved` if given, or else as `q` implies."""
    yield ["row", "column", "value", "policy", *(f"q_{name}" for name in ACTION_NAMES)]
    for state in world.states:
        value = solved.values[state] if solved else max(q[state])
        moves = solved.best[state] if solved else best_moves(q[state])
        yield [*divmod(state, world.columns), value, letters(moves), *q[state]]


def episode_table(curve: Curve) -> Iterator[Sequence[object]]:
    yield ["episode", "return", "length"]
    yield from zip(range(curve.dropped + 1, curve.episodes + 1), curve.returns, curve.lengths)
