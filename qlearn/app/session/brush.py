"""What a stroke of the mouse paints."""

from __future__ import annotations

from dataclasses import dataclass

from qlearn.app.files.symbols import parse_reward
from qlearn.world import FLOOR, Cell, World

TOOLS = {  # and what the left button does with each
    "wall": "draw walls",
    "reward": "place rewards of the value below",
    "start": "mark where episodes start",
    "mud": "lay mud, which costs the value below to enter (or pays it, if it has a +)",
    "cliff": "draw cliffs",
    "erase": "erase",
}


def paint_for(tool: str, under: Cell, reward_text: str, second_button: bool) -> Cell:
    """Decided once, at the first cell, so that a drag either draws or erases, never both."""
    if second_button:
        return Cell("reward", parse_reward(reward_text))
    if tool == "erase" or (tool == "wall" and under.kind == "reward"):
        return FLOOR
    value = parse_reward(reward_text) if tool in ("reward", "mud") else 0.0
    if tool == "mud" and not reward_text.strip().startswith("+"):
        value = -abs(value) + 0.0
    cell = Cell(tool, value)
    return FLOOR if cell == under else cell


def cells_between(world: World, start: int, end: int) -> list[int]:
    """A quick drag skips cells. Fill them in, with no diagonal gaps for the eye to doubt."""
    row, column = divmod(start, world.columns)
    to_row, to_column = divmod(end, world.columns)
    down, across = to_row - row, to_column - column
    cells = [start]
    gone_down = gone_across = 0
    for _ in range(abs(down) + abs(across)):
        if (gone_across + 0.5) * abs(down) < (gone_down + 0.5) * abs(across):
            gone_across += 1
            column += 1 if across > 0 else -1
        else:
            gone_down += 1
            row += 1 if down > 0 else -1
        cells.append(row * world.columns + column)
    return cells


@dataclass
class Stroke:
    """A drag of the mouse, from the press to the release."""

    cell: Cell
    last: int  # the state that it has reached
    has_begun: bool = False  # to change the map, so that there is something to undo
