"""How near a learner with `predicts = True` is to the values of the random policy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

from qlearn.app.analysis.answers import answer_to
from qlearn.app.analysis.evaluate import Unbounded, mean_at_start
from qlearn.app.loading.table import Table
from qlearn.app.text import short
from qlearn.world import World

ERROR_GLOSS = "Error is the root mean square of V minus its true value for the random policy."


def value_error(world: World, q: Table, true: Sequence[float]) -> float:
    """The root mean square, over the cells where the robot can stand."""
    gaps = [max(q[state]) - true[state] for state in world.states]
    return hypot(*gaps) / sqrt(len(gaps))


@dataclass
class Prediction:
    """What stands in place of `Progress`, since no move is meant to be best."""

    score: float | None = None  # the error
    at_start: float = 0.0
    true_at_start: float = 0.0
    unbounded: Unbounded | None = None

    @classmethod
    def of(cls, world: World, q: Table) -> Prediction:
        answer = answer_to(world, predicts=True)
        if not answer.solution:
            return cls(unbounded=answer.unbounded)
        learned, true = list(map(max, q)), answer.solution.values
        error = value_error(world, q, true)
        return cls(error, mean_at_start(world, learned), mean_at_start(world, true))

    def lines(self) -> list[str]:
        if self.score is None:
            return [f"No exact answer. {self.unbounded}"]
        return [
            f"Error: {short(self.score, 3)}.",
            f"V at the start: {short(self.at_start)} (true: {short(self.true_at_start)}).",
        ]
