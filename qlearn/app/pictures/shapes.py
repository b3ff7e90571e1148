"""The few shapes that every picture is made of. Lengths are in pixels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from qlearn.app.pictures.colours import INK

LETTER_WIDTH = 0.62  # of the text size, on the wide side for common sans-serif fonts


class Shape(NamedTuple):
    kind: str  # rectangle, oval, polygon, line or text
    points: tuple[float, ...]  # x, y, x, y...; two corners for a rectangle or an oval
    colour: str  # empty for none
    edge: str = ""
    width: float = 1
    dash: tuple[int, ...] = ()
    text: str = ""
    size: int = 0
    anchor: str = "center"  # or w or e: which part of the text is at the point
    bold: bool = False
    upright: bool = False  # text that reads from bottom to top
    faint: bool = False  # see-through, where the medium can do that


class Picture(NamedTuple):
    width: float
    height: float
    title: str
    shapes: Iterable[Shape]


def text(
    x: float,
    y: float,
    words: str,
    size: float,
    colour: str = INK,
    anchor: str = "center",
    bold: bool = False,
) -> Shape:
    return Shape("text", (x, y), colour, text=words, size=int(size), anchor=anchor, bold=bold)


def text_width(words: str, size: float) -> float:
    return len(words) * size * LETTER_WIDTH


def cut_to(words: str, size: float, width: float) -> str:
    room = max(4, int(width / (size * LETTER_WIDTH)))
    return words if len(words) <= room else words[: room - 1] + "…"


def flat(points: Iterable[tuple[float, float]]) -> tuple[float, ...]:
    return tuple(coordinate for point in points for coordinate in point)
