"""Means and their uncertainty, gathered one run at a time in constant memory."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

# Student's t for a 95% interval, at 1 to 5 degrees of freedom.
SMALL_SAMPLE_T = (12.706, 4.303, 3.182, 2.776, 2.571)


def t_95(freedom: float) -> float:
    if freedom < 6:
        return SMALL_SAMPLE_T[max(int(freedom), 1) - 1]
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.8 / freedom**3  # good to 0.001


@dataclass
class Tally:
    """Welford's running mean and variance."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # of the distances from the mean

    def add(self, value: float) -> None:
        self.count += 1
        distance = value - self.mean
        self.mean += distance / self.count
        self.squares += distance * (value - self.mean)

    @property
    def deviation(self) -> float:
        return sqrt(self.squares / (self.count - 1)) if self.count > 1 else 0.0

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return self.deviation / sqrt(self.count)

    @property
    def margin(self) -> float | None:
        """Half the width of the mean's 95% interval; one run gives none."""
        return t_95(self.count - 1) * self.error if self.count > 1 else None


def can_tell_apart(one: Tally, other: Tally) -> bool:
    """Welch's t test, at 95%."""
    if min(one.count, other.count) < 2:
        return False
    gap, error = abs(one.mean - other.mean), sqrt(one.error**2 + other.error**2)
    if error == 0:
        return gap > 0
    freedom = 1 / sum((tally.error / error) ** 4 / (tally.count - 1) for tally in (one, other))
    return gap > t_95(freedom) * error


def is_outside(value: float, tally: Tally) -> bool:
    """Would one more run come out this far from the mean less than one time in twenty?"""
    reach = (tally.margin or 0.0) * sqrt(tally.count + 1)
    return tally.count > 1 and abs(value - tally.mean) > reach
