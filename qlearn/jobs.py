"""Long work that can be paused.

A job is a generator that yields every millisecond or so and returns its result. A command
simply finishes it; the window gives it a little time between frames, and so never freezes.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from time import perf_counter
from typing import Generic, TypeVar

T = TypeVar("T")
Job = Generator[None, None, T]


def finish(job: Job[T]) -> T:
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: T = end.value
            return result


def collect_garbage_seldom() -> None:
    """A large world is a million small objects, and looking through them all stalls a frame."""
    gc.set_threshold(100_000, 50, 100)


class Background(Generic[T]):
    """A job, worked on a little at a time."""

    def __init__(self, job: Job[T]) -> None:
        self.job = job
        self.result: T | None = None
        self.done = False
        self.seconds = 0.0  # spent on it so far

    def work_until(self, deadline: float) -> bool:
        """Is it done?"""
        began = perf_counter()
        try:
            while not self.done:
                next(self.job)
                if perf_counter() >= deadline:
                    break
        except StopIteration as end:
            self.result, self.done = end.value, True
        self.seconds += perf_counter() - began
        return self.done


def pieces(things: Iterable[T], size: int = 400) -> Iterator[list[T]]:
    """Split work up, so that a job can yield after each piece."""
    remaining = iter(things)
    while piece := list(islice(remaining, size)):
        yield piece


def spread(seeds: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> Job[list[int]]:
    """All that can be reached from `seeds`, nearest first."""
    found = list(dict.fromkeys(seeds))
    seen = set(found)
    for number, state in enumerate(found):  # the list grows as we go
        for neighbour in neighbours(state):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
        if number % 1000 == 0:
            yield
    return found
