"""Reads a map file into a World. The format is in docs/maps.md."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from qlearn.cells import parse_reward
from qlearn.errors import InputError, LearnerFault, did_you_mean
from qlearn.files.grid_reader import Grid, read_grid
from qlearn.files.grid_text import LineError
from qlearn.files.legends import MOVING_AI, Legend, NeedsLegend, parse_legend
from qlearn.files.map_lines import KEYS, MOVING_AI_KEYS, Entry, SortedLines, sort_lines
from qlearn.files.prose import take_prose
from qlearn.plugins.learner_code import built_in_learners, load_learner
from qlearn.settings import RULES, Settings, rule_for, whole_number
from qlearn.text import parse_number, printable, quote
from qlearn.world import LARGEST_SIDE, Change, Jump, World, can_jump

JUMP = re.compile(r"(?:from )?(\d{1,9}) (\d{1,9}) to (\d{1,9}) (\d{1,9}) reward (\S+)", re.I)
REPEATABLE = ("jump", "set", "legend", "heading", "about", "comment")


@dataclass
class Header:
    """What the `name: value` lines say, as far as it can be known without the grid."""

    settings: dict[str, Any] = field(default_factory=dict)
    tuning: dict[str, float] = field(default_factory=dict)
    legend: Legend = field(default_factory=dict)
    entries: dict[str, list[Entry]] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return printable(" ".join(entry.value for entry in self.entries.get(name, [])))

    def add(self, entry: Entry) -> None:
        name, value = entry.name, entry.value
        earlier = self.entries.setdefault(name, [])
        if earlier and name not in REPEATABLE and (earlier[0].value != value or name == "at_step"):
            raise InputError(f"{name} was given already, on line {earlier[0].line}.")
        earlier.append(entry)
        if name in RULES or name == "alpha":
            self.settings[name] = rule_for(name).clean(name, value)
        elif name == "set":
            self.tuning.update([parse_assignment(value)])
        elif name == "legend":
            self.legend.update(parse_legend(value))
        elif name not in (*KEYS, "heading", "comment"):
            if name not in _built_in_numbers():
                ending = did_you_mean(name, [*KEYS, *_built_in_numbers()])
                raise InputError(f"there is no setting {quote(name)}{ending}")
            self.tuning[name] = parse_number(value, name)


def parse_assignment(text: str) -> tuple[str, float]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name.isidentifier() or not value:
        raise InputError(f"write NAME=VALUE, such as planning_steps=5, not {quote(text)}.")
    return name, parse_number(value, name)


@cache
def _built_in_numbers() -> list[str]:
    names: list[str] = []
    for learner in built_in_learners():
        try:
            names += load_learner(learner).tunable
        except LearnerFault:
            continue  # it is reported when someone runs it
    return names


def parse_map(text: str, name: str = "The map", legend: str = "") -> tuple[World, list[str]]:
    """The world, and notes on how it was read. `name` is the file's, for messages."""
    given = parse_legend(legend)
    try:
        return _parse(text.replace("\r\n", "\n").replace("\r", "\n"), given)
    except NeedsLegend as error:
        raise NeedsLegend(f"{name}, {error.cause}", error.suggestion) from None
    except InputError as error:
        raise InputError(f"{name}{',' if isinstance(error, LineError) else ':'} {error}") from None


def _parse(text: str, given: Legend) -> tuple[World, list[str]]:
    lines = sort_lines(text)
    header = Header()
    for entry in lines.entries:
        try:
            header.add(entry)
        except InputError as error:
            raise LineError(entry.line, error) from None

    _check_order(lines)
    legend = {**header.legend, **given}
    moving_ai = all(key in header.entries for key in MOVING_AI_KEYS[1:])
    headings = [header.text("heading"), *(t for g in lines.grids for t in take_prose(g, legend))]
    grid, *later = (read_grid(g, legend, MOVING_AI if moving_ai else None) for g in lines.grids)
    _check_stated_size(header, grid)
    change = _change(header, grid, later[0]) if later else None

    world = World(
        grid.columns,
        grid.cells,
        Settings(**header.settings),
        wind=_wind(header, grid),
        jumps=_jumps(header, [grid, *later]),
        change=change,
        title=header.text("title") or printable(next(filter(None, headings), "")),
        about=header.text("about"),
        learner=header.text("learner"),
        tuning=header.tuning,
        seed_given="seed" in header.settings,
    )
    return world, grid.notes


def _check_order(lines: SortedLines) -> None:
    change = next((entry for entry in lines.entries if entry.name == "at_step"), None)
    if change and not all(lines.grids):
        raise LineError(change.line, "at_step belongs between two grids.")
    for entry in lines.entries:
        if change and entry.line > change.line and entry.name in (*RULES, "wind", "jump"):
            problem = f"only the grid changes at a step, so put {entry.name} above the first grid."
            raise LineError(entry.line, problem)


def _whole(entry: Entry, text: str, low: int, high: float) -> int:
    try:
        return whole_number(entry.name, text, low, high)
    except InputError as error:
        raise LineError(entry.line, error) from None


def _check_stated_size(header: Header, grid: Grid) -> None:
    for name, found in (("height", len(grid.cells) // grid.columns), ("width", grid.columns)):
        for entry in header.entries.get(name, []):
            if _whole(entry, entry.value, 1, LARGEST_SIDE) != found:
                raise LineError(entry.line, f"{name} is {entry.value}, but the grid's is {found}.")


def _change(header: Header, first: Grid, second: Grid) -> Change:
    entry = header.entries["at_step"][0]
    if (first.columns, len(first.cells)) != (second.columns, len(second.cells)):
        raise LineError(entry.line, "the grid after at_step must be the same size as the first.")
    return Change(_whole(entry, entry.value, 1, 1e15), second.cells)


def _wind(header: Header, grid: Grid) -> tuple[int, ...]:
    for entry in header.entries.get("wind", []):
        pushes = re.findall(r'[^\s,;"]+', entry.value)
        if len(pushes) != grid.columns:
            problem = f"wind has {len(pushes)} numbers, and the grid {grid.columns} columns."
            raise LineError(entry.line, problem)
        wind = tuple(_whole(entry, push, 0, LARGEST_SIDE) for push in pushes)
        return wind if any(wind) else ()
    return ()


def _jumps(header: Header, grids: list[Grid]) -> dict[int, Jump]:
    columns = grids[0].columns
    rows = len(grids[0].cells) // columns
    jumps: dict[int, Jump] = {}
    for entry in header.entries.get("jump", []):
        places, word, reward = entry.value.lower().partition("reward")
        text = " ".join([*re.findall(r'[^\s,;()"]+', places), word, reward.strip(' \t,;:="')])
        if not (match := JUMP.fullmatch(text)):
            raise LineError(entry.line, "write a jump as in  jump: 0 1 to 4 1 reward 10")
        row, column, to_row, to_column = map(int, match.groups()[:4])
        if max(row, to_row) >= rows or max(column, to_column) >= columns:
            raise LineError(entry.line, "this jump is off the grid; rows and columns count from 0.")
        try:
            jump = Jump(to_row * columns + to_column, parse_reward(match[5]))
        except InputError as error:
            raise LineError(entry.line, error) from None
        source = row * columns + column
        if source in jumps:
            raise LineError(entry.line, f"({row},{column}) has a jump already.")
        if not all(can_jump(grid.cells, source, jump) for grid in grids):
            raise LineError(entry.line, "a jump must leave a free cell, and not land on a wall.")
        jumps[source] = jump
    return jumps
