"""An experiment: chosen series, or every combination of some settings, each over the same seeds."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from qlearn.app.analysis.evaluate import Unbounded
from qlearn.app.analysis.statistics import Tally, can_tell_apart, is_outside
from qlearn.app.analysis.trial import (
    PER_EPISODE,
    Entrant,
    Schedule,
    Trial,
    TrialResult,
    best_level,
    inspect_learner,
    run_trial,
)
from qlearn.app.loading.faults import LearnerFault
from qlearn.app.loading.learner_code import built_in_learners, find_learner
from qlearn.app.loading.options import apply_options, check_episodes_can_end, with_explore
from qlearn.app.loading.source import Listing
from qlearn.app.loading.workers import CannotStart, Pool, WorkerDied
from qlearn.app.text import is_number, parse_number, printable, quote, short
from qlearn.settings import RULES, InputError, Rule
from qlearn.world import World

DEFAULT_RUNS, DEFAULT_STEPS = 20, 10_000
MOST_SERIES = 200
SUGGESTED = {
    **dict.fromkeys(("epsilon_decay", "learning_rate_decay"), "1 0.999 0.99"),
    "gamma": "0.5 0.9 0.99",
    "learning_rate": "0.1 0.5 1",
    "boltzmann_alpha": "0.1 0.5 2",
    "epsilon": "0.01 0.1 0.3",
    "epsilon_min": "0 0.01 0.1",
    "initial_q": "0 1 10",
    "step_reward": "0 -0.1 -1",
    "bump_reward": "0 -1 -10",
    "cliff_reward": "-1 -10 -100",
    "slip": "0 0.1 0.3",
    "seed": "0 100 200",
    "max_steps": "20 100 1000",
}

Variation = tuple[str, list[str]]  # a name, and its values as typed


def suggestions(
    name: str, tunables: Mapping[str, float], rules: Mapping[str, Rule], learner: str
) -> list[str]:
    """Values that are worth comparing, for a setting or for one of a learner's own numbers."""
    if name == "learner":
        others = [other for other in ("q", "sarsa") if other in built_in_learners()]
        return list(dict.fromkeys([learner, *others]))
    if name == "actions":
        return ["N E S W", "king", "king stay"]
    if name not in tunables:
        return SUGGESTED[name].split() if name in SUGGESTED else list(RULES[name].choices)
    rule, usual = rules[name], tunables[name] or 1
    values = (min(max(usual * times, rule.low), rule.high) for times in (0, 0.5, 1, 5))
    return list(dict.fromkeys(short(round(value) if rule.whole else value) for value in values))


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


class Recipe(NamedTuple):
    """A series that someone has named, and what is special about it, as typed."""

    label: str
    options: dict[str, str]


def parse_recipe(text: str) -> Recipe:
    # A label may hold a colon, and a value spaces: only NAME= begins a setting.
    found = re.fullmatch(r"(.+):\s*([\w-]+=.*|)", text.strip(), re.DOTALL)
    if not found:
        raise InputError(
            f'Write a series as in "Slow: learner=sarsa learning_rate=0.1", not {quote(text)}.'
        )
    pairs = [part.split("=", 1) for part in re.split(r"[\s,;]+(?=[\w-]+=)", found[2]) if part]
    options = {name.replace("-", "_"): value for name, value in pairs}
    if len(options) < len(pairs):
        raise InputError(f"The series {quote(found[1])} sets one name twice.")
    return Recipe(printable(found[1]), options)


