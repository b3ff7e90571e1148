"""Why isn't it learning? Each diagnosis is one sentence: the evidence, and what to try."""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, inf
from typing import NamedTuple

from qlearn.chances import move_chances
from qlearn.jobs import Job
from qlearn.planning.model import Model
from qlearn.run import Run
from qlearn.table import best_moves, move_letter
from qlearn.text import count, percent, short
from qlearn.tutor.evidence import MANY_STEPS, Evidence, gathering
from qlearn.tutor.progress import Progress
from qlearn.world import ACTION_NAMES

SAMPLE = 500  # cells looked at, where an average will do


class Diagnosis(NamedTuple):
    id: str
    message: str


def diagnosing(run: Run, progress: Progress) -> Job[list[Diagnosis]]:
    evidence = yield from gathering(run, progress)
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
    cap = model.world.settings.max_steps
    if cap and not _prize_within(model, cap):
        return f"No positive reward is within {count(cap, 'step')} of a start: raise max_steps."
    return (
        f"After {since:,} steps the robot has not met a positive reward, though one is in reach:"
        " run longer, move the reward nearer, or raise initial_q so that it seeks out new cells."
    )


def _prize_within(model: Model, steps: int) -> bool:
    seen, frontier = set(model.world.starts), set(model.world.starts)
    while frontier and steps:
        if any(pay > 0 for state in frontier for pay in model.rewards[state]):
            return True
        frontier = {landing for state in frontier for landing in model.landings[state]} - seen
        seen |= frontier
        steps -= 1
    return False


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

    if evidence.loss > 0.05 and run.live.learning_rate < 1e-6:
        return (
            f"The learning rate is down to {short(run.live.learning_rate, 1)}, on a route that"
            f" {evidence.shortfall()}: raise learning_rate or learning_rate_decay."
        )
    route = solution.route()
    stuck_for = min(run.episode_length, evidence.age)
    if stuck_for >= evidence.old_age and route[-1] in progress.answer.model.ends:
        return (
            f"The robot has gone round for {stuck_for:,} steps without ending an episode:"
            " explore more, or set max_steps so that it starts again."
        )

    def chance_of_better(state: int) -> float:
        chances = move_chances(progress.q[state], run.live)
        return fsum(chances[move] for move in solution.best[state])

    turns = [state for state in evidence.wrong_turns() if progress.visits[state]][:SAMPLE]
    if not turns:
        return None
    state = min(turns, key=chance_of_better)
    chance = chance_of_better(state)
    # A wary learner, such as SARSA, may rightly keep off the best way to the same reward.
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
EXPLAINS_THE_REST = ("diverging", "no-reward", "not-found-yet", "noisy")
