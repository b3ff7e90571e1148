"""Legends: from the symbols of other people's maps to our cells."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from qlearn.cells import Cell, parse_cell
from qlearn.errors import InputError
from qlearn.text import is_number, quote

Legend = dict[str, Cell]
MOST_SYMBOLS_SHOWN = 12


class NeedsLegend(InputError):
    """The map's symbols could mean several things. The window asks; commands give the flag."""

    def __init__(self, cause: str, suggestion: str) -> None:
        self.cause, self.suggestion = cause, suggestion
        super().__init__(
            f'{cause} Say what each means, as in --legend "{suggestion}" or a line'
            f" legend: {suggestion} (# wall, . floor, S start, +10 or -10 reward, ~-5 mud)."
        )


def parse_legend(text: str) -> Legend:
    """Read pairs such as `1=# 2=S 3=+10`."""
    legend = {}
    for pair in re.sub(r"(?<=\S)\s+=\s+(?=\S)", "=", text).split():
        symbol, equals, meaning = pair.rstrip(",;").rpartition("=")
        if not (symbol and equals and meaning):
            raise InputError(f"A legend is pairs like 1=# 2=S 3=+10, and {quote(pair)} is not one.")
        legend[" " if symbol.lower() == "space" else symbol] = parse_cell(meaning)
    return legend


class Family(NamedTuple):
    name: str
    legend: Legend  # with letters in upper case
    needs: str = ""  # a symbol that every such map has


def _family(name: str, legend: str, needs: str = "") -> Family:
    return Family(name, parse_legend(legend), needs)


PACMAN = _family("Pacman", "%=# space=. O=. P=S .=+10 G=-10", needs="%")
MOVING_AI = _family("MovingAI", "@=# O=# T=# W=# .=. G=. S=.")
CS50 = _family("CS50", "#=# space=. A=S B=+10", needs="#")
FAMILIES = [  # MovingAI maps are known by their header instead
    _family("FrozenLake", "F=. S=S G=+1 H=H"),
    PACMAN,
    _family("simple_rl", "W=# -=. A=S G=+10 L=-10"),
    _family("MushroomRL", "#=# .=. S=S G=+10 *=-10"),
    CS50,
]


def look_up(symbol: str, legend: Legend) -> Cell | None:
    whole = re.sub(r"(?<=[0-9])[.,]0+(e\+?0+)?$", "", symbol)  # programs export 1 as 1.0
    for spelling in (symbol, symbol.upper(), symbol.lower(), whole, "_".join(symbol.split())):
        if spelling in legend:
            return legend[spelling]
    return None


def families_for(symbols: Collection[str]) -> list[Family]:
    """The families whose alphabet has all these symbols."""
    upper = {symbol.upper() for symbol in symbols} - {""}
    return [
        family
        for family in FAMILIES
        if upper <= family.legend.keys() and (not family.needs or family.needs in upper)
    ]


def listed(symbols: Collection[str]) -> str:
    shown = [quote(symbol) for symbol in sorted(symbols)[:MOST_SYMBOLS_SHOWN]]
    return ", ".join(shown) + (" and more" if len(symbols) > len(shown) else "")


def suggest(symbols: Collection[str], unknown: Collection[str]) -> str:
    """A legend to start from. It is only ever shown, never applied."""
    upper = {symbol.upper() for symbol in symbols}
    closest = max(FAMILIES, key=lambda family: len(upper & family.legend.keys()))
    usual = {
        **dict.fromkeys("1%@W|+", "#"),
        **dict.fromkeys("2AP", "S"),
        **dict.fromkeys(" -_O", "."),
    }
    pairs = []
    for symbol in sorted(unknown)[:MOST_SYMBOLS_SHOWN]:
        cell = look_up(symbol, closest.legend) if len(upper & closest.legend.keys()) > 2 else None
        meaning = cell.symbol if cell else usual.get(symbol.upper(), "+10")
        pairs.append(f"{'_'.join(symbol[:30].split()) or 'space'}={meaning}")
    return " ".join(pairs)


def unclear_numbers(symbols: Collection[str]) -> list[str]:
    """In a table of 0s with no wall symbol, a bare 1 may be a wall as well as a reward."""
    numbers = [symbol for symbol in symbols if is_number(symbol) and symbol[0] in "0123456789.,"]
    zeros = [symbol for symbol in numbers if float(symbol.replace(",", ".")) == 0]
    if not zeros or {"#", "X", "x"}.intersection(symbols):
        return []
    return [symbol for symbol in numbers if symbol not in zeros]
