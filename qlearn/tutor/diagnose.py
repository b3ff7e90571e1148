"""Why isn't it learning? Each diagnosis is one sentence: the evidence, and what to try."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import fsum, inf
from typing import NamedTuple

from qlearn.chances import move_chances
from qlearn.jobs import Job, pieces, spread
from qlearn.planning.evaluate import mean_at_start, start_value
from qlearn.run import Run
from qlearn.table import best_moves, move_letter
from qlearn.text import count, percent, short
from qlearn.tutor.progress import Progress
from qlearn.world import ACTION_NAMES, ACTIONS

MANY_STEPS = 10_000
STEPS_A_CELL = 200  # before a run is old enough to be called stuck
SAMPLE = 500  # cells looked at, where an average will do


class Diagnosis(NamedTuple):
    id: str
    message: str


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
    def is_old(self) -> bool:
        return self.age >= max(MANY_STEPS, STEPS_A_CELL * len(self.progress.answer.model.reachable))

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


def diagnosing(run: Run, progress: Progress) -> Job[list[Diagnosis]]:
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
    evidence = Evidence(
        run, progress, payments, walled_in, largest, -inf if learned is None else learned, best
    )

    found = []
    for name, test in TESTS.items():
        if message := test(evidence):
            found.append(Diagnosis(name, message))
            if name in EXPLAINS_THE_REST:
                break
        yield
    return found


def diverging(evidence: Evidence) -> str | None:
    settings, answer = evidence.run.live, evidence.progress.answer
    pay = max(abs(settings.initial_q), *map(abs, evidence.payments), 1e-9)
    size, shown = abs(evidence.largest_q), short(evidence.largest_q)
    if answer.unbounded and size > 50 * pay:
        return (
            f"Q has reached {shown} and will never settle, since with gamma 1 the rewards around"
            f" {answer.model.world.place(answer.unbounded.state)} never stop: lower gamma."
        )
    if settings.gamma < 1:
        possible = pay / (1 - settings.gamma)
    else:  # a young on-policy learner can rightly fear one cost for every step it has made
        possible = pay * (evidence.progress.steps if evidence.largest_q < 0 else 1)
        possible += max(answer.solution.values) if answer.solution else inf
    # The margin leaves room for an exploration bonus, such as Dyna-Q+ adds.
    if size > (1000 if evidence.run.code.tunable else 10) * possible:
        return (
            f"Q has reached {shown}, far beyond what these rewards can add up to:"
            " the update is probably wrong, so check the learner."
        )
    return None


def no_reward(evidence: Evidence) -> str | None:
    if any(evidence.payments):
        if not evidence.walled_in:
            return None
        place = evidence.run.now.place(evidence.progress.robot)
        return f"The robot is walled in at {place}, where no move pays anything: open a way out."
    return "No move that the robot can reach pays anything: add a reward, or open a way to one."


def no_urgency(evidence: Evidence) -> str | None:
    settings, answer = evidence.run.live, evidence.progress.answer
    if settings.gamma < 1 or settings.step_reward or not answer.solution:
        return None
    cells = answer.model.reachable
    tied = sum(len(answer.solution.best[state]) > 2 for state in cells)
    if tied * 2 < len(cells):
        return None
    return (
        f"With gamma 1 and no step cost a detour is free, so moves tie in {tied:,} of"
        f" {len(cells):,} cells: lower gamma, or set step_reward below 0."
    )


def not_found_yet(evidence: Evidence) -> str | None:
    model, visits = evidence.progress.answer.model, evidence.progress.visits
    since = evidence.progress.steps - evidence.run.changed_at
    if max(evidence.payments) <= 0 or since < MANY_STEPS:
        return None
    for state in model.reachable:
        if visits[state]:
            for pay, landing in zip(model.rewards[state], model.landings[state]):
                if pay > 0 and visits[landing]:
                    return None
    return (
        f"After {since:,} steps the robot has not met a positive reward, though one is in reach:"
        " run longer, move the reward nearer, or raise initial_q so that it seeks out new cells."
    )


def stale(evidence: Evidence) -> str | None:
    run, progress = evidence.run, evidence.progress
    since = progress.steps - run.changed_at
    if not run.old_moves or since < max(2000, 50 * len(progress.answer.model.reachable)):
        return None
    turns = evidence.wrong_turns()
    kept = [
        state for state in turns if "-" != run.old_moves[state] == move_letter(progress.q[state])
    ]
    if evidence.loss < 0.05 or not kept or len(kept) * 2 < len(turns):
        return None
    return (
        f"The map changed {since:,} steps ago and the robot keeps its old route, which"
        f" {evidence.shortfall()}: explore more, or start afresh."
    )


def noisy(evidence: Evidence) -> str | None:
    settings = evidence.run.live
    if not settings.slip or settings.learning_rate < 0.5 or not evidence.is_old:
        return None
    if settings.learning_rate_decay < 1 or not evidence.largest_q:
        return None
    return (
        f"With slip {short(settings.slip, 2)} and learning rate {short(settings.learning_rate, 2)},"
        " each slip overwrites what was learned and Q never settles: try learning_rate 0.1."
    )


def nearly_random(evidence: Evidence) -> str | None:
    run, progress = evidence.run, evidence.progress
    if not evidence.is_old or evidence.loss > 0.05 or (progress.share or 0) < 0.5:
        return None
    cells = progress.answer.model.reachable
    rows = [progress.q[state] for state in cells[:: len(cells) // SAMPLE + 1]]
    rows = [row for row in rows if len(best_moves(row)) < 4]
    if not rows:
        return None
    chosen = fsum(move_chances(row, run.live)[m] for row in rows for m in best_moves(row))
    by_luck = sum(len(best_moves(row)) for row in rows) / 4
    is_epsilon = run.live.explore == "epsilon"
    if (chosen - by_luck) / (len(rows) - by_luck) > (0.101 if is_epsilon else 0.04):
        return None
    # A student's own choice may not follow the settings, so see that it does wander.
    lengths = run.curve.lengths[-100:]
    if (
        lengths
        and progress.greedy.steps
        and sum(lengths) < 1.5 * len(lengths) * progress.greedy.steps
    ):
        return None
    cure = "lower epsilon" if is_epsilon else "raise boltzmann_alpha or the rewards"
    return (
        f"The arrows are right but the robot wanders, taking a best move {chosen / len(rows):.0%}"
        f" of the time when luck alone gives {by_luck / len(rows):.0%}: {cure}."
    )


def locked_in(evidence: Evidence) -> str | None:
    run, progress = evidence.run, evidence.progress
    solution = progress.answer.solution
    if not solution or not evidence.is_old or evidence.loss < 0.001:
        return None

    def chance_of_better(state: int) -> float:
        chances = move_chances(progress.q[state], run.live)
        return fsum(chances[move] for move in solution.best[state])

    turns = [state for state in evidence.wrong_turns() if progress.visits[state]][:SAMPLE]
    if not turns:
        return None
    state = min(turns, key=chance_of_better)
    chance = chance_of_better(state)
    # A wary learner, such as SARSA, may rightly keep off the best way to the same reward.
    route = solution.route()
    rarest = min(route, key=progress.visits.__getitem__)
    allowed = (
        0
        if route[-1] in progress.greedy.endings or progress.greedy.steps is None
        else run.episodes // 100
    )
    if chance < 0.005:
        better = ACTION_NAMES[solution.best[state][0]]
        odds = percent(chance) if chance > 1e-6 else "almost 0%"
        sign = f"at {run.now.place(state)} the better move, {better}, has a chance of {odds}"
    elif progress.visits[rarest] <= allowed and evidence.loss > 0.25 and run.episodes >= 100:
        sign = f"{count(progress.visits[rarest], 'visit')} to {run.now.place(rarest)} so far"
    else:
        return None
    cure = "raise epsilon" if run.live.explore == "epsilon" else "lower boltzmann_alpha"
    return (
        f"Exploring has in effect stopped ({sign}) on a route that {evidence.shortfall()}:"
        f" {cure}, or start again with a high initial_q."
    )


TESTS: dict[str, Callable[[Evidence], str | None]] = {
    "diverging": diverging,
    "no-reward": no_reward,
    "no-urgency": no_urgency,
    "not-found-yet": not_found_yet,
    "noisy": noisy,
    "stale": stale,
    "nearly-random": nearly_random,
    "locked-in": locked_in,
}
EXPLAINS_THE_REST = ("diverging", "no-reward", "noisy")
