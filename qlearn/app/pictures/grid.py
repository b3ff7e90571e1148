"""The whole grid: where its cells go, and all that is drawn around and over them."""

from __future__ import annotations

from collections.abc import Iterator
from math import atan2, cos, sin
from typing import NamedTuple

from qlearn.app.pictures import colours
from qlearn.app.pictures.cell import cell_shapes, has_room_for_numbers
from qlearn.app.pictures.shapes import Picture, Shape, cut_to, flat, text, text_width
from qlearn.app.pictures.views import VIEWS, Look, Scene, Shading
from qlearn.app.text import short
from qlearn.world import CLIFF, DIRECTIONS, FLOOR, START, Cell, World

MOST_JUMPS_DRAWN = 40


class Layout(NamedTuple):
    rows: int
    columns: int
    left: int
    top: int
    size: int  # of a cell
    font: int
    width: int  # of the whole picture

    def corner(self, state: int) -> tuple[int, int]:
        row, column = divmod(state, self.columns)
        return self.left + column * self.size, self.top + row * self.size

    def centre(self, state: int) -> tuple[float, float]:
        x, y = self.corner(state)
        return x + self.size / 2, y + self.size / 2

    def state_at(self, x: int, y: int) -> int | None:
        row, column = (y - self.top) // self.size, (x - self.left) // self.size
        inside = 0 <= row < self.rows and 0 <= column < self.columns
        return row * self.columns + column if inside else None

    @property
    def right(self) -> int:
        return self.left + self.columns * self.size

    @property
    def bottom(self) -> int:
        return self.top + self.rows * self.size


