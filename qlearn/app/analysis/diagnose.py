"""Why isn't it learning? Each diagnosis is one sentence: the evidence, and what to try."""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, inf
from typing import NamedTuple

from qlearn.app.analysis.chances import move_chances
from qlearn.app.analysis.evidence import MANY_STEPS, Evidence, Snapshot
from qlearn.app.analysis.model import Model
from qlearn.app.analysis.prediction import Prediction
from qlearn.app.analysis.progress import Progress
from qlearn.app.loading.table import best_moves, clear_move
from qlearn.app.text import count, percent, short
from qlearn.app.worlds import action_words, reachable

SAMPLE = 500  # cells looked at, where an average will do


class Diagnosis(NamedTuple):
    id: str
    message: str


def assess(run: Snapshot) -> tuple[Progress | Prediction, list[Diagnosis]]:
    evidence = Evidence(run)
    found = []
    for name, test in (PREDICTION_TESTS if run.predicts else TESTS).items():
        if message := test(evidence):
            found.append(Diagnosis(name, message))
            if name in EXPLAINS_THE_REST:
                break
    return Prediction.of(run.world, run.q) if run.predicts else evidence.progress, found


def diverging(evidence: Evidence) -> str | None:
    settings, solution = evidence.run.settings, evidence.solution
    pay = max(abs(settings.initial_q), *map(abs, evidence.payments), 1e-9)
    size, shown = abs(evidence.largest_q), short(evidence.largest_q)
    if (unbounded := evidence.progress.unbounded) and size > 50 * pay:
        return (
            f"Q has reached {shown} and will never settle, since with gamma 1 the rewards around"
            f" {unbounded.place} never stop: lower gamma."
        )
    if settings.gamma < 1:
        possible = pay / (1 - settings.gamma)
    else:  # a young on-policy learner can rightly fear one cost for every step it has made
        possible = pay * (evidence.run.steps if evidence.largest_q < 0 else 1)
        possible += max(solution.values) if solution else inf
    # The margin leaves room for an exploration bonus, such as Dyna-Q+ adds.
    if size > (1000 if evidence.run.has_tunables else 10) * possible:
        return (
            f"Q has reached {shown}, far beyond what these rewards can add up to:"
            " the update is probably wrong, so check the learner."
        )
    return None


def no_reward(evidence: Evidence) -> str | None:
    if not any(evidence.payments):
        return "No move that the robot can reach pays anything: add a reward, or open a way to one."
    run, model = evidence.run, evidence.model
    near = reachable([run.robot], model.landings)
    if run.settings.max_steps or any(
        reward or done for state in near for _, _, reward, done in model.all_outcomes(state)
    ):
        return None
    place = run.world.place(run.robot)
    return f"The robot is walled in at {place}, where no move pays anything: open a way out."


def no_urgency(evidence: Evidence) -> str | None:
    settings, solution = evidence.run.settings, evidence.solution
    if settings.gamma < 1 or settings.step_reward or not solution:
        return None
    cells = evidence.model.reachable
    tied = sum(2 * len(solution.best[state]) > len(evidence.model.actions) for state in cells)
    if tied * 2 < len(cells):
        return None
    return (
        f"With gamma 1 and no step cost a detour is free, so moves tie in {tied:,} of"
        f" {len(cells):,} cells: lower gamma, or set step_reward below 0."
    )


def not_found_yet(evidence: Evidence) -> str | None:
    model, visits = evidence.model, evidence.run.visits
    since = evidence.run.since_change
    if max(evidence.payments) <= 0 or since < MANY_STEPS:
        return None
    for state in model.reachable:
        if visits[state]:
            for _, landing, pay, _ in model.all_outcomes(state):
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
        if frontier.intersection(model.prizes):
            return True
        frontier = {landing for state in frontier for landing in model.landings(state)} - seen
        seen |= frontier
        steps -= 1
    return False


