"""An experiment: every combination of some settings, each over the same seeds."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path

from qlearn.errors import InputError, LearnerFault
from qlearn.experiments.statistics import Tally, can_tell_apart
from qlearn.experiments.trial import Outcome, Schedule, Trial, run_trial
from qlearn.experiments.workers import CRASHED, in_workers
from qlearn.jobs import Job
from qlearn.options import apply_options, check_episodes_can_end
from qlearn.plugins.learner_code import LearnerCode, find_learner, load_learner
from qlearn.settings import RULES
from qlearn.text import quote
from qlearn.tutor.progress import Answers
from qlearn.world import World

DEFAULT_RUNS, DEFAULT_STEPS = 20, 10_000
MOST_SERIES = 200

Variation = tuple[str, list[str]]  # a name, and its values as typed


def parse_variation(text: str) -> Variation:
    name, _, listed = text.partition("=")
    # With semicolons between them, values may have decimal commas.
    values = [value.strip() for value in listed.split(";" if ";" in listed else ",")]
    values = [value for value in values if value]
    if not name.strip() or not values:
        raise InputError(f"Write what to vary as in gamma=0.5,0.9, not {quote(text)}.")
    if len(set(values)) < len(values):
        raise InputError(f"{quote(text)} has a value twice. For decimals use a point: 0.5,0.9.")
    return name.strip().replace("-", "_"), values


@dataclass
class Series:
    label: str
    world: World
    learner: str
    points: list[Tally]
    returns: Tally = field(default_factory=Tally)  # of each run's mean return
    lengths: Tally = field(default_factory=Tally)
    score: Tally = field(default_factory=Tally)  # what is compared: one number a run
    runs: int = 0
    out_of_steps: int = 0
    fault: str = ""
    optimum: float | None = None

    def add(self, outcome: Outcome, measure: str) -> None:
        self.runs += 1
        self.out_of_steps += outcome.out_of_steps
        last = outcome.curve[-1] if len(outcome.curve) == len(self.points) else None
        score = {"return": outcome.mean_return, "length": outcome.mean_length}.get(measure, last)
        tallies = [self.returns, self.lengths, self.score, *self.points]
        values = [outcome.mean_return, outcome.mean_length, score, *outcome.curve]
        for tally, value in zip(tallies, values):
            if value is not None:
                tally.add(value)

    def spoil(self, fault: str) -> None:
        """The runs that happened to survive are no fair sample, so drop them too."""
        self.fault, self.runs = fault, 0
        self.returns, self.lengths, self.score, self.points = Tally(), Tally(), Tally(), []


class Experiment:
    def __init__(
        self,
        world: World,
        learner: str,
        variations: Sequence[Variation],
        schedule: Schedule,
        runs: int,
        options: dict[str, str] | None = None,
    ) -> None:
        """`options` are settings and learners' numbers that all the series share."""
        self.world, self.schedule, self.runs = world, schedule, runs
        self.finished = self.steps = 0
        self.stop = threading.Event()
        self.names = [name for name, _ in variations]
        if len(set(self.names)) < len(self.names):
            raise InputError("Vary each name once, with all its values: gamma=0.5,0.9.")
        if prod(len(values) for _, values in variations) > MOST_SERIES:
            raise InputError(f"An experiment can have at most {MOST_SERIES} combinations.")

        learners = dict(variations).get("learner", [learner])
        codes = _load_for_their_numbers(learners, [*self.names, *(options or {})])
        self.series = []
        for values in product(*(values for _, values in variations)):
            chosen = {**(options or {}), **dict(zip(self.names, values))}
            which = chosen.pop("learner", learner)
            its_world = apply_options(world, chosen, codes)
            if schedule.unit == "episode":
                check_episodes_can_end(its_world)
            shown = [_shown(value, learners) for value in values]
            label = ", ".join(f"{name}={value}" for name, value in zip(self.names, shown))
            points = [Tally() for _ in schedule.checkpoints()]
            path = str(find_learner(which))
            self.series.append(Series(label or _shown(which, learners), its_world, path, points))

    @property
    def total(self) -> int:
        return self.runs * sum(not series.fault for series in self.series)

    def running(self, jobs: int) -> Iterator[None]:
        """Make the runs, yielding after each. They are added up in order, whatever `jobs` is."""
        jobs = min(jobs, self.total)
        results = in_workers(run_trial, self._trials(), jobs, self.stop, is_wanted=self._is_wanted)
        for trial, outcome in results:
            series = self.series[trial.series]
            outcome = outcome or Outcome(fault=f"{Path(trial.learner).name}: {CRASHED}")
            if outcome.fault and not series.fault:
                series.spoil(f"With seed {trial.world.settings.seed}: {outcome.fault}")
            elif not series.fault:
                series.add(outcome, self.schedule.measure)
                self.steps += outcome.steps
            self.finished = sum(series.runs for series in self.series)
            yield

    def _is_wanted(self, trial: Trial) -> bool:
        return not self.series[trial.series].fault

    def _trials(self) -> Iterator[Trial]:
        # Seed by seed, so that an experiment stopped early is still even-handed.
        for run in range(self.runs):
            for number, series in enumerate(self.series):
                if not series.fault:
                    world = series.world.with_settings(seed=series.world.settings.seed + run)
                    yield Trial(number, world, series.learner, self.schedule)

    def finding_optima(self) -> Job[None]:
        """The best possible level of the measure, in the world as it ends."""
        measure, answers = self.schedule.measure, Answers()
        for series in self.series:
            if measure == "share":
                series.optimum = 1.0
            elif measure in ("return", "length", "greedy") and series.runs:
                world = series.world.at_step(self.steps // max(self.finished, 1))
                if optimum := (yield from answers.finding(world)).optimum:
                    series.optimum = optimum.steps if measure == "length" else optimum.mean_return

    def too_close(self, series: Series) -> list[Series]:
        """The other series that these runs cannot tell from this one."""
        scored = [other for other in self.series if other.score.count and series.score.count]
        return [o for o in scored if o is not series and not can_tell_apart(series.score, o.score)]


def _shown(value: str, learners: Sequence[str]) -> str:
    """A learner's file goes by its name, unless another has the same."""
    names = [Path(learner).name for learner in learners]
    return Path(value).name if value in learners and len(set(names)) == len(names) else value


def _load_for_their_numbers(learners: Sequence[str], names: Sequence[str]) -> list[LearnerCode]:
    codes = []
    faults = []
    for learner in learners if set(names) - {*RULES, "learner"} else ():
        try:
            codes.append(load_learner(learner))
        except LearnerFault as fault:
            faults.append(fault)  # its own series will report it
    if faults and not codes:
        raise faults[0]
    return codes
