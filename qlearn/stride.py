"""Cuts a long run into pieces that take a few milliseconds, whatever a step costs."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

from qlearn.run import Run


class Stride:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.size = 1

    def take(self, run: Run, train: Callable[[int], object], most: float) -> int:
        """Call `train` with a fitting number of steps, and return how many `run` made."""
        began, before = perf_counter(), run.steps
        train(int(min(self.size, most)))
        steps = run.steps - before
        fitting = int(steps * self.seconds / max(perf_counter() - began, 1e-6))
        if fitting < steps or steps == self.size:
            self.size = max(1, min(fitting, 4 * steps))
        return steps
