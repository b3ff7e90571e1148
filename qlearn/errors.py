"""The two kinds of trouble that are not bugs in qgrid. Each reads as a plain message."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


class InputError(ValueError):
    """A map, setting or flag that cannot be used."""


@dataclass(eq=False)
class LearnerFault(Exception):
    """A learner or planner that could not be loaded, or that went wrong while it ran."""

    problem: str
    file: str = ""
    line: int = 0
    code: str = ""  # the text of that line
    inputs: str = ""  # the call that failed, with its arguments
    stuck: bool = False  # it seems to be in an endless loop
    not_a_number: bool = False  # the problem is a value in the Q table

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    @property
    def headline(self) -> str:
        return f"{self.place}: {self.problem}" if self.place else self.problem

    def __str__(self) -> str:
        lines = [self.headline]
        if self.code:
            lines.append(f"    {self.code}")
        if self.inputs:
            lines.append(self.inputs)
        return "\n".join(lines)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a misspelling of."""
    from difflib import get_close_matches  # slow to import, and seldom needed

    return next(iter(get_close_matches(name[:60].lower(), list(known), 1, 0.7)), None)


def did_you_mean(name: str, known: Iterable[str], otherwise: str = ".") -> str:
    """The end of a sentence about an unknown name."""
    match = nearest(name, known)
    return f"; did you mean {match}?" if match else otherwise