def fit_layout(world: World, width: int, height: int, font: int) -> Layout:
    """The largest grid that fits, leaving room for the numbering and the legend."""
    left, top, below = (
        round(font * (2.4 if world.rows > 100 else 1.9)),
        round(font * 1.4),
        2.9 * font,
    )
    room_across, room_down = width - left - font // 2, height - top - round(below)
    size = max(1, min(room_across // world.columns, room_down // world.rows, 11 * font))
    left += max(0, room_across - size * world.columns) // 2
    top += max(0, room_down - size * world.rows) // 2
    return Layout(world.rows, world.columns, left, top, size, font, width)


def frame_shapes(layout: Layout, world: World) -> list[Shape]:
    """The border, the row and column numbers, and the jumps."""
    corners = (layout.left, layout.top, layout.right, layout.bottom)
    shapes = [Shape("rectangle", corners, "", colours.FADED)]
    font = layout.font * 0.8
    every = next(n for n in (1, 2, 5, 10, 20, 50, 500) if n * layout.size >= font * 2 or n == 500)
    for column in range(0, layout.columns, every):
        x, _ = layout.centre(column)
        shapes.append(text(x, layout.top - font * 0.8, str(column), font, colours.FADED))
    for row in range(0, layout.rows, every):
        _, y = layout.centre(row * layout.columns)
        shapes.append(text(layout.left - font * 0.4, y, str(row), font, colours.FADED, "e"))

    for source, jump in list(world.jumps.items())[:MOST_JUMPS_DRAWN]:
        # Off centre, so as not to hide the arrows and numbers on the way.
        (x, y), (to_x, to_y) = layout.centre(source), layout.centre(jump.target)
        shift = layout.size * 0.33
        path = [(x + shift, y + shift / 2), (to_x + shift, to_y + shift / 2)]
        shapes += _pointer(path, colours.JUMP, max(1.5, layout.size / 40), (6, 4))
    return shapes


def _pointer(
    path: list[tuple[float, float]], colour: str, width: float, dash: tuple[int, ...] = ()
) -> list[Shape]:
    (from_x, from_y), (x, y) = path[-2:]
    angle, length = atan2(y - from_y, x - from_x), 3 * width + 4
    barbs = [(x - length * cos(angle + n), y - length * sin(angle + n)) for n in (-0.45, 0.45)]
    return [
        Shape("line", flat(path), colour, width=width, dash=dash),
        Shape("polygon", flat([(x, y), *barbs]), colour, colour),
    ]


def route_shapes(layout: Layout, route: list[int]) -> list[Shape]:
    cells = [state for state, before in zip(route, [None, *route]) if state != before]
    if len(cells) < 2:
        return []
    path = [layout.centre(state) for state in cells]
    (from_x, from_y), (x, y) = path[-2:]
    share = 0.35 * layout.size / max(abs(x - from_x), abs(y - from_y))
    path[-1] = (x + (from_x - x) * share, y + (from_y - y) * share)  # leave the reward readable
    return _pointer(path, colours.ROUTE, max(1.0, min(layout.size / 10, layout.font / 3)))


def robot_shapes(layout: Layout, state: int | None) -> list[Shape]:
    if state is None:
        return []
    x, y = layout.centre(state)
    numbered = has_room_for_numbers(layout.size, layout.font)
    radius = max(0.36 * layout.size, 0.35 * layout.font)
    if numbered:  # it must not hide the numbers
        radius = max(0.09 * layout.size, 0.7 * layout.font)
    corners = (x - radius, y - radius, x + radius, y + radius)
    return [Shape("oval", corners, colours.ROBOT, colours.PAPER, max(1, radius / 8))]


def legend_shapes(layout: Layout, shaded: Shading) -> list[Shape]:
    """One row under the grid: the colour scale, then a key to whatever is unusual."""
    font, view, tint = layout.font * 0.9, VIEWS[shaded.view], shaded.tint
    keys = _keys(shaded)
    name = "Value" if shaded.scene.planned and shaded.view == "values" else view.legend
    if view.needs_answer and not shaded.scene.solution:
        name = ""
    bar, key_size = 8 * font, round(1.5 * font)
    needed = text_width(name, font) + bar + 3 * font if name else 0
    needed += sum(key_size + text_width(label, font) + 1.2 * font for _, label in keys)
    x, y = max(2.0, min(layout.left, layout.width - needed)), layout.bottom + 1.15 * font

    shapes = []
    if name:
        shapes.append(text(x, y, name, font, anchor="w"))
        x += text_width(name, font) + 0.6 * font
        low, high = -1.0 if tint.low else 0.0, 1.0 if tint.high else 0.0

        def number_at(share: float) -> float:
            root = low + (high - low) * share
            return root * root * (tint.high if root > 0 else tint.low)

        for part in range(24):
            corners = (x + bar * part / 24, y - font / 2, x + bar * (part + 1) / 24, y + font / 2)
            shapes.append(Shape("rectangle", corners, tint.colour(number_at((part + 0.5) / 24))))
        shapes.append(
            Shape("rectangle", (x, y - font / 2, x + bar, y + font / 2), "", colours.RULE)
        )
        for share in (0.0, 0.5, 1.0):
            label = short(number_at(share), 2 if share == 0.5 else 3)
            shapes.append(text(x + bar * share, y + 1.15 * font, label, font * 0.9, colours.FADED))
        x += bar + 2 * font
    for look, label in keys:
        key = cell_shapes(look, x, y - font * 0.6, key_size, font)
        shapes += [shape for shape in key if len(shape.text) < 2]  # numbers would not fit
        shapes.append(text(x + key_size + 0.3 * font, y + 0.15 * font, label, font, anchor="w"))
        x += key_size + text_width(label, font) + 1.2 * font
    return shapes


def _keys(shaded: Shading) -> list[tuple[Look, str]]:
    world, solution = shaded.scene.world, shaded.scene.solution
    cells = set(world.cells)
    floor = Look(FLOOR, colours.PAPER)
    too_far = shaded.view == "exact" and solution and solution.too_far
    candidates = [
        (
            shaded.view == "error" and solution,
            floor._replace(arrows=(DIRECTIONS["E"],), wrong=True),
            "wrong move",
        ),
        (too_far, floor._replace(too_far=True), "too far for this gamma"),
        (START in cells, floor._replace(cell=START), "start"),
        (any(cell.kind == "mud" for cell in cells), floor._replace(cell=Cell("mud", 1)), "mud"),
        (CLIFF in cells, Look(CLIFF, colours.CLIFF, number=1), "cliff"),
        (world.wind, floor._replace(wind=2), "wind: cells pushed north"),
        (world.jumps, floor._replace(jump=1), "jump"),
    ]
    return [(look, label) for present, look, label in candidates if present]


def grid_picture(scene: Scene, view: str, route_from: int | None = None) -> Picture:
    """The same picture as in the window, with a title, at a size that suits a report."""
    world, font = scene.world, 13
    shaded = Shading.whole(scene, view)
    size = max(16, min(96, 1100 // max(world.rows, world.columns)))
    width = max(560, world.columns * size + 5 * font)
    left = (width - world.columns * size) // 2
    layout = Layout(world.rows, world.columns, left, 5 * font, size, font, width)
    title = ": ".join(filter(None, [world.title, VIEWS[view].title]))

    def shapes() -> Iterator[Shape]:
        yield text(width / 2, 1.8 * font, cut_to(title, 1.3 * font, width), 1.2 * font, bold=True)
        for state in range(len(world.cells)):
            look = shaded.look(state, has_room_for_numbers(size, font))
            yield from cell_shapes(look, *layout.corner(state), size, font)
        yield from frame_shapes(layout, world)
        if route_from is not None:
            yield from route_shapes(layout, shaded.route(route_from))
        yield from robot_shapes(layout, scene.robot)
        yield from legend_shapes(layout, shaded)

    return Picture(width, layout.bottom + 3.5 * font, title, shapes())
