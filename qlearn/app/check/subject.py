"""The learner under test: making one with a chosen table, and reading the table back."""

from __future__ import annotations

import copy
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, NamedTuple

from qlearn.app.loading.faults import LearnerFault, guarded
from qlearn.app.loading.learner_code import LearnerCode
from qlearn.app.loading.table import Table, read_row, write_row
from qlearn.app.text import short
from qlearn.settings import Settings

ACTIONS = (0, 1, 2, 3)  # the checker keeps to the usual four
STATES = 6
END = STATES - 1  # a reward cell, whose row is always zero
TIME_LIMIT = 15.0  # seconds for one file
BLANK = [(0.0,) * 4] * STATES


class Finding(NamedTuple):
    id: str
    severity: str  # error or warning
    message: str
    line: int = 0  # in the file checked, where one is to blame


def error(name: str, message: str) -> Finding:
    return Finding(name, "error", message)


def warning(name: str, message: str) -> Finding:
    return Finding(name, "warning", message)


def from_fault(fault: LearnerFault, method: str) -> Finding:
    if fault.kind == "not-written":
        return not_written(method)
    name = "endless-loop" if fault.kind == "endless-loop" else "crash"
    return error(name, str(fault))


def not_written(method: str, returned_none: bool = False) -> Finding:
    doubt = ", or it lacks a return" * returned_none
    return error("not-written", f"{method} is not written yet{doubt}.")


def listed(values: Any) -> str:
    return f"[{', '.join(short(value, 7) for value in values)}]"


class Subject:
    def __init__(self, code: LearnerCode) -> None:
        self.code = code
        self.made = 0
        self.shares_rows = False
        self.call = ""  # the call being made, for a message if it fails
        self.deadline = monotonic() + TIME_LIMIT

    @contextmanager
    def calling(self) -> Iterator[None]:
        if monotonic() > self.deadline:
            problem = f"this is too slow: checking it took over {TIME_LIMIT:.0f} seconds."
            raise LearnerFault(problem, self.code.path, kind="endless-loop")
        with guarded(self.code.source, lambda error: (None, self.call)):
            yield

    def make(self, settings: Settings, table: Table, **numbers: float) -> Any:
        """A new learner. Every source of chance is seeded, so a verdict never changes."""
        self.made += 1
        self.code.source.seed(self.made)
        rows, rng = list(map(list, table)), random.Random(self.made + 10**6)
        self.call = ""
        own = copy.copy(settings)
        for name, number in numbers.items():
            setattr(own, name, number)
        learner = self.code.construct(rows, own, rng, numbers)
        for name, number in numbers.items():
            setattr(learner, name, number)
        if isinstance(learner.q, Mapping):
            for state in range(STATES):
                with suppress(Exception):
                    if state not in learner.q:
                        learner.choose(state)  # so that it makes a row in its own style
        self.fill(learner, table)
        if learner.q[0] is learner.q[1]:
            self.shares_rows = True
            for state in range(STATES):  # part them, to judge the rest fairly
                learner.q[state] = copy.copy(learner.q[state])
            self.fill(learner, table)
        return learner

    def fill(self, learner: Any, table: Table) -> None:
        for state, row in enumerate(table):
            write_row(learner.q, state, row)

    def read(self, learner: Any) -> list[tuple[float, ...]]:
        return [read_row(learner.q, state, BLANK[0]) for state in range(STATES)]

    def learn(
        self, learner: Any, state: int, action: int, reward: float, next_state: int, done: bool
    ) -> None:
        self.call = (
            f"The call was learn(state={state}, action={action}, reward={reward},"
            f" next_state={next_state}, done={done})."
        )
        learner.learn(state, action, reward, next_state, done)

    def end_episode(self, learner: Any) -> None:
        if hasattr(learner, "end_episode"):
            learner.end_episode()
