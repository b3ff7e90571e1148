"""The 3x3 cells around the robot, as a Frame of labels."""

from __future__ import annotations

import tkinter as tk
from collections.abc import Sequence

from qlearn.app.loading.table import Table, best_moves
from qlearn.app.pictures import colours
from qlearn.app.pictures.views import own_colour
from qlearn.app.session.activities import Spot
from qlearn.app.text import fit, signed

PLACES = ((0.5, 0.02, "n"), (0.98, 0.5, "e"), (0.5, 0.98, "s"), (0.02, 0.5, "w"))
Content = tuple[str, str, str, str]  # text, its colour, the background, the font


class Square(tk.Frame):
    """One cell: a label for each move, one in the middle, and one in the corner."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.labels = [tk.Label(self, borderwidth=0, padx=2, pady=0) for _ in range(6)]
        for label, (x, y, anchor) in zip(
            self.labels, (*PLACES, (0.5, 0.5, "center"), (0, 0, "nw"))
        ):
            label.place({"anchor": anchor}, relx=x, rely=y)
        for label in self.labels[4:]:
            label.lower()
        self.contents: list[Content | None] = [None] * 6

    def show(self, contents: list[Content]) -> None:
        for number, (label, content) in enumerate(zip(self.labels, contents)):
            if content != self.contents[number]:
                self.contents[number] = content
                text, colour, background, font = content
                label.configure(text=text, foreground=colour, background=background, font=font)
                if number == 4:
                    self.configure(background=background)
                    label.lift() if text and background != colours.PAPER else label.lower()


class Inset(tk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        # Everything in it is placed, not packed, so no number can change its size.
        super().__init__(parent, background="#b9c0cb", padx=1, pady=1)
        self.squares = [Square(self) for _ in range(9)]
        for number, square in enumerate(self.squares):
            row, column = divmod(number, 3)
            square.place(relx=column / 3, rely=row / 3, relwidth=1 / 3, relheight=1 / 3)
            square.place(width=-(column < 2), height=-(row < 2))

    def show(self, spot: Spot, q: Table) -> None:
        world = spot.world
        robot_row, robot_column = divmod(spot.centre, world.columns)
        for number, square in enumerate(self.squares):
            row, column = robot_row + number // 3 - 1, robot_column + number % 3 - 1
            state = row * world.columns + column
            inside = 0 <= row < world.rows and 0 <= column < world.columns
            if inside and world.can_stand(state):
                square.show(_floor(spot, state, q[state]))
            else:
                square.show(_solid(spot, state if inside else None))


def _solid(spot: Spot, state: int | None) -> list[Content]:
    world, text, colour = spot.world, "", colours.INSET_WALL
    if state is not None and (cell := world.cells[state]).kind != "wall":
        colour = own_colour(world, cell) or colour
        pays = world.settings.cliff_reward if cell.kind == "cliff" else cell.value
        word = "cliff" if cell.kind == "cliff" else "hole" if colour == colours.DEEP else ""
        word = "goal" if colour == colours.GAIN and pays <= 0 else word
        text = f"{word}\n{signed(pays, 7)}".strip()
    empty = ("", colours.PAPER, colour, "small")
    paid = _paid(spot) if state == spot.centre else None
    return [empty] * 4 + [(text, colours.PAPER, colour, "heading"), paid or empty]


def _paid(spot: Spot) -> Content | None:
    if spot.move is None:
        return None
    return signed(spot.move.reward, 4), colours.INK, colours.TERMS["reward"], "small"


def _floor(spot: Spot, state: int, values: Sequence[float]) -> list[Content]:
    world, best = spot.world, best_moves(values)
    contents = []
    for action, value in enumerate(values):
        colour = colours.INK if action in best and len(best) < len(values) else colours.FADED
        background = colours.TERMS.get(spot.q_terms.get((state, action), ""), colours.PAPER)
        contents.append((fit(value, 5), colour, background, "small"))

    cell, note, colour = world.cells[state], "", colours.INK
    if state in world.jumps:
        note, colour = "jump", colours.JUMP
    elif cell.kind == "mud":
        note, colour = signed(cell.value, 3), colours.MUD
    elif world.wind and (wind := world.wind[state % world.columns]):
        note, colour = f"↑{wind}", colours.WIND
    elif cell.kind == "start":
        note, colour = "S", colours.ROBOT
    robot = (
        "●" * (state == spot.centre and spot.has_robot),
        colours.ROBOT,
        colours.PAPER,
        "heading",
    )
    paid = _paid(spot) if state == spot.centre else None
    return [*contents, robot, paid or (note, colour, colours.PAPER, "small")]
