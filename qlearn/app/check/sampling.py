"""Counts what `choose` returns, and says whether the counts fit some chances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from qlearn.app.check.subject import ACTIONS, END, Subject, listed
from qlearn.app.loading.faults import LearnerFault, bad_action, is_action
from qlearn.app.loading.table import write_row
from qlearn.app.text import short
from qlearn.settings import Settings

DRAWS = 3000
SECOND_LOOK = 10  # times as many draws, where the first ones look suspicious
SUSPICIOUS, CERTAIN = 2.5, 5.0  # standard deviations
DECOY = (0.5, -7.0, 9.0, 0.25)  # in the other rows, to show up reading the wrong one


@dataclass
class Sample:
    row: Sequence[float]
    settings: Settings
    state: int = 1
    counts: Counter[int] = field(default_factory=Counter)
    fault: LearnerFault | None = None

    @property
    def draws(self) -> int:
        return sum(self.counts.values())

    @property
    def shares(self) -> list[float]:
        return [self.counts[action] / max(self.draws, 1) for action in ACTIONS]

    def fits(self, chances: Sequence[float], limit: float = CERTAIN) -> bool:
        if self.fault:
            return False
        for action, chance in enumerate(chances):
            # The extra draws of slack are for rare moves, whose counts are far from normal.
            slack = limit * sqrt(self.draws * abs(chance * (1 - chance))) + 3 * (0 < chance < 1)
            if abs(self.counts[action] - chance * self.draws) > slack + 1e-6:
                return False
        return True

    def differs_from(self, other: Sample) -> bool:
        return max(abs(a - b) for a, b in zip(self.shares, other.shares)) > 0.12

    def example(self, chances: Sequence[float]) -> str:
        name = "epsilon" if self.settings.explore == "epsilon" else "boltzmann_alpha"
        text = (
            f"Example: with {name} {short(getattr(self.settings, name))} and q[{self.state}] ="
            f" {listed(self.row)}, actions 0 to 3 should come up {_percentages(chances)}"
            " of the time"
        )
        if self.fault:
            return f"{text}; yours fails. {self.fault}"
        return f"{text}; yours come up {_percentages(self.shares)}."


def _percentages(shares: Sequence[float]) -> str:
    return ", ".join(f"{share:.1%}".replace(".0%", "%") for share in shares)


@dataclass
class Sampler:
    subject: Subject
    numbers: dict[str, float]
    through_learn: bool = False  # a SARSA makes most of its choices inside learn
    new_episodes: bool = False  # and may keep a choice until its episode ends

    def new_learner(self, sample: Sample) -> Any:
        table = [sample.row if state == sample.state else DECOY for state in range(END)]
        return self.subject.make(sample.settings, [*table, (0.0,) * 4], **self.numbers)

    def draw(self, sample: Sample, draws: int, learner: Any = None) -> Sample:
        """Add so many draws to `sample`. Only an endless loop is raised; other faults are kept."""
        try:
            for done in range(0, draws, DRAWS):
                with self.subject.calling():
                    chooser = self.new_learner(sample) if learner is None else learner
                    write_row(chooser.q, sample.state, sample.row)
                    self._count(sample, chooser, min(DRAWS, draws - done))
        except LearnerFault as fault:
            if fault.kind == "endless-loop":
                raise
            sample.fault = fault
        return sample

    def _count(self, sample: Sample, learner: Any, draws: int) -> None:
        state, choose = sample.state, learner.choose
        self.subject.call = f"The call was choose(state={state}), with q = {listed(sample.row)}."
        if self.through_learn:
            actions = []
            for _ in range(draws):
                learner.q[END - 1][0] = 0.0
                learner.learn(END - 1, 0, 0.0, state, False)
                actions.append(choose(state))
        elif self.new_episodes:
            actions = []
            for _ in range(draws):
                actions.append(choose(state))
                self.subject.end_episode(learner)
        else:
            actions = [choose(state) for _ in range(draws)]
        for action in actions if set(map(type, actions)) != {int} else set(actions):
            if not is_action(action, 4):
                sample.counts.update(a for a in actions if is_action(a, 4))
                raise bad_action(action, 4)
        sample.counts.update(actions)
