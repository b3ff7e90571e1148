"""The shapes that make up one cell of the grid."""

from __future__ import annotations

from qlearn.app.pictures import colours
from qlearn.app.pictures.shapes import LETTER_WIDTH, Shape, flat, text
from qlearn.app.pictures.views import Look
from qlearn.app.text import fit, signed
from qlearn.world import DIRECTIONS, Direction

# Arrows that point along the first coordinate, in cell widths from the centre.
WHOLE_ARROW = ((-0.24, 0.03), (0.03, 0.03), (0.03, 0.14), (0.27, 0.0))
CORNER_ARROW = ((-0.03, 0.03), (0.27, 0.03), (0.27, 0.12), (0.46, 0.0))
HALF_ARROW = ((-0.03, 0.03), (0.17, 0.03), (0.17, 0.12), (0.36, 0.0))


def has_room_for_numbers(size: float, font: float) -> bool:
    return size >= 3.6 * font


def cell_shapes(look: Look, x: float, y: float, size: float, font: float) -> list[Shape]:
    """`x`, `y` is the top left corner, and `font` the size of ordinary text."""
    kind, value = look.cell
    corners = (x, y, x + size, y + size)
    centre_x, centre_y = x + size / 2, y + size / 2
    small = min(font * 1.15, max(size * 0.2, font * 0.7))

    if kind == "wall":
        return [Shape("rectangle", corners, look.fill, look.fill)]
    shapes = _wedges(look, x, y, size, font)
    shapes.append(Shape("rectangle", corners, look.fill, colours.RULE))
    if kind == "reward":
        return [*shapes, _filling(signed(value, 5), centre_x, centre_y, size, font)]
    if kind == "cliff":
        teeth = [(x + size * n / 6, y + size * (0.24 if n % 2 else 0.08)) for n in range(7)]
        shapes.append(Shape("line", flat(teeth), "#d8c3a5", width=max(1, size / 28)))
        label = signed(look.number or 0.0, 5)
        return [*shapes, _filling(label, centre_x, y + size * 0.6, size * 0.9, font * 0.7)]

    if kind != "floor" or look.jump is not None:
        shapes += _frame_and_label(look, x, y, size, small)
    for gust in range(min(look.wind, 4)):
        top = y + size * (0.08 + 0.09 * gust)
        chevron = ((0.77, 0.08), (0.85, 0.0), (0.93, 0.08))
        points = flat((x + size * across, top + size * down) for across, down in chevron)
        shapes.append(Shape("line", points, colours.WIND, width=max(1, size / 30)))

    scale = size if look.number is None else size * 0.75
    arrow_y = centre_y if look.number is None else y + size * 0.44
    colour = colours.WRONG if look.wrong else colours.ARROW
    shapes += _arrows(look.arrows, centre_x, arrow_y, scale, colour)
    if look.wrong:
        shapes.append(text(x + size * 0.82, y + size * 0.18, "×", size * 0.4, colours.WRONG))
    if look.too_far:
        shapes.append(text(centre_x, arrow_y, "?", scale * 0.5, colours.FADED))
    if look.number is not None:
        shapes.append(text(centre_x, y + size * 0.83, fit(look.number, 7), small))
    return shapes


def _filling(words: str, x: float, y: float, size: float, font: float) -> Shape:
    """White text, as large as fits."""
    height = min(size * 0.5, size * 0.9 / (len(words) * (LETTER_WIDTH + 0.12)), font * 2.2)
    return text(x, y, words, max(height, 4), colours.PAPER, bold=True)


def _frame_and_label(look: Look, x: float, y: float, size: float, small: float) -> list[Shape]:
    if look.jump is not None:
        colour, label = colours.JUMP, signed(look.jump, 5)
    elif look.cell.kind == "mud":
        colour, label = (
            colours.MUD,
            "mud " * (size > 6 * small and not look.wedges) + signed(look.cell.value, 5),
        )
    else:
        colour, label = colours.ROBOT, "S"
    width = max(2, round(min(size / 24, small / 4)))
    inset = width / 2 + 1
    corners = (x + inset, y + inset, x + size - inset, y + size - inset)
    height = min(small, size * 0.85 / (len(label) * LETTER_WIDTH))
    return [
        Shape("rectangle", corners, "", colour, width),
        text(x + width + 2, y + width + height * 0.65, label, height, colour, "w", bold=True),
    ]


def _arrows(
    moves: tuple[Direction, ...], x: float, y: float, size: float, colour: str
) -> list[Shape]:
    outline = WHOLE_ARROW if len(moves) == 1 else HALF_ARROW
    if (
        len(moves) == 2 and moves[0][0] + moves[1][0]
    ):  # two ties at a right angle start from a corner
        outline = CORNER_ARROW
        y -= 0.16 * size * (moves[0][0] + moves[1][0])
        x -= 0.16 * size * (moves[0][1] + moves[1][1])
    return [Shape("polygon", _arrow(outline, move, x, y, size), colour) for move in moves]


def _arrow(
    outline: tuple[tuple[float, float], ...], move: Direction, x: float, y: float, size: float
) -> tuple[float, ...]:
    down, across = move
    both_sides = [*outline, *((along, -side) for along, side in outline[-2::-1])]
    return flat(
        (x + size * (along * across + side * down), y + size * (along * down + side * across))
        for along, side in both_sides
    )


def _wedges(look: Look, x: float, y: float, size: float, font: float) -> list[Shape]:
    if not look.wedges:
        return []
    corners = [(x, y), (x + size, y), (x + size, y + size), (x, y + size), (x, y)]
    centre = (x + size / 2, y + size / 2)
    shapes = [
        Shape("polygon", flat([corners[move], corners[move + 1], centre]), colour, colours.RULE)
        for move, colour in enumerate(look.wedges)
    ]
    height = min(font * 1.15, max(size / 7.5, font * 0.66))
    for (down, across), number in zip(DIRECTIONS.values(), look.wedge_numbers):
        place = (centre[0] + across * size * 0.28, centre[1] + down * size * 0.35)
        room = max(4, int(size * 0.4 / (height * LETTER_WIDTH)))
        is_best = number == max(look.wedge_numbers) != min(look.wedge_numbers)
        colour = colours.INK if is_best else colours.ARROW
        shapes.append(text(*place, fit(number, room), height, colour, bold=is_best and room > 4))
    return shapes
