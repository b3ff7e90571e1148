"""One run of an experiment, as a worker process makes and measures it."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple

from qlearn.errors import InputError, LearnerFault
from qlearn.jobs import finish
from qlearn.planning.evaluate import foreseeing
from qlearn.plugins.learner_code import load_learner
from qlearn.run import STEP_BUDGET, Run
from qlearn.tutor.progress import Answers, greedy_chain, scoring
from qlearn.world import World

MEASURES = {
    "return": "Return per episode",
    "length": "Steps per episode",
    "greedy": "Greedy return from the start",
    "share": "Share of optimal cells",
    "total": "Total reward so far",
    "episodes": "Episodes finished",
}
PER_EPISODE = ("return", "length")

_answers = Answers()  # a worker's runs mostly share one


@dataclass(frozen=True)
class Schedule:
    """How long each run is, and what its curve shows."""

    length: int
    unit: str = "step"  # or "episode"
    measure: str = "return"
    smooth: int = 1  # points in the moving average
    step_budget: int = STEP_BUDGET

    def checkpoints(self) -> list[int]:
        most = 1000 if self.unit == "episode" and self.measure in PER_EPISODE else 100
        points = min(self.length, 50 if self.measure in ("greedy", "share") else most)
        return [self.length * number // points for number in range(1, points + 1)]


class Trial(NamedTuple):
    series: int
    world: World
    learner: str  # a name or a path: a class could not be sent to another process
    schedule: Schedule


@dataclass
class Outcome:
    curve: list[float | None] = field(default_factory=list)
    mean_return: float | None = None
    mean_length: float | None = None
    steps: int = 0
    out_of_steps: bool = False
    fault: str = ""


def run_trial(trial: Trial) -> Outcome:
    try:
        # Loading afresh keeps anything that a file remembers from reaching the next run.
        return _measure(Run(trial.world, load_learner(trial.learner, fresh=True)), trial.schedule)
    except (LearnerFault, InputError) as fault:
        return Outcome(fault=str(fault))


def _measure(run: Run, schedule: Schedule) -> Outcome:
    by_episode = schedule.unit == "episode"
    if by_episode and schedule.measure in PER_EPISODE:
        run.train(schedule.step_budget, schedule.length)

    curve: list[float | None] = []
    first, total = 0, 0.0
    for point in schedule.checkpoints():
        if not by_episode:
            run.train(steps=point - run.steps)
        elif run.episodes < point:
            run.train(schedule.step_budget - run.steps, point - run.episodes)
        last = point if by_episode else run.episodes
        if last > run.episodes:
            break
        if schedule.measure in PER_EPISODE:
            record = run.curve.returns if schedule.measure == "return" else run.curve.lengths
            latest = curve[-1] if curve else None  # it stands until another episode ends
            curve.append(fsum(record[first:last]) / (last - first) if last > first else latest)
        elif schedule.measure == "total":
            total += fsum(run.curve.returns[first:last])
            curve.append(total + run.episode_return)
        else:
            curve.append(run.episodes if schedule.measure == "episodes" else _judge(run, schedule))
        first = last

    run.rows(range(len(run.now.cells)))  # a value that is no number spoils the run
    outcome = Outcome(smoothed(curve, schedule.smooth), steps=run.steps)
    outcome.out_of_steps = by_episode and run.episodes < schedule.length
    if run.episodes:
        outcome.mean_return = fsum(run.curve.returns) / run.episodes
        outcome.mean_length = sum(run.curve.lengths) / run.episodes
    return outcome


def _judge(run: Run, schedule: Schedule) -> float | None:
    answer = _answers.to(run.now)
    if schedule.measure == "share":
        right, judged = finish(scoring(answer, run.q, run.visits))
        return right / judged if judged else None
    _, chain = finish(greedy_chain(answer.model, run.q))
    outlook = finish(foreseeing(answer.model, chain, run.now.settings.max_steps))
    if outlook.mean_return is None:  # it loops; cut it short, so that it still has a score
        outlook = finish(foreseeing(answer.model, chain, 4 * len(run.now.states)))
    return outlook.mean_return


def smoothed(values: list[float | None], width: int) -> list[float | None]:
    """Each value as the mean of itself and those just before it."""
    if width == 1:
        return values
    result: list[float | None] = []
    for end, value in enumerate(values, 1):
        window = [near for near in values[max(0, end - width) : end] if near is not None]
        result.append(None if value is None else fsum(window) / len(window))
    return result
