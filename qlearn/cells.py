"""The kinds of cell, and the symbol that stands for each in a map."""

from __future__ import annotations

from typing import NamedTuple

from qlearn.errors import InputError
from qlearn.settings import Rule
from qlearn.text import exact, is_number, parse_number


class Cell(NamedTuple):
    kind: str  # floor, start, mud, wall, reward or cliff
    value: float = 0.0  # what a reward or mud pays

    @property
    def symbol(self) -> str:
        if self.kind == "reward":
            return "H" if self.value == 0 else "+" * (self.value > 0) + exact(self.value)
        if self.kind == "mud":
            return "~" + exact(self.value)
        return SYMBOLS[self.kind]


FLOOR, START, WALL, CLIFF = Cell("floor"), Cell("start"), Cell("wall"), Cell("cliff")
STANDABLE = frozenset({"floor", "start", "mud"})

SYMBOLS = {"floor": ".", "start": "S", "wall": "#", "cliff": "C"}
CELLS = {symbol: Cell(kind) for kind, symbol in SYMBOLS.items()}
CELLS.update({"": FLOOR, "X": WALL, "H": Cell("reward", 0.0)})


def parse_reward(text: str) -> float:
    return float(Rule("").clean("The reward", text))


def is_cell(symbol: str) -> bool:
    return symbol.upper() in CELLS or is_number(symbol.removeprefix("~"))


def parse_cell(symbol: str) -> Cell:
    if symbol.upper() in CELLS:
        return CELLS[symbol.upper()]
    if symbol.startswith("~"):
        return Cell("mud", parse_reward(symbol[1:]))
    if not is_cell(symbol):
        raise InputError(f"{symbol!r} is not a cell: use . # S C H, a number, or ~ and a number.")
    if parse_number(symbol, "The reward") == 0:
        return FLOOR
    return Cell("reward", parse_reward(symbol))
