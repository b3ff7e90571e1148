"""Reading and writing a learner's Q table, in whatever shape a student keeps it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import chain, compress, count
from operator import ne
from typing import Any

from qlearn.world import ACTION_LETTERS, ACTIONS

Table = Sequence[Sequence[float]]


class NotANumber(Exception):
    """A table holds nan, an infinity, or something that is no number at all."""

    def __init__(self, state: int, action: int, value: object) -> None:
        super().__init__(f"q[{state}][{action}] is {value!r:.40}, and must be an ordinary number.")


def is_finite(value: Any) -> bool:
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False


def read_row(q: Any, state: int, default: float) -> tuple[float, ...]:
    # Looking into a dictionary could create the row, and watching must not change a run.
    if isinstance(q, Mapping) and state not in q:
        return (default,) * 4
    row = q[state]
    values = [
        default if isinstance(row, Mapping) and action not in row else row[action]
        for action in ACTIONS
    ]
    for action, value in enumerate(values):
        if not is_finite(value):
            raise NotANumber(state, action, value)
    return tuple(map(float, values))


def check_value(q: Any, state: int, action: int) -> None:
    try:
        if math.isfinite(q[state][action]):
            return
    except (LookupError, TypeError, OverflowError):
        pass
    read_row(q, state, 0.0)  # which says what is wrong, if anything is


def read_rows(q: Any, states: range, default: float) -> list[tuple[float, ...]]:
    """A checked copy of some rows."""
    if type(q) is list:
        rows = q[states.start : states.stop]
        if len(rows) == len(states) and are_plain(rows):
            return list(map(tuple, rows))
    return [read_row(q, state, default) for state in states]


def are_plain(rows: list[Any]) -> bool:
    """Are these all lists of four finite numbers? Asked in bulk, since they nearly always are."""
    try:
        shaped = set(map(type, rows)) == {list} and set(map(len, rows)) == {4}
        return shaped and math.isfinite(sum(chain.from_iterable(rows)))
    except (TypeError, OverflowError):
        return False


def write_row(q: Any, state: int, values: Sequence[float]) -> None:
    try:
        row = q[state]
    except KeyError:
        q[state] = list(values)
        return
    for action in ACTIONS:
        row[action] = values[action]


def differences(old: Sequence[object], new: Sequence[object]) -> list[int]:
    """The positions at which two sequences differ."""
    return [] if old is new else list(compress(count(), map(ne, old, new)))


def best_moves(values: Sequence[float]) -> list[int]:
    best = max(values)
    return [action for action in ACTIONS if values[action] == best]


def greedy_move(values: Sequence[float]) -> int:
    """The best move; of several, the first. So a greedy route is the same each time."""
    return values.index(max(values))


def move_letter(values: Sequence[float]) -> str:
    """The greedy move as N, E, S or W; or - if nothing tells the moves apart."""
    best = max(values)
    return "-" if values.count(best) == 4 else ACTION_LETTERS[values.index(best)]
