"""The textbook methods, one iteration at a time, to be watched or stopped part way."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from qlearn.jobs import Job, pieces
from qlearn.planning.evaluate import Unbounded, evaluating
from qlearn.planning.improve import improving, resting_places, way_out
from qlearn.planning.model import AT_RANDOM, Model
from qlearn.plugins.planner_code import PlannerCode

SETTLED = 1e-12  # a sweep that changes no value by more than this share of it is the last


class Method(Protocol):
    name: str
    unit: str  # what one iteration is called
    about: str

    def iterate(self, model: Model, values: list[float], number: int) -> Job[list[float]]: ...


class ValueIteration:
    """Every new value comes from the old values: a batch sweep."""

    name, unit = "Value iteration", "sweep"
    about = "Each sweep gives every cell the value of its best move, judged by the old values."

    def combine(self, q: tuple[float, ...]) -> float:
        return max(q)

    def iterate(self, model: Model, values: list[float], number: int) -> Job[list[float]]:
        new = model.blank_values()
        for piece in pieces(model.world.states):
            for state in piece:
                new[state] = self.combine(model.q_values(state, values))
            yield
        return new


class RandomPolicy(ValueIteration):
    name = "Random policy"
    about = "Each sweep gives every cell the mean value of its four moves."

    def combine(self, q: tuple[float, ...]) -> float:
        return (q[0] + q[1] + q[2] + q[3]) / 4


class PolicyIteration:
    name, unit = "Policy iteration", "round"
    about = "Each round finds a policy's values: first the random one's, then the greedy one's."

    def iterate(self, model: Model, values: list[float], number: int) -> Job[list[float]]:
        resting = yield from resting_places(model)
        if number == 1:
            try:
                return (yield from evaluating(model, [AT_RANDOM] * len(values)))
            except Unbounded:  # the optimum may be bounded all the same
                return (yield from evaluating(model, (yield from way_out(model, resting))))
        policy, better = yield from improving(model, values, resting)
        return (yield from evaluating(model, policy)) if better else values


class StudentPlanner:
    unit = "sweep"
    about = "Each sweep is one call of the sweep function in this file."

    def __init__(self, code: PlannerCode) -> None:
        self.code = code
        self.name = code.path.name

    def iterate(self, model: Model, values: list[float], number: int) -> Job[list[float]]:
        yield
        return [*self.code.sweep(model.world, values[:-1], number), 0.0]


@dataclass
class Iteration:
    """A method at work on a world, starting from zeros."""

    model: Model
    method: Method
    values: list[float] = field(init=False)
    count: int = 0
    largest_change: float = 0.0
    settled: bool = False

    def __post_init__(self) -> None:
        self.values = self.model.blank_values()

    def advancing(self) -> Job[None]:
        new = yield from self.method.iterate(self.model, self.values, self.count + 1)
        self.model.fill_any_start(new)
        largest, settled = 0.0, True
        for piece in pieces(zip(self.values, new), 4000):
            for before, after in piece:
                if before != after:
                    change = abs(after - before)
                    largest = max(largest, change)
                    settled = settled and change <= SETTLED * abs(after)
            yield
        # The random policy may be worth 0 everywhere, and still be improved on.
        self.settled = settled and (self.count > 0 or self.method.unit == "sweep")
        self.values, self.largest_change = new, largest
        self.count += 1