@dataclass
class Series:
    label: str
    line: str  # the label of its line in the chart, which with `against` several series share
    x: float | None  # and its place along that line
    world: World
    entrant: Entrant
    points: list[Tally]
    stuck_at: list[int]  # how many runs, at each point
    returns: Tally = field(default_factory=Tally)  # of each run's mean return
    lengths: Tally = field(default_factory=Tally)
    score: Tally = field(default_factory=Tally)  # what is compared: one number a run
    fingerprints: list[int] = field(default_factory=list)  # one for each run
    out_of_steps: int = 0
    fault: str = ""
    optimum: float | None = None

    @property
    def runs(self) -> int:
        return len(self.fingerprints)

    @property
    def stuck(self) -> int:
        return self.stuck_at[-1] if self.stuck_at else 0

    @property
    def is_one_run_repeated(self) -> bool:
        return self.runs > 1 and len(set(self.fingerprints)) == 1

    def margin(self, tally: Tally) -> float | None:
        """Copies of one run say nothing about luck."""
        return None if self.is_one_run_repeated else tally.margin

    def add(self, result: TrialResult, by_mean: bool) -> None:
        self.fingerprints.append(result.fingerprint)
        self.out_of_steps += result.is_out_of_steps
        last = result.curve[-1] if len(result.curve) == len(self.points) else None
        score = result.mean_measure if by_mean else last
        tallies = [self.returns, self.lengths, self.score, *self.points]
        values = [result.mean_return, result.mean_length, score, *result.curve]
        for tally, value in zip(tallies, values):
            if value is not None:
                tally.add(value)
        for point, is_stuck in enumerate(result.stuck):
            self.stuck_at[point] += is_stuck

    def spoil(self, fault: str) -> None:
        """The runs that happened to survive are no fair sample, so drop them too."""
        self.fault, self.fingerprints, self.points, self.stuck_at = fault, [], [], []
        self.returns, self.lengths, self.score = Tally(), Tally(), Tally()


