"""The facts about a run on which the diagnoses rest."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from qlearn.jobs import Job, pieces, spread
from qlearn.planning.evaluate import mean_at_start, start_value
from qlearn.run import Run
from qlearn.text import short
from qlearn.tutor.progress import Progress
from qlearn.world import ACTIONS

MANY_STEPS = 10_000
STEPS_A_CELL = 200  # before a run is old enough to be called stuck


@dataclass
class Evidence:
    run: Run
    progress: Progress
    payments: set[float]  # all that reachable moves pay
    walled_in: bool  # from where the robot now is, no move ever pays or ends the episode
    largest_q: float  # by size, with its sign
    learned: float  # what the greedy policy is worth from the start, discounted
    best: float | None  # and the optimal one

    @property
    def age(self) -> int:
        """Steps since the map or a setting last changed."""
        marks = self.run.curve.marks
        return self.progress.steps - max(self.run.changed_at, marks[-1][0] if marks else 0)

    @property
    def old_age(self) -> int:
        return max(MANY_STEPS, STEPS_A_CELL * len(self.progress.answer.model.reachable))

    @property
    def is_old(self) -> bool:
        return self.age >= self.old_age

    @property
    def loss(self) -> float:
        """The share of the best value that the greedy policy gives away."""
        if self.best is None or self.learned >= self.best:
            return 0.0
        return (self.best - self.learned) / abs(self.best) if self.best else inf

    def wrong_turns(self) -> list[int]:
        """Cells on the greedy routes whose move is not optimal, nearest the start first."""
        solution, policy = self.progress.answer.solution, self.progress.policy
        return [
            state
            for state in self.progress.chain.onward
            if solution and state >= 0 and policy[state] not in (solution.best[state] or ACTIONS)
        ]

    def shortfall(self) -> str:
        learned = "never ends" if self.learned == -inf else f"is worth {short(self.learned)}"
        return f"{learned}, where the best is worth {short(self.best or 0.0)}"


def gathering(run: Run, progress: Progress) -> Job[Evidence]:
    model, solution = progress.answer.model, progress.answer.solution
    payments: set[float] = set()
    largest = 0.0
    for piece in pieces(model.reachable, 2000):
        payments.update(*{model.rewards[state] for state in piece})
        rows = [progress.q[state] for state in piece]
        largest = max(largest, max(map(max, rows)), min(map(min, rows)), key=abs)
        yield
    near = yield from spread([progress.robot], model.landings.__getitem__)
    walled_in = not model.world.settings.max_steps and not any(
        any(model.rewards[state]) or not model.landings[state] for state in near
    )
    learned = yield from start_value(model, progress.chain, model.world.settings.gamma)
    best = mean_at_start(model.world, solution.values) if solution else None
    return Evidence(
        run, progress, payments, walled_in, largest, -inf if learned is None else learned, best
    )
