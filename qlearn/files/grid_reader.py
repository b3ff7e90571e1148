"""From the lines of one grid to its cells, through a legend if the symbols are not ours."""

from __future__ import annotations

from typing import NamedTuple

from qlearn.cells import FLOOR, Cell, is_cell, parse_cell
from qlearn.errors import InputError
from qlearn.files import legends
from qlearn.files.grid_text import Line, LineError, Row, split_rows, squared
from qlearn.files.legends import Family, Legend, NeedsLegend, look_up
from qlearn.world import LARGEST_SIDE


class Grid(NamedTuple):
    columns: int
    cells: tuple[Cell, ...]
    notes: list[str]  # on how it was read


def read_grid(lines: list[Line], legend: Legend, family: Family | None = None) -> Grid:
    rows = split_rows(lines, legend)
    if not rows:
        raise InputError("there is no grid here. A row of one looks like: S . # . +10")
    if any(len(row.symbols) > LARGEST_SIDE for row in rows):
        squared(rows, pad_short_rows=True)  # refuses it, before any work on its symbols
    _refuse_column_numbers(rows, legend)
    first_line: dict[str, int] = {}
    for row in reversed(rows):
        first_line.update(dict.fromkeys(row.symbols, row.line))

    meanings = {symbol: look_up(symbol, legend) for symbol in first_line}
    rest = [symbol for symbol in first_line if meanings[symbol] is None]
    family = family or _choose_family(rows, rest, first_line, has_legend=bool(legend))
    cells: dict[str, Cell] = {"": FLOOR}
    for symbol, line in first_line.items():
        cell = meanings[symbol] or (look_up(symbol, family.legend) if family else None)
        try:
            cells[symbol] = cell or parse_cell(symbol.strip())
        except InputError as error:
            raise LineError(line, error) from None

    spaces_are_floor = " " in first_line and "%" not in first_line
    rows = squared(rows, pad_short_rows=family is legends.CS50 or spaces_are_floor)
    flat = tuple(cells[symbol] for row in rows for symbol in row.symbols)
    notes = [f"Read with the {family.name} legend."] if family else []
    edges = [rows[0].symbols, rows[-1].symbols, [row.symbols[-1] for row in rows]]
    if not all(map(any, edges)):
        size = f"{len(rows)}x{len(rows[0].symbols)}"
        notes.append(
            f"Empty fields are floor, even in a whole edge row or column, so this is {size}."
        )
    return Grid(len(rows[0].symbols), flat, notes)


def _refuse_column_numbers(rows: list[Row], legend: Legend) -> None:
    labels = [symbol for symbol in rows[0].symbols if symbol]
    counting = [str(number) for number in range(len(labels) + 1)]
    if len(rows) < 2 or len(labels) < 3 or labels not in (counting[1:], counting[:-1]):
        return
    below = {symbol for row in rows[1:] for symbol in row.symbols}
    in_use = below <= {*legend, *labels} and all(n == "0" or look_up(n, legend) for n in labels)
    if not in_use and not rows[0].packed:
        problem = "these look like column numbers: delete them, or write rewards as +1 +2 +3."
        raise LineError(rows[0].line, problem)


def _choose_family(
    rows: list[Row], symbols: list[str], first_line: dict[str, int], has_legend: bool
) -> Family | None:
    """The family that these symbols belong to, or None if they are our own. Never a guess."""
    packed = {symbol for row in rows if row.packed for symbol in row.symbols}
    digits = packed.intersection("123456789")  # a packed row holds no numbers
    unknown = [s for s in symbols if s in digits or not is_cell(s.strip())]
    if not unknown:
        unclear = [] if has_legend else legends.unclear_numbers(symbols)
        if not unclear:
            return None
        unknown = unclear
        problem = f"0 is floor here, so {legends.listed(unclear)} could be walls or rewards."
    else:
        families = legends.families_for(symbols)
        if len(families) == 1:
            return families[0]
        if families:
            problem = f"this could be a {' or a '.join(family.name for family in families)} map."
        else:
            unknown += [] if has_legend else legends.unclear_numbers(set(symbols) - digits)
            problem = f"the map has symbols that qgrid does not know: {legends.listed(unknown)}."
            if digits.intersection(unknown):
                problem += " A row typed without separators holds no numbers."
    line = min(first_line[symbol] for symbol in unknown)
    raise NeedsLegend(f"line {line}: {problem}", legends.suggest(first_line, unknown))
