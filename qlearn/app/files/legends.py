"""Says which cell each symbol stands for: by a legend, by a family of maps, or as our own."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from qlearn.app.files.symbols import is_cell, parse_cell
from qlearn.app.text import is_number, quote
from qlearn.settings import InputError
from qlearn.world import WALL, Cell

Legend = dict[str, Cell]
MEANINGS = "# wall, . floor, S start, C cliff, +10 or -10 reward, ~-5 mud"
MOST_SYMBOLS_SHOWN = 12
LOST = "\ufffd"  # what decoding leaves in place of a character that it cannot read
CELL_WORDS = {"START", "GOAL", "WALL", "END", "EXIT", "FINISH", "ROBOT", "FLOOR", "CLIFF", "MUD"}


class NeedsLegend(InputError):
    """The map's symbols could mean several things. The window asks; commands give the flag."""

    def __init__(self, cause: str, suggestion: str) -> None:
        self.cause, self.suggestion = cause, suggestion
        how = f'Put a meaning for each ? in --legend "{suggestion}", or in a legend: line'
        super().__init__(f"{cause} {how} ({MEANINGS}).")


def parse_legend(text: str, into: Legend | None = None) -> Legend:
    """Read pairs such as `1=# 2=S 3=+10`."""
    legend = {} if into is None else into
    for pair in re.sub(r"(?<=\S)\s+=\s+(?=\S)", "=", text).split():
        symbol, _, meaning = pair.rstrip(",;").rpartition("=")
        if not (symbol and meaning):
            raise InputError(f"A legend is pairs like 1=# 2=S 3=+10, and {quote(pair)} is not one.")
        if meaning == "?":
            raise InputError(f"Replace the ? after {quote(symbol)} with its meaning: {MEANINGS}.")
        if not is_cell(meaning):
            raise InputError(f"{quote(meaning)} is not a cell, so use one of these: {MEANINGS}.")
        cell = parse_cell(meaning)
        if legend.setdefault(" " if symbol.lower() == "space" else symbol, cell) != cell:
            raise InputError(f"The legend gives {quote(symbol)} two meanings: keep one.")
    return legend


class Family(NamedTuple):
    name: str
    legend: Legend  # with letters in upper case
    unsure: str = ""  # symbols that prove nothing unless the family's wall is there too

    def fits(self, symbols: Collection[str]) -> bool:
        upper = {symbol.upper() for symbol in symbols} - {""}
        has_wall = any(self.legend.get(symbol) == WALL for symbol in upper)
        return upper <= self.legend.keys() and (has_wall or upper.isdisjoint(self.unsure))


MOVING_AI = parse_legend("@=# O=# T=# W=# .=. G=. S=.")  # these maps are known by their header
FAMILIES = [
    Family("FrozenLake", parse_legend("F=. S=S G=+1 H=H")),
    Family("Pacman", parse_legend("%=# space=. O=. P=S .=+10 G=-10"), unsure=" OP.G"),
    Family("simple_rl", parse_legend("W=# -=. A=S G=+10 L=-10")),
    Family("MushroomRL", parse_legend("#=# .=. S=S G=+10 *=-10"), unsure="*"),
    Family("CS50", parse_legend("#=# space=. A=S B=+10"), unsure=" AB"),
]


def look_up(symbol: str, legend: Legend) -> Cell | None:
    whole = re.sub(r"(?<=[0-9])[.,]0*(e\+?0+)?$", "", symbol)  # programs export 1 as 1.0
    spellings = (symbol, symbol.upper(), symbol.lower(), whole, "_".join(symbol.split()) or " ")
    return next((legend[spelling] for spelling in spellings if spelling in legend), None)


def is_symbol(word: str, legend: Legend) -> bool:
    return is_cell(word) or look_up(word, legend) is not None


def is_words(text: str, legend: Legend) -> bool:
    """Whether a line is mostly words, rather than cells, some of which may be letters."""
    found = re.findall(rf"(?:[^\W\d_]|{LOST}){{2,}}", text)
    words = [word.upper() for word in found if not look_up(word, legend)]
    letters = "".join(words)
    new = set(letters) - {symbol.upper() for symbol in legend}
    alphabets = [set("XSCH"), *(set(family.legend) for family in FAMILIES)]
    if letters in CELL_WORDS or any(new <= alphabet for alphabet in alphabets):
        return False
    pieces = re.findall(r'[^\s,;|"]+', re.sub(r"(?<![-+~])\b\d[\d.x/-]*", "", text))
    mostly = 2 * len(letters) > len("".join(pieces)) and len(words) >= sum(map(is_cell, pieces))
    return mostly and len(new) + letters.count(LOST) > 2


def choose_family(
    line_of: dict[str, int], unsure: set[str], legend: Legend, advice: str
) -> Family | None:
    """The family that explains the symbols, or None if they are our own. Otherwise it asks.

    `line_of` has each symbol's first line. The `unsure` numbers may not be meant as rewards.
    """
    rest = {symbol for symbol in line_of if not look_up(symbol, legend)}
    unknown = {symbol for symbol in rest if symbol in unsure or not is_cell(symbol.strip())}
    zeros = {symbol for symbol in line_of if re.fullmatch(r"0+([.,]0*(e\+?0+)?)?", symbol)}
    if zeros and WALL not in legend.values() and rest.isdisjoint("#Xx"):
        unknown |= {symbol for symbol in rest - zeros if re.match(r"[.,]?[0-9]", symbol)}
    if not unknown and not {" ", "."} <= rest:
        return None
    if len(fitting := [family for family in FAMILIES if family.fits(rest)]) == 1:
        return fitting[0]

    if not advice and any(map(is_number, unknown)):
        advice = " A bare number may be a wall, a reward, or a row or column number to delete."
    unknown |= rest & {" ", *zeros}  # these are floor in our maps, but not in everyone's
    line = min(line_of[symbol] for symbol in unknown - zeros)
    shown = sorted(unknown)[:MOST_SYMBOLS_SHOWN]
    listed = ", ".join(map(quote, shown)) + (" and more" if len(unknown) > len(shown) else "")
    form = " ".join(f"{'_'.join(symbol[:30].split()) or 'space'}=?" for symbol in shown)
    raise NeedsLegend(f"line {line}: what is meant by {listed}?{advice}", form)
