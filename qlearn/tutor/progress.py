"""Has it converged? What has been learned, held against the exact answer."""

from __future__ import annotations

from dataclasses import dataclass

from qlearn.jobs import Job, finish, pieces
from qlearn.planning.evaluate import Chain, Outlook, Unbounded, chaining, foreseeing
from qlearn.planning.improve import Moves
from qlearn.planning.model import Model, modelling
from qlearn.run import Run
from qlearn.solver import Solution, solving
from qlearn.table import Table, best_moves, greedy_move
from qlearn.text import percent, short, steps_text
from qlearn.world import World

CELLS_KEPT = 15_000


@dataclass
class Answer:
    """The exact answer for a world, or the reason why it has none."""

    model: Model
    solution: Solution | None = None
    optimum: Outlook | None = None
    unbounded: Unbounded | None = None


def question(world: World) -> tuple[object, ...]:
    """All that the answer depends on: worlds that agree on this share one answer."""
    settings = world.settings
    rewards = (settings.step_reward, settings.bump_reward, settings.cliff_reward)
    rules = (settings.gamma, settings.slip, settings.max_steps, *rewards)
    return (world.columns, world.cells, world.wind, world.jumps, rules)


def answering(world: World) -> Job[Answer]:
    model = yield from modelling(world)
    try:
        solution = yield from solving(model)
    except Unbounded as reason:
        return Answer(model, unbounded=reason.with_traceback(None))
    return Answer(model, solution, (yield from solution.foreseeing(world.settings.max_steps)))


class Answers:
    """Keeps the last few answers, since most changes of a setting leave the answer the same."""

    def __init__(self) -> None:
        self.kept: list[Answer] = []

    def known(self, world: World) -> Answer | None:
        asked = question(world)
        return next((kept for kept in self.kept if question(kept.model.world) == asked), None)

    def finding(self, world: World) -> Job[Answer]:
        answer = self.known(world)
        if answer is None:
            room = min(32, CELLS_KEPT // len(world.cells))
            del self.kept[: max(0, len(self.kept) - room)]
            answer = yield from answering(world)
            self.kept.append(answer)
        return answer

    def to(self, world: World) -> Answer:
        return finish(self.finding(world))


def copying_q(run: Run) -> Job[list[tuple[float, ...]]]:
    q: list[tuple[float, ...]] = []
    size = len(run.now.cells)
    for start in range(0, size, 4000):
        q += run.rows(range(start, min(start + 4000, size)))
        yield
    return q


def is_right(values: tuple[float, ...], visits: int, optimal: Moves) -> bool:
    return visits > 0 and all(move in optimal for move in best_moves(values))


def scoring(answer: Answer, q: Table, visits: list[int]) -> Job[tuple[int, int]]:
    """How many cells have only optimal best moves, of those where a move can be wrong."""
    right = judged = 0
    if answer.solution:
        for piece in pieces(answer.model.reachable, 1000):
            for state in piece:
                if 0 < len(optimal := answer.solution.best[state]) < 4:
                    judged += 1
                    right += is_right(tuple(q[state]), visits[state], optimal)
            yield
    return right, judged


def train_and_score(run: Run, answer: Answer, most: int, episodes: int | None = None) -> None:
    """Make up to `most` steps, stopping to note the optimal share each time the run is 5% older."""
    shares, world = run.curve.shares, run.now
    due = int(shares[-1][0] * 1.05) + 10 if shares else 0
    run.train(max(1, min(most, due - run.steps)), episodes)
    if run.steps >= due and run.now is world:
        right, judged = finish(scoring(answer, run.q, run.visits))
        run.curve.add_share(run.steps, right / judged if judged else 1.0)


def greedy_chain(model: Model, q: Table) -> Job[tuple[list[int], Chain]]:
    policy: list[int] = []
    for piece in pieces(q, 4000):
        policy += map(greedy_move, piece)
        yield
    return policy, (yield from chaining(model, policy, model.world.starts))


@dataclass
class Progress:
    answer: Answer
    steps: int
    robot: int
    q: Table
    visits: list[int]
    right: int
    judged: int
    policy: list[int]  # the greedy one
    chain: Chain  # where it leads from the start
    greedy: Outlook

    @property
    def share(self) -> float | None:
        return self.right / self.judged if self.judged else None

    def lines(self) -> list[str]:
        """The share is never shown alone, since a perfect route needs few of the cells."""
        if self.answer.unbounded:
            cells = f"No exact answer. {self.answer.unbounded}"
        elif self.share is None:
            cells = "Optimal cells: no move is better than another."
        else:
            cells = f"Optimal cells: {self.right:,} of {self.judged:,} ({percent(self.share)})."

        greedy, optimum = self.greedy, self.answer.optimum
        route = "Greedy return from the start: "
        looping = (
            "it loops"
            if greedy.never_arrives == 1
            else f"{percent(greedy.never_arrives)} of episodes loop"
        )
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


def measuring(run: Run, answer: Answer) -> Job[Progress]:
    steps, robot, visits = run.steps, run.state, run.visits.copy()
    q = yield from copying_q(run)
    right, judged = yield from scoring(answer, q, visits)
    policy, chain = yield from greedy_chain(answer.model, q)
    greedy = yield from foreseeing(answer.model, chain, run.now.settings.max_steps)
    return Progress(answer, steps, robot, q, visits, right, judged, policy, chain, greedy)
