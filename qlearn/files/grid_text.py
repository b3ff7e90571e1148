"""Splits the lines of a grid into symbols, however they were typed or exported."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from qlearn.cells import is_cell
from qlearn.errors import InputError
from qlearn.files.legends import Legend, look_up
from qlearn.text import count
from qlearn.world import LARGEST_SIDE, check_size

SEPARATORS = " \t,;\u00a0"
LONGEST_ROW = 100 * LARGEST_SIDE  # characters
PARTING_COMMA = r"(?<![0-9]),|,(?![0-9])"  # one between two digits may be a decimal comma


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


def unwrap(text: str) -> str:
    """A line of text without the padding and quotes that a spreadsheet adds."""
    text = text.strip(SEPARATORS)
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"(?:([\t,;]).*)?', text):
        fields = next(csv.reader([text], delimiter=quoted[2] or ","))
        return " ".join(field for field in fields if field)
    return text


def split_rows(lines: list[Line], legend: Legend) -> list[Row]:
    """Rows of symbols, not yet checked to be of one length."""

    def is_symbol(word: str) -> bool:
        return is_cell(word) or look_up(word, legend) is not None

    filled = [line for line in lines if line.text.strip(SEPARATORS)]
    separator = _separator([line.text for line in filled or lines], is_symbol)
    if separator:
        rows = [Row(number, _fields(text, separator)) for number, text in lines if text.strip(" ")]
        if separator == ";":
            _read_decimal_commas(rows)
        if any(symbol in (".", "0") for row in rows for symbol in row.symbols):
            return _without_margins(rows)
        return rows
    if filled and _spaces_are_cells(filled, legend):
        inside = [line for line in lines if filled[0].number <= line.number <= filled[-1].number]
        return [Row(number, list(text.rstrip(SEPARATORS)), packed=True) for number, text in inside]
    return _split_by_spaces([Line(n, text.rstrip(SEPARATORS)) for n, text in filled], is_symbol)


def _separator(texts: list[str], is_symbol: Callable[[str], bool]) -> str:
    """The spreadsheet separator in use, or nothing if spaces (or no gaps) part the cells."""
    for separator in "\t;,":
        if not any(separator in text for text in texts):
            continue
        fields = {field for text in texts for field in _fields(text, separator)}
        one_column = not any(separator in text.rstrip(SEPARATORS) for text in texts)
        parting = {";": ";", ",": PARTING_COMMA}.get(separator)
        in_every_row = parting and all(re.search(parting, text) for text in texts)
        if not in_every_row and any(" " in field for field in fields):
            continue  # a decimal comma, or a stray tab, among spaces
        if one_column and any(len(field) > 1 and not is_symbol(field) for field in fields):
            continue  # whole rows, pasted into one column
        return separator
    return ""


def _read_decimal_commas(rows: list[Row]) -> None:
    """Between semicolons a comma is the decimal mark, and then a point may mark thousands."""
    if any("," in symbol for row in rows for symbol in row.symbols):
        for row in rows:
            for column, symbol in enumerate(row.symbols):
                if re.fullmatch(r"~?[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", symbol):
                    problem = f"beside decimal commas, {symbol} is unclear: leave out the point."
                    raise LineError(row.line, problem)
                row.symbols[column] = symbol.replace(",", ".")


def _spaces_are_cells(lines: list[Line], legend: Legend) -> bool:
    """In a drawing of a maze there is no other symbol for floor."""
    text = "\n".join(line.text.rstrip(SEPARATORS) for line in lines).upper()
    symbols = set(text) - {" ", "\n"}
    if " " in legend or "%" in symbols:
        return " " in legend or "%%" in text
    is_cs50 = "#" in symbols and symbols <= set("#AB") and ("##" in text or symbols != {"#"})
    return is_cs50 or ("##" in text and " " in text and symbols.isdisjoint(".0") and _even(lines))


def _even(lines: list[Line]) -> bool:
    return len({len(line.text.rstrip(SEPARATORS)) for line in lines}) == 1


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
    all_single = all(len(row) == 1 for row in words)
    rows = []
    for line, row in zip(lines, words):
        packed = len(row) == 1 and (row[0] in run_together or (all_single and in_digits))
        packed = packed or (all_single and bool(run_together))
        rows.append(Row(line.number, list(row[0]) if packed else row, packed))
    return rows


def _words(text: str) -> list[str]:
    text = text.replace('"', "")
    return re.sub(f"{PARTING_COMMA}|;", " ", text).split()


def squared(rows: list[Row], pad_short_rows: bool) -> list[Row]:
    """The same rows, known to make a rectangle within the limits."""
    widths = [len(row.symbols) for row in rows]
    width = max(widths) if pad_short_rows else max(widths, key=widths.count)
    for row in rows:
        if len(row.symbols) > LARGEST_SIDE:
            raise LineError(row.line, f"a row can have at most {LARGEST_SIDE} cells.")
        if len(row.symbols) != width and not pad_short_rows:
            problem = f"this row has {count(len(row.symbols), 'cell')}, where others have {width}."
            raise LineError(row.line, problem)
    check_size(len(rows), width)
    return [row._replace(symbols=row.symbols + [""] * (width - len(row.symbols))) for row in rows]