def stale(evidence: Evidence) -> str | None:
    run, since = evidence.run, evidence.run.since_change
    if not run.old_moves or since < max(2000, 50 * len(evidence.model.reachable)):
        return None
    turns = evidence.wrong_turns()
    kept = [
        state for state in turns if run.old_moves[state] == clear_move(run.q[state]) is not None
    ]
    if evidence.loss < 0.05 or not kept or len(kept) * 2 < len(turns):
        return None
    return (
        f"The map changed {since:,} steps ago and the robot keeps its old route, which"
        f" {evidence.shortfall()}: explore more, or start afresh."
    )


def noisy(evidence: Evidence) -> str | None:
    settings = evidence.run.settings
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
    cells = evidence.model.reachable
    rows = [run.q[state] for state in cells[:: len(cells) // SAMPLE + 1]]
    rows = [row for row in rows if clear_move(row) is not None]
    if not rows:
        return None
    chosen = fsum(move_chances(row, run.settings)[m] for row in rows for m in best_moves(row))
    by_luck = sum(len(best_moves(row)) for row in rows) / len(evidence.model.actions)
    is_epsilon = run.settings.explore == "epsilon"
    if (chosen - by_luck) / (len(rows) - by_luck) > (0.101 if is_epsilon else 0.04):
        return None
    # A student's own choice may not follow the settings, so see that it does wander.
    lengths = run.last_lengths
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
    solution = evidence.solution
    if not solution or not evidence.is_old or evidence.loss < 0.001:
        return None

    if evidence.loss > 0.05 and run.settings.learning_rate < 1e-6:
        return (
            f"The learning rate is down to {short(run.settings.learning_rate, 1)}, on a route that"
            f" {evidence.shortfall()}: raise learning_rate or learning_rate_decay."
        )
    route = solution.route()
    stuck_for = min(run.episode_length, run.age)
    if stuck_for >= evidence.old_age and route[-1] in evidence.model.ends:
        return (
            f"The robot has gone round for {stuck_for:,} steps without ending an episode:"
            " explore more, or set max_steps so that it starts again."
        )

    def chance_of_better(state: int) -> float:
        chances = move_chances(run.q[state], run.settings)
        return fsum(chances[move] for move in solution.best[state])

    turns = [state for state in evidence.wrong_turns() if run.visits[state]][:SAMPLE]
    if not turns:
        return None
    state = min(turns, key=chance_of_better)
    chance = chance_of_better(state)
    # A wary learner, such as SARSA, may rightly keep off the best way to the same reward.
    rarest = min(route, key=run.visits.__getitem__)
    allowed = (
        0
        if route[-1] in progress.greedy.endings or progress.greedy.steps is None
        else run.episodes // 100
    )
    if chance < 0.005:
        better = action_words(run.world)[solution.best[state][0]]
        shown = percent(chance) if chance > 1e-6 else "almost 0%"
        sign = f"at {run.world.place(state)} the better move, {better}, has a chance of {shown}"
    elif run.visits[rarest] <= allowed and evidence.loss > 0.25 and run.episodes >= 100:
        sign = f"{count(run.visits[rarest], 'visit')} to {run.world.place(rarest)} so far"
    else:
        return None
    cure = "raise epsilon" if run.settings.explore == "epsilon" else "lower boltzmann_alpha"
    return (
        f"Exploring has in effect stopped ({sign}) on a route that {evidence.shortfall()}:"
        f" {cure}, or start again with a high initial_q."
    )


def noisy_prediction(evidence: Evidence) -> str | None:
    settings = evidence.run.settings
    if settings.learning_rate < 0.5 or settings.learning_rate_decay < 1 or not evidence.is_old:
        return None
    return (
        f"With learning rate {short(settings.learning_rate, 2)}, each random move overwrites what"
        " was learned and V never settles: try learning_rate 0.05."
    )


# A learner that only predicts has no route to find fault with.
PREDICTION_TESTS = {"diverging": diverging, "no-reward": no_reward, "noisy": noisy_prediction}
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
