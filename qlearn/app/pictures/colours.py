"""The palette. Green and red are kept for reward cells, so no tint can be taken for one."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable
from functools import cache, partial
from math import floor, log10

PAPER, INK, FADED, RULE = "#ffffff", "#1f2430", "#667085", "#d9dde3"
WALL, INSET_WALL, ROBOT = "#111111", "#2450b8", "#1463ff"
GAIN, LOSS, NOTHING = "#15803d", "#cc2222", "#5b6b7f"
CLIFF, MUD, WIND, JUMP = "#4a3728", "#8a5a1e", "#0e8fa8", "#b0209c"
ARROW, ROUTE, WRONG = "#4a4f5c", "#1463ff", "#c40000"
AMBER, VIOLET, STEEL = "#ffb000", "#9b82d9", "#6f9cc9"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

SHADES = 24


def reward_colour(value: float) -> str:
    return GAIN if value > 0 else LOSS if value < 0 else NOTHING


@cache
def rgb(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


@cache
def paler(colour: str, strength: float) -> str:
    return "#" + bytes(round(255 + (part - 255) * strength) for part in rgb(colour)).hex()


def round_up(number: float) -> float:
    """The next round number, so that a scale does not twitch as values creep."""
    if not 1e-300 < number < 1e300:
        return max(1.0, number)
    unit = 10.0 ** floor(log10(number))
    return next(n * unit for n in (1, 1.5, 2, 3, 5, 7, 10) if n * unit >= number * (1 - 1e-9))


class Tint:
    """Numbers to colours. The scale is by square root, since values fade fast with distance."""

    def __init__(self, low: float, high: float, colour: str = AMBER) -> None:
        self.low = -round_up(-low) if low < 0 else 0.0
        self.high = round_up(high) if high > 0 or low >= 0 else 0.0
        steps = [(shade / SHADES) ** 2 for shade in range(1, SHADES)]
        # However small, a value that is not 0 shows.
        self.edges = [(self.low or -1) * step for step in reversed(steps)] + [0.0, 5e-324]
        self.edges += [(self.high or 1) * step for step in steps]
        strengths = [0.08 + 0.92 * (shade / (SHADES - 1)) ** 1.8 for shade in range(SHADES)]
        self.colours = [paler(VIOLET, strength) for strength in reversed(strengths)] + [PAPER]
        self.colours += [paler(colour, strength) for strength in strengths]

    def colour(self, number: float) -> str:
        return self.colours[bisect(self.edges, number)]

    def colour_all(self, numbers: Iterable[float]) -> list[str]:
        return list(map(self.colours.__getitem__, map(partial(bisect, self.edges), numbers)))
