"""Tells a title or a remark from a row of the grid.

A row with a wrong symbol in it must be reported, never dropped, so a doubtful line is a row.
"""

from __future__ import annotations

import re

from qlearn.cells import is_cell
from qlearn.files.grid_text import SEPARATORS, Line, unwrap
from qlearn.files.legends import FAMILIES, MOVING_AI, Legend

ALPHABETS = [set("#XSCH.0"), *(set(family.legend) for family in (*FAMILIES, MOVING_AI))]
CELL_WORDS = {"START", "GOAL", "WALL", "END", "EXIT", "FINISH", "ROBOT", "FLOOR", "CLIFF", "MUD"}
MOST_LINES = 20  # at each end


def take_prose(grid: list[Line], legend: Legend) -> list[str]:
    """Remove the lines of prose above and below a grid, and return those above."""
    above = []
    for end in (0, -1):
        for _ in range(MOST_LINES):
            filled = [line for line in grid if line.text.strip(SEPARATORS)]
            others = [line.text for line in filled if line is not filled[end]][: 2 * MOST_LINES]
            if not others:
                break
            plainest = min(others, key=lambda text: len(set(re.findall(r"[^\W\d_]", text))))
            text = filled[end].text
            if text.startswith((",", ";")) or not _is_prose(unwrap(text), plainest, legend):
                break
            at = grid.index(filled[end])
            if end == 0:
                above.append(unwrap(grid[at].text).lstrip("#/ "))
            del grid[slice(at + 1) if end == 0 else slice(at, None)]
    return above


def _is_prose(text: str, grid_row: str, legend: Legend) -> bool:
    known = set(grid_row.upper()) | {symbol.upper() for symbol in legend}
    words = [word for word in re.findall(r"[^\W\d_]{2,}", text) if word.upper() not in known]
    letters = set("".join(words).upper()) - known
    mostly_letters = 2 * len("".join(words)) > len(re.sub(r"[\s\d]", "", text))
    if not letters or not mostly_letters or {word.upper() for word in words} <= CELL_WORDS:
        return False
    if any(letters <= alphabet and alphabet & known for alphabet in ALPHABETS):
        return False
    fields = [field.strip() for field in re.split(r"[\t,;]", text)]
    if len(fields) > 1 and (" " not in text or any(map(is_cell, fields))):  # a spreadsheet's row
        return False
    if re.search(r"\b[A-Z][a-z]{2,}", text) or (len(words) > 1 and len(letters) > 4):
        return not _width(text) == _width(grid_row) == len(fields)
    return len(letters) > 2 and _width(text) != _width(grid_row)


def _width(text: str) -> int:
    cells = re.split(r"[\s,;]+", text.strip(SEPARATORS))
    return len(cells) if len(cells) > 1 else len(cells[0])