@dataclass
class Experiment:
    world: World
    learner: str
    variations: Sequence[Variation]
    schedule: Schedule
    runs: int
    options: Mapping[str, str] = field(default_factory=dict)  # shared by all the series
    loaded: Listing | None = None  # the text of `learner`, if it is running already
    recipes: Sequence[Recipe] = ()  # each is tried with every combination of the variations
    against: str = ""  # the varied number that goes on the x axis, in place of time
    series: list[Series] = field(default_factory=list)
    stop: threading.Event = field(default_factory=threading.Event)
    finished: int = 0
    steps: int = 0

    def __post_init__(self) -> None:
        self.names = [name for name, _ in self.variations]
        if len(set(self.names)) < len(self.names):
            raise InputError("Vary each name once, with all its values: gamma=0.5,0.9.")
        if len({recipe.label for recipe in self.recipes}) < len(self.recipes):
            raise InputError("Give each series a label of its own.")
        for name in (name for recipe in self.recipes for name in recipe.options):
            if name in dict(self.variations):
                raise InputError(f"{name} is both varied and set in a series: do one or the other.")
        self.recipes = self.recipes or [Recipe("", {})]
        if len(self.recipes) * prod(len(values) for _, values in self.variations) > MOST_SERIES:
            raise InputError(f"An experiment can have at most {MOST_SERIES} combinations.")
        along = dict(self.variations).get(self.against, [""])
        if self.against and not all(map(is_number, along)):
            raise InputError(
                f"--against takes a name that is varied over numbers, which {quote(self.against)}"
                " is not: try --vary gamma=0.5,0.9 --against gamma."
            )

    @property
    def given(self) -> list[str]:
        """Every name that is set or varied."""
        return [*self.options, *self.names, *(name for it in self.recipes for name in it.options)]

    @property
    def learners(self) -> list[str]:
        named = [recipe.options.get("learner", self.learner) for recipe in self.recipes]
        return dict(self.variations).get("learner") or list(dict.fromkeys(named))

    @property
    def by_mean(self) -> bool:
        """Is a run's score its mean of the measure, or the measure at its end?"""
        return bool(self.against) or self.schedule.measure in PER_EPISODE

    @property
    def total(self) -> int:
        return self.runs * sum(not series.fault for series in self.series)

    def perform(self, jobs: int, on_run: Callable[[], object], with_optima: bool) -> None:
        """Make the runs. They are added up in order, whatever `jobs` is."""
        with closing(Pool(jobs)) as pool:
            self._lay_out(pool)
            for trial, future in pool.each(run_trial, self._trials(), self.stop):
                series = self.series[trial.series]
                if not series.fault:
                    try:
                        series.add(future.result(), self.by_mean)
                        self.steps += future.result().steps
                    except Unbounded:  # no fault of the learner: there is no truth to measure by
                        raise
                    except (LearnerFault, InputError, WorkerDied) as fault:
                        series.spoil(
                            f"With seed {trial.world.settings.seed}: {_told(fault, trial.listing)}"
                        )
                self.finished = sum(series.runs for series in self.series)
                on_run()
            if with_optima and not self.stop.is_set():
                self._find_optima(pool)

    def _lay_out(self, pool: Pool) -> None:
        learners = self.learners
        listings = [Listing(find_learner(name), {}) for name in learners]
        listings = [
            self.loaded if self.loaded and self.loaded.path == it.path else it for it in listings
        ]
        entrants, faults = {}, {}
        for name, (listing, future) in zip(
            learners, pool.each(inspect_learner, listings, threading.Event())
        ):
            try:
                entrants[name] = future.result()
            except (LearnerFault, InputError, WorkerDied) as fault:
                entrants[name], faults[name] = Entrant(listing, {}, False), _told(fault, listing)
        tunable = {name: rule for it in entrants.values() for name, rule in it.tunable.items()}
        if len(faults) == len(learners) and set(self.given) - {*RULES, "learner"}:
            raise LearnerFault(faults[learners[0]])  # so its own numbers cannot be known

        laid_out, size = [], len(self.schedule.checkpoints())
        combinations = product(*(values for _, values in self.variations))
        for recipe, values in product(self.recipes, combinations):
            varied = dict(zip(self.names, values))
            chosen = with_explore({**self.options, **recipe.options, **varied})
            which = chosen.pop("learner", self.learner)
            world = apply_options(self.world, chosen, tunable)
            if self.schedule.unit == "episode":
                check_episodes_can_end(world)
            label = _label(recipe, varied, which, learners)
            x = parse_number(varied.pop(self.against), self.against) if self.against else None
            line = _label(recipe, varied, which, learners)
            points = [Tally() for _ in range(size)]
            laid_out.append(Series(label, line, x, world, entrants[which], points, [0] * size))
            if which in faults:
                laid_out[-1].spoil(faults[which])
        self.series = laid_out

    def _trials(self) -> Iterator[Trial]:
        # Seed by seed, so that an experiment stopped early is still even-handed.
        for run in range(self.runs):
            for number, series in enumerate(self.series):
                if not series.fault:
                    world = series.world.with_settings(seed=series.world.settings.seed + run)
                    yield Trial(number, world, series.entrant.listing, self.schedule)
            if not self.total:
                return

    def _find_optima(self, pool: Pool) -> None:
        """The best possible level of the measure, in the world as it ends."""
        scored = [series for series in self.series if series.runs]
        worlds = [series.world.at_step(self.steps // self.finished) for series in scored]
        level = partial(best_level, measure=self.schedule.measure)
        for series, (_, future) in zip(scored, pool.each(level, worlds, self.stop)):
            if not self.stop.is_set():
                series.optimum = future.result()

    def too_close(self, series: Series) -> list[Series]:
        """The other series that these runs cannot tell from this one."""

        def is_parted(other: Series) -> bool:
            varied, repeated = sorted((series, other), key=lambda it: it.is_one_run_repeated)
            if not repeated.is_one_run_repeated:
                return can_tell_apart(series.score, other.score)
            return not varied.is_one_run_repeated and is_outside(repeated.score.mean, varied.score)

        scored = [other for other in self.series if other.score.count and series.score.count]
        return [other for other in scored if other is not series and not is_parted(other)]


def _told(fault: Exception, listing: Listing) -> str:
    if isinstance(fault, CannotStart):
        raise fault
    return f"{listing.path.name}: {fault}" if isinstance(fault, WorkerDied) else str(fault)


def _label(recipe: Recipe, varied: Mapping[str, str], learner: str, learners: list[str]) -> str:
    shown = [f"{name}={_shown(value, learners)}" for name, value in varied.items()]
    return ", ".join(filter(None, [recipe.label, *shown])) or _shown(learner, learners)


def _shown(value: str, learners: Sequence[str]) -> str:
    """A learner's file goes by its name, unless another has the same."""
    names = [Path(learner).name for learner in learners]
    return Path(value).name if value in learners and len(set(names)) == len(names) else value
