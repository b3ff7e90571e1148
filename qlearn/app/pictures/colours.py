"""The palette. Green and red are kept for reward cells, so no tint can be taken for one."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache, partial
from math import floor, log10

PAPER, INK, FADED, RULE = "#ffffff", "#1f2430", "#667085", "#d9dde3"
WALL, INSET_WALL, ROBOT = "#111111", "#2450b8", "#1463ff"
GAIN, LOSS = "#15803d", "#cc2222"
CLIFF, MUD, WIND, JUMP = "#4a3728", "#8a5a1e", "#06657a", "#b0209c"
ARROW, ROUTE, WRONG = "#4a4f5c", "#1463ff", "#c40000"
AMBER, VIOLET, STEEL = "#ffb000", "#9b82d9", "#6f9cc9"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

ICE, GLINT, DEEP = "#dff1fb", "#7cc0e4", "#12324d"
# A term of the arithmetic has one colour wherever it appears: behind text, and as an edge.
TERMS = {"old": "#ffe45c", "new": "#ffe45c", "ahead": "#aeeaf0", "reward": "#ffd3ea"}
TERM_EDGES = {"old": "#e0b400", "ahead": "#00a3b4", "reward": "#d0448f"}

SHADES = 24


@cache
def rgb(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


@cache
def paler(colour: str, strength: float) -> str:
    return "#" + bytes(round(255 + (part - 255) * strength) for part in rgb(colour)).hex()


def rounded(number: float, up: bool) -> float:
    """A round number beyond this one, so that a scale does not twitch as values creep."""
    if not 1e-300 < number < 1e300:
        return max(1.0, number) if up else 0.0
    unit = 10.0 ** floor(log10(number))
    marks = [n * unit for n in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10)]
    if up:
        return next(mark for mark in marks if mark >= number * (1 - 1e-9))
    return max(mark for mark in marks if mark <= number * (1 + 1e-9))


class Tint:
    """Numbers to colours, over the range that is on screen. 0 is always white.

    Where most values are small beside the largest, the scale goes by square root.
    """

    def __init__(
        self,
        low: float,
        high: float,
        colour: str = AMBER,
        sizes: Sequence[float] = (),
        has_zero: bool = False,
    ) -> None:
        """`sizes` says how far from 0 the values are, leaving out those that are 0."""
        nearest, largest = 0.0 if has_zero else min(sizes, default=0.0), max(-low, high)
        self.power = 2 if sum(sizes) < 0.35 * largest * len(sizes) else 1
        self.low = -rounded(-low, up=True) if low < 0 else 0.0
        self.high = rounded(high, up=True) if high > 0 or low >= 0 else 0.0
        self.inner = 0.0  # where the scale starts
        if not (self.low and self.high) and 0.15 < nearest / (self.high - self.low) < 0.99:
            self.inner = rounded(nearest, up=False)
        # However small, a value that is not 0 shows.
        steps = [shade / SHADES for shade in range(1, SHADES)]
        self.edges = [-self._size(step, -self.low or 1) for step in reversed(steps)] + [0.0, 5e-324]
        self.edges += [self._size(step, self.high or 1) for step in steps]
        palest = 0.25 if self.inner else 0.1  # far from 0 must not look like nearly 0
        strengths = [
            palest + (1 - palest) * (shade / (SHADES - 1)) ** 1.25 for shade in range(SHADES)
        ]
        self.colours = [paler(VIOLET, strength) for strength in reversed(strengths)] + [PAPER]
        self.colours += [paler(colour, strength) for strength in strengths]

    def _size(self, share: float, end: float) -> float:
        start = self.inner if self.inner < end else 0.0
        return start + share**self.power * (end - start)

    def number_at(self, share: float) -> float:
        """The number at some share of the way along the legend."""
        first, last = -1.0 if self.low else 0.0, 1.0 if self.high else 0.0
        at = first + (last - first) * share
        return self._size(at, self.high) if at > 0 or not self.low else -self._size(-at, -self.low)

    def ticks(self, gaps: int, whole: bool) -> dict[float, float]:
        """Numbers for the legend, each with its share of the way along. `whole` is for counts."""
        even = {self.number_at(mark / gaps): mark / gaps for mark in range(gaps + 1)}
        if not whole:
            return even
        start, end = min(even), max(even)
        return {n: ((n - start) / (end - start)) ** (1 / self.power) for n in map(round, even)}

    def colour(self, number: float) -> str:
        return self.colours[bisect(self.edges, number)]

    def colour_all(self, numbers: Iterable[float]) -> list[str]:
        return list(map(self.colours.__getitem__, map(partial(bisect, self.edges), numbers)))
