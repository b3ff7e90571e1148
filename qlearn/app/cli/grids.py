"""A value for each cell, as rows for JSON and as text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from qlearn.app.text import columns
from qlearn.app.worlds import symbol
from qlearn.world import World

T = TypeVar("T")
ARROWS = {"N": "^", "E": ">", "S": "v", "W": "<"}
WIDEST_SHOWN = 40  # columns; a larger grid is unreadable as text


def in_rows(world: World, things: Sequence[T]) -> list[Sequence[T]]:
    return [things[start : start + world.columns] for start in range(0, len(things), world.columns)]


def symbols(world: World) -> list[Sequence[str]]:
    return in_rows(world, [symbol(cell) for cell in world.cells])


def json_table(world: World, things: Sequence[T]) -> list[Sequence[T | None]]:
    cells = range(len(world.cells))
    return in_rows(world, [things[state] if world.can_stand(state) else None for state in cells])


def text_table(world: World, show: Callable[[int], str]) -> list[str]:
    if world.columns > WIDEST_SHOWN or world.rows > 2 * WIDEST_SHOWN:
        return ["  (Too large to print: use --svg, --csv or --json.)"]
    cells = [
        show(state) if world.can_stand(state) else symbol(cell)
        for state, cell in enumerate(world.cells)
    ]
    return ["  " + line for line in columns(list(map(list, in_rows(world, cells))), right=True)]


def arrows(world: World, moves: Sequence[int]) -> str:
    names = world.actions
    if len(moves) == len(names):
        return "."
    if ARROWS.keys() >= set(names):
        return "".join(ARROWS[names[move]] for move in moves) or "?"
    return "/".join(names[move] for move in moves) or "?"


def heading(world: World, name: str) -> str:
    return f"{world.title or name} ({world.rows}x{world.columns})"
