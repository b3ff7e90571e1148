"""Has it converged? What has been learned, held against the exact answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from qlearn.app.analysis.answers import Answer, answer_to, model_of
from qlearn.app.analysis.evaluate import Chain, Outlook, Unbounded, outlook
from qlearn.app.loading.table import Table, best_moves, greedy_move
from qlearn.app.text import percent, short, steps_text
from qlearn.world import World

GLOSSES = (
    "A cell is optimal when the move that looks best there truly is.",
    "Greedy return is the reward, added up, of always making the move that looks best.",
)


def is_right(values: Sequence[float], visits: int, optimal: Sequence[int]) -> bool:
    return visits > 0 and all(move in optimal for move in best_moves(values))


def optimal_cells(answer: Answer, q: Table, visits: Sequence[int]) -> int:
    """How many of the judged cells have only optimal best moves."""
    best = answer.solution.best if answer.solution else []
    return sum(is_right(q[state], visits[state], best[state]) for state in answer.judged)


def share_line(right: int, judged: int) -> str:
    if not judged:
        return "Optimal cells: no move is better than another."
    return f"Optimal cells: {right:,} of {judged:,} ({percent(right / judged)})."


def greedy_chain(world: World, q: Table) -> Chain:
    """Where the best learned moves lead from the start."""
    return Chain(model_of(world), [(greedy_move(row),) for row in q], world.starts)


@dataclass
class Progress:
    right: int
    judged: int
    greedy: Outlook
    optimum: Outlook | None
    unbounded: Unbounded | None

    @property
    def share(self) -> float | None:
        return self.right / self.judged if self.judged else None

    score = share  # what its curve shows

    def lines(self) -> list[str]:
        """The share is never shown alone, since a perfect route needs few of the cells."""
        cells = share_line(self.right, self.judged)
        if self.unbounded:
            cells = f"No exact answer. {self.unbounded}"

        greedy, optimum = self.greedy, self.optimum
        route = "Greedy return from the start: "
        looping = f"{percent(greedy.never_arrives)} of episodes loop"
        if greedy.never_arrives == 1:
            looping = "it loops"
        if greedy.mean_return is None:
            route += f"none, since {looping}"
        elif greedy.steps is None:
            route += f"{short(greedy.mean_return)}; {looping}"
        else:
            route += f"{short(greedy.mean_return)} in {steps_text(greedy.steps)}"
        if optimum and optimum.mean_return is not None:
            steps = "" if optimum.steps is None else f" in {steps_text(optimum.steps)}"
            route += f" (optimal: {short(optimum.mean_return)}{steps})"
        return [cells, route + "."]


def measure(world: World, q: Table, visits: Sequence[int], chain: Chain) -> Progress:
    answer = answer_to(world)
    right, greedy = optimal_cells(answer, q, visits), outlook(chain, world.settings.max_steps)
    return Progress(right, len(answer.judged), greedy, answer.optimum, answer.unbounded)
