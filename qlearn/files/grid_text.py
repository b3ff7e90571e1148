"""Splits the lines of a grid into symbols, however they were typed or exported."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from qlearn.errors import InputError
from qlearn.world import LARGEST_SIDE, check_size

SEPARATORS = " \t,;\u00a0"
LONGEST_ROW = 100 * LARGEST_SIDE  # characters


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    line: int
    symbols: list[str]
    packed: bool = False  # typed without separators, so one character is one cell


class LineError(InputError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")


def split_rows(lines: list[Line], is_symbol: Callable[[str], bool]) -> list[Row]:
    """Rows of symbols, not yet checked to be of one length."""
    filled = [line for line in lines if line.text.strip(SEPARATORS)]
    for line in filled:
        if len(line.text.rstrip(SEPARATORS)) > LONGEST_ROW:
            raise LineError(line.number, f"a row can have at most {LARGEST_SIDE} cells.")
    separator = _separator([line.text for line in filled or lines], is_symbol)
    if separator:
        rows = [Row(number, _fields(text, separator)) for number, text in lines if text.strip(" ")]
        if any(symbol in (".", "0") for row in rows for symbol in row.symbols):
            return _without_margins(rows)
        return rows
    return _split_by_spaces([Line(n, text.rstrip(SEPARATORS)) for n, text in filled], is_symbol)


def _separator(texts: list[str], is_symbol: Callable[[str], bool]) -> str:
    """The spreadsheet separator in use, or nothing if spaces (or no gaps) part the cells."""
    for separator in "\t;,":
        if not any(separator in text for text in texts):
            continue
        fields = {field for text in texts for field in _fields(text, separator)}
        if any(" " in field for field in fields):
            continue  # a decimal comma, or a stray tab, among spaces
        one_column = not any(separator in text.strip(SEPARATORS) for text in texts)
        if one_column and any(len(field) > 1 and not is_symbol(field) for field in fields):
            continue  # whole rows, pasted into one column
        return separator
    return ""


def _fields(text: str, separator: str) -> list[str]:
    fields = next(csv.reader([text[:LONGEST_ROW]], delimiter=separator, skipinitialspace=True))
    # A spreadsheet needs an apostrophe to keep +1 as it is typed.
    return [field.strip().removeprefix("'") for field in fields]


def _without_margins(rows: list[Row]) -> list[Row]:
    """Where floor is spelt out, empty rows and the empty columns on either side are padding."""
    rows = [row for row in rows if any(row.symbols)]
    used = [[column for column, symbol in enumerate(row.symbols) if symbol] for row in rows]
    left, right = min(columns[0] for columns in used), max(columns[-1] for columns in used)
    return [Row(row.line, row.symbols[left : right + 1]) for row in rows]


def _split_by_spaces(lines: list[Line], is_symbol: Callable[[str], bool]) -> list[Row]:
    words = [_words(line.text) for line in lines]
    distinct = {word for row in words for word in row}
    # Lines like 0100 over 0010 are a maze in digits, not one column of large rewards.
    in_digits = all(len(row) == 1 and re.fullmatch(r"[0-9.]{2,}", row[0]) for row in words)
    run_together = {word for word in distinct if len(word) > 1 and not is_symbol(word)}
    # Only in a drawing of a maze is a space itself a cell.
    drawn = any("%" in word or "##" in word for word in run_together) or any(
        re.fullmatch(r"[#ABab]+", word) and re.search("[ABab]", word) for word in run_together
    )
    if drawn and (any(len(row) > 1 for row in words) or len({len(r[0]) for r in words}) > 1):
        alphabet = set("".join(distinct).upper())
        if "%" in alphabet or "." not in alphabet:
            return [Row(line.number, list(line.text), packed=True) for line in lines]

    all_single = all(len(row) == 1 for row in words)
    rows = []
    for line, row in zip(lines, words):
        packed = len(row) == 1 and (row[0] in run_together or (all_single and in_digits))
        packed = packed or (all_single and bool(run_together))
        rows.append(Row(line.number, list(row[0]) if packed else row, packed))
    return rows


def _words(text: str) -> list[str]:
    text = text.replace('"', "")
    # A comma between two digits is a decimal comma; any other parts two cells.
    return re.sub(r"(?<![0-9]),|,(?![0-9])|;", " ", text).split()


def squared(rows: list[Row], pad_short_rows: bool) -> list[Row]:
    """The same rows, known to make a rectangle within the limits."""
    widths = [len(row.symbols) for row in rows]
    width = max(widths) if pad_short_rows else max(widths, key=widths.count)
    for row in rows:
        if len(row.symbols) > LARGEST_SIDE:
            raise LineError(row.line, f"a row can have at most {LARGEST_SIDE} cells.")
        if len(row.symbols) != width and not pad_short_rows:
            problem = f"this row has {len(row.symbols)} cells, where others have {width}."
            raise LineError(row.line, problem)
    check_size(len(rows), width)
    return [row._replace(symbols=row.symbols + [""] * (width - len(row.symbols))) for row in rows]
