"""Sorts the lines of a map file into `name: value` lines and the rows of grids."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from qlearn.errors import InputError, nearest
from qlearn.files.grid_text import LONGEST_ROW, SEPARATORS, Line, LineError, unwrap
from qlearn.settings import RULES
from qlearn.world import LARGEST_SIDE

MAP_KEYS = ("title", "about", "learner", "set", "legend", "wind", "jump", "at_step")
MOVING_AI_KEYS = ("type", "height", "width", "map")
TAKE_WORDS = ("title", "about", "explore", "learner", "type", "jump")
KEYS = (*RULES, *MAP_KEYS, *MOVING_AI_KEYS)
MOST_LINES = 100_000  # room for a jump from every cell
MOST_GRID_TEXT = 2 * LARGEST_SIDE**2 * 30  # characters: two grids of the longest numbers

WITH_SIGN = re.compile(r"([A-Za-z][A-Za-z0-9_ -]{0,40}?)[ \t]*[:=][ \t,;]*(.*)")
WITHOUT_SIGN = re.compile(r"([A-Za-z_]{3,40})(?:[ \t,;]+(.*))?")
COMMENTED_OUT = re.compile(r"(#+|//) *[A-Za-z_]{3,} *[:=]")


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
    if sum(len(line.text) for grid in result.grids for line in grid) > MOST_GRID_TEXT:
        raise InputError(f"a map can have at most {LARGEST_SIDE} rows and {LARGEST_SIDE} columns.")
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
        yield Line(number, match[0][:LONGEST_ROW])
    if next(found, None):
        raise InputError(f"a map can have at most {MOST_LINES:,} lines.")


def _entry(line: Line, first: bool) -> Entry | None:
    text = unwrap(line.text)
    if COMMENTED_OUT.match(text):
        return Entry(line.number, "comment", text)
    signed = WITH_SIGN.fullmatch(text)
    match = signed or WITHOUT_SIGN.fullmatch(text)
    if not match:
        return None
    name, value = re.sub(r"[ -]+", "_", match[1].lower()), match[2] or ""
    if name in (*RULES, "wind", "jump", "at_step"):
        value = re.sub(r"\s#.*", "", value)  # a remark
    entry = Entry(line.number, name, value if name in ("title", "about") else unwrap(value))
    if name == "sep" and first:  # Excel's note of its separator
        return Entry(line.number, "comment", text)

    is_words = re.search(r"[^\W\d_]{3}", value) is not None and value.lower() != "none"
    if not signed:  # "gamma 0.9" and "gama 0.9" are settings; "Wind tunnel" is not
        is_known = name in KEYS and (name in TAKE_WORDS or not is_words)
        is_misspelt = not is_words and (name == "alpha" or nearest(name, RULES))
        return entry if text.lower() == "map" or (value and (is_known or is_misspelt)) else None
    # A first line such as "Lab 3: the maze" is a title.
    is_title = name in MOVING_AI_KEYS or (name not in KEYS and not nearest(name, KEYS))
    if first and is_title and (is_words or not value):
        return Entry(line.number, "heading", text)
    return entry
