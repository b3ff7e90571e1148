"""New worlds: a blank one, and a random maze."""

from __future__ import annotations

from random import Random

from qlearn.cells import FLOOR, START, WALL, Cell
from qlearn.world import OFFSETS, World, check_size


def blank(rows: int, columns: int) -> World:
    check_size(rows, columns)
    return World(columns, (FLOOR,) * (rows * columns))


def maze(rows: int, columns: int, seed: int = 0) -> World:
    """A maze with one way from its start, at the top left, to a reward at the bottom right."""
    check_size(rows, columns)
    rng = Random(seed)
    cells = [WALL] * (rows * columns)
    cells[0] = START

    # Tunnel two cells at a time, so that a wall stays between corridors; back up at a dead end.
    trail = [(0, 0)]
    while trail:
        row, column = trail[-1]
        ways = [
            (down, across)
            for down, across in OFFSETS
            if 0 <= row + 2 * down < rows and 0 <= column + 2 * across < columns
            if cells[(row + 2 * down) * columns + column + 2 * across] == WALL
        ]
        if not ways:
            trail.pop()
            continue
        down, across = ways[int(rng.random() * len(ways))]
        for distance in (1, 2):
            cells[(row + distance * down) * columns + column + distance * across] = FLOOR
        trail.append((row + 2 * down, column + 2 * across))

    # With an even side the tunnels stop one cell short of the corner.
    if rows % 2 == 0 and columns % 2 == 0:
        cells[-2] = FLOOR
    cells[-1] = Cell("reward", 10.0)
    return World(columns, tuple(cells), title=f"Maze {rows}x{columns}, seed {seed}")
