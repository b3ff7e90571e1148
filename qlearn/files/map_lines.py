"""Sorts the lines of a map file into `name: value` lines, a title, and the rows of grids."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from qlearn.errors import InputError, nearest
from qlearn.files.grid_text import LONGEST_ROW, SEPARATORS, Line, LineError
from qlearn.files.legends import FAMILIES, MOVING_AI, Legend
from qlearn.settings import RULES
from qlearn.world import LARGEST_SIDE

MAP_KEYS = ("title", "about", "learner", "set", "legend", "wind", "jump", "at_step")
MOVING_AI_KEYS = ("type", "height", "width", "map")
KEYS = (*RULES, *MAP_KEYS, *MOVING_AI_KEYS)
MOST_LINES = 100_000  # room for a jump from every cell

WITH_SIGN = re.compile(r"([A-Za-z][A-Za-z0-9_ -]{0,40}?)[ \t]*[:=][ \t,;]*(.*)")
WITHOUT_SIGN = re.compile(r"([A-Za-z_]{3,40})(?:[ \t,;]+(.*))?")
ALPHABETS = [set("#XSCH.0"), *(set(family.legend) for family in (*FAMILIES, MOVING_AI))]


@dataclass
class Entry:
    line: int
    name: str
    value: str


@dataclass
class SortedLines:
    entries: list[Entry] = field(default_factory=list)
    grids: list[list[Line]] = field(default_factory=lambda: [[]])


def sort_lines(text: str) -> SortedLines:
    result = SortedLines()
    padding: list[Line] = []  # rows of nothing but separators, which may be floor
    for line in _lines(text):
        grid = result.grids[-1]
        if not line.text.strip(SEPARATORS + '"'):
            padding.append(line)
        elif entry := _entry(line, first=not result.entries and not grid):
            result.entries.append(entry)
            grid += padding if grid else []
            padding = []
            if entry.name == "at_step":
                result.grids.append([])
        else:
            grid += [*padding, line]
            padding = []
            if sum(len(rows) for rows in result.grids) > 4 * LARGEST_SIDE + 100:
                raise LineError(line.number, f"a map can have at most {LARGEST_SIDE} rows.")
    result.grids[-1] += padding
    return result


def _lines(text: str) -> Iterator[Line]:
    number, position = 1, 0
    found = re.finditer(r"[^\n]+", text)
    for match in islice(found, MOST_LINES):
        number += text.count("\n", position, match.start())
        position = match.start()
        if "\0" in match[0]:
            raise LineError(number, "this is not UTF-8 text. Save the file again as UTF-8.")
        if len(match[0]) > LONGEST_ROW and len(match[0].rstrip(SEPARATORS)) > LONGEST_ROW:
            raise LineError(
                number, f"this line is too long: a row has {LARGEST_SIDE} cells at most."
            )
        if match[0].strip(" \u00a0"):
            yield Line(number, match[0][:LONGEST_ROW])
    if next(found, None):
        raise InputError(f"a map can have at most {MOST_LINES:,} lines.")


def _unwrap(text: str) -> str:
    """A line of text without the padding and quotes that a spreadsheet adds."""
    text = text.strip(SEPARATORS)
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"(?:([\t,;]).*)?', text):
        fields = next(csv.reader([text], delimiter=quoted[2] or ","))
        return " ".join(field for field in fields if field)
    return text


def _entry(line: Line, first: bool) -> Entry | None:
    text = _unwrap(line.text)
    match = WITH_SIGN.fullmatch(text)
    signed = match is not None
    if match:
        name, value = re.sub(r"[ -]+", "_", match[1].lower()), match[2]
    elif match := WITHOUT_SIGN.fullmatch(text):
        name, value = match[1].lower(), match[2] or ""
    else:
        return None

    if name == "sep" and first:  # Excel's note of its separator
        return Entry(line.number, "sep", "")
    is_words = re.search(r"[^\W\d_]{3}", value) is not None
    if name in KEYS:
        # "Wind tunnel" and "Map of the lab" are titles.
        takes_words = name in ("title", "about", "explore", "learner", "type", "jump")
        if signed or (value and (takes_words or not is_words)) or text.lower() == "map":
            wordy = name in ("title", "about")
            if not (first and name in MOVING_AI_KEYS and signed):
                return Entry(line.number, name, value if wordy else _unwrap(value))
    elif signed and not (first and (is_words or not value) and not nearest(name, KEYS)):
        return Entry(line.number, name, _unwrap(value))
    elif not is_words and value and (name == "alpha" or nearest(name, RULES)):
        return Entry(line.number, name, value)
    return Entry(line.number, "heading", text) if signed else None


def take_headings(grid: list[Line], legend: Legend) -> list[str]:
    """Remove the lines of prose above a grid, and return them."""
    headings: list[str] = []
    while True:
        filled = [line for line in grid if line.text.strip(SEPARATORS)]
        if len(filled) < 2 or not _is_prose(filled[0].text, filled[-1].text, legend):
            return headings
        headings.append(_unwrap(filled[0].text).lstrip("#/ "))
        del grid[: grid.index(filled[0]) + 1]


def _is_prose(text: str, grid_row: str, legend: Legend) -> bool:
    """A first row with a wrong symbol in it must be reported, not taken for a title."""
    text = _unwrap(text)
    known = set(grid_row.upper()) | {symbol.upper() for symbol in legend}
    words = [word for word in re.findall(r"[^\W\d_]{2,}", text) if word.upper() not in known]
    letters = set("".join(words).upper()) - known
    mostly_letters = 2 * len("".join(words)) > len(re.sub(r"[\s\d]", "", text))
    if not letters or not mostly_letters:
        return False
    if any(letters <= alphabet and alphabet & known for alphabet in ALPHABETS):
        return False
    if re.search(r"\b[A-Z][a-z]{2,}", text) or (len(words) > 1 and len(letters) > 4):
        return not _width(text) == _width(grid_row) == len(re.split("[\t,;]", text))
    return len(letters) > 2 and _width(text) != _width(grid_row)


def _width(text: str) -> int:
    cells = re.split(r"[\s,;]+", text.strip(SEPARATORS))
    return len(cells) if len(cells) > 1 else len(cells[0])
