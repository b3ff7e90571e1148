"""What a command hands back, and the ways it speaks while it works."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from qlearn.errors import InputError
from qlearn.text import time_left

LEARNER_FAULT, BAD_INPUT, INTERRUPTED = 1, 2, 130


@dataclass
class Result:
    lines: list[str] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # for --json
    problem: str = ""
    status: int = 0

    def fail(self, problem: str, status: int) -> None:
        self.problem = f"{self.problem}\n{problem}".strip()
        self.status = self.status or status

    def write(self, path: str | None, save: Callable[[str], None]) -> None:
        """Write a file if one was asked for. If that fails, the results are still shown."""
        try:
            if path:
                save(path)
        except InputError as problem:
            self.fail(str(problem), BAD_INPUT)


def tell(message: str, end: str = "\n") -> None:
    if sys.stderr:  # there is none after a double click on Windows
        print(message, end=end, file=sys.stderr, flush=True)


@contextmanager
def stop_on_ctrl_c(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C only sets `stop`, so that finished work can be kept. A second one quits."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class ProgressLine:
    """Rewrites one line in a terminal; in a log, it adds a line now and then."""

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.began = self.shown_at = monotonic()
        self.in_terminal = bool(sys.stderr and sys.stderr.isatty())
        self.width = 0

    def show(self, done: int, total: int) -> None:
        if done and monotonic() - self.shown_at > (0.25 if self.in_terminal else 2.0):
            self.shown_at = monotonic()
            left = time_left(done, total, self.shown_at - self.began)
            line = f"{done:,} of {total:,} {self.noun}, {left}".ljust(self.width)
            self.width = len(line) if self.in_terminal else 0
            tell(line, end="\r" if self.in_terminal else "\n")

    def clear(self) -> None:
        if self.width:
            tell(" " * self.width, end="\r")
