"""Known mistakes in the update, each as the formula that a learner with that mistake follows.

An update has five stages. A mistake replaces one of them, so mistakes can be combined.
A stage returns every value that it might give.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qlearn.app.analysis.chances import boltzmann_chances, epsilon_chances
from qlearn.app.check.probes import Transition
from qlearn.app.loading.table import Table, best_moves
from qlearn.settings import Settings


@dataclass
class Case:
    """A transition, and what the learner made of it."""

    given: Transition
    settings: Settings
    earlier: Transition | None
    after: Table
    next_action: int | None  # the one it then chose
    rate: float

    @property
    def old(self) -> float:
        return self.given.table[self.given.state][self.given.action]

    @property
    def row(self) -> Sequence[float]:
        """Q of the next state."""
        return self.given.table[self.given.next_state]


Stage = Callable[..., list[float]]


class Mistake(NamedTuple):
    id: str
    stage: str
    formula: Stage
    message: str


def mean(chances: Sequence[float], values: Sequence[float]) -> float:
    return sum(chance * value for chance, value in zip(chances, values))


def best_value(case: Case) -> list[float]:
    return [max(case.row)]


def value_taken(case: Case) -> list[float]:
    return [case.row[case.next_action or 0]]


def expected_by_either_rule(case: Case) -> list[float]:
    by_epsilon = epsilon_chances(case.row, case.settings.epsilon)
    by_boltzmann = boltzmann_chances(case.row, case.settings.boltzmann_alpha)
    return [mean(by_epsilon, case.row), mean(by_boltzmann, case.row)]


def _previous_reward(case: Case) -> list[float]:
    at_first = [0.0, case.given.reward]
    return [case.earlier.reward, *at_first * case.earlier.done] if case.earlier else at_first


def _an_index(case: Case) -> list[float]:
    chosen = [] if case.next_action is None else [case.next_action]
    return list(map(float, [*best_moves(case.row), *chosen, 3]))  # max of a dict's keys is 3


def _old_value_discounted(case: Case, target: float) -> list[float]:
    old, rate, gamma = case.old, case.rate, case.settings.gamma
    return [
        old + rate * (target - gamma * old),
        gamma * old + rate * (target - old),
        gamma * (1 - rate) * old + rate * target,
        gamma * old + rate * (target - gamma * old),
        *([old + rate * (target - old)] if case.given.done else []),
    ]


def _reward_discounted(case: Case, reward: float, ahead: float) -> list[float]:
    gamma = case.settings.gamma
    whole_error = case.old + gamma * (reward + ahead - case.old)
    return [gamma * (reward + ahead), whole_error, *[reward] * case.given.done]


def _last_step_skipped(case: Case, new: float) -> list[float]:
    return [case.old, (1 - case.rate) * case.old] if case.given.done else [new]


RIGHT: dict[str, Stage] = {
    "reward": lambda case: [case.given.reward],
    "target": lambda case, reward, ahead: [reward + case.settings.gamma * ahead],
    "blend": lambda case, target: [case.old + case.rate * (target - case.old)],
    "store": lambda case, new: [new],
}

RATE_IGNORED = "The update does not follow settings.learning_rate."
# fmt: off
MISTAKES = [
    Mistake("index-for-value", "ahead", _an_index,
            "The update uses the number of the next action (0 to 3) instead of its value."),
    Mistake("max-at-old-state", "ahead", lambda case: [max(case.given.table[case.given.state])],
            "The update looks ahead from the cell just left, instead of the cell entered."),
    Mistake("same-action", "ahead", lambda case: [case.row[case.given.action]],
            "The update reads the next cell only at the action just taken."),
    Mistake("max-from-zero", "ahead", lambda case: [max(0.0, *case.row)],
            "The search for the largest next value starts from 0, so it is wrong when all four"
            " values are negative."),
    Mistake("min-for-max", "ahead", lambda case: [min(case.row)],
            "The update counts on the worst next move, instead of the best."),
    Mistake("q-learning-instead", "ahead", best_value,
            "The update uses the best next value: that is Q-learning, which was not the task."),
    Mistake("expected-sarsa-instead", "ahead", expected_by_either_rule,
            "The update averages over the next moves, as Expected SARSA does: either that was not"
            " the task, or these are not the chances that choose gives them."),
    Mistake("previous-reward", "reward", _previous_reward,
            "The update uses the reward of the step before, not this step's."),
    Mistake("no-discount", "target", lambda case, reward, ahead: [reward + ahead],
            "The next cell's value is not discounted by gamma."),
    Mistake("discounted-reward", "target", _reward_discounted,
            "Gamma also multiplies the reward; only what comes later is discounted."),
    Mistake("discounted-old-value", "blend", _old_value_discounted,
            "Gamma also multiplies the old value; look at the brackets."),
    Mistake("values-pile-up", "blend", lambda case, target: [case.old + case.rate * target],
            "The old value is never subtracted, so values pile up without end."),
    Mistake("replaced-by-error", "blend", lambda case, target: [case.rate * (target - case.old)],
            "Q is replaced by the learning rate times the error, instead of being moved by it."),
    Mistake("subtracted-outside", "blend",
            lambda case, target: [case.rate * target, case.rate * target - case.old],
            "The old value is lost: is it subtracted outside the learning rate's bracket?"),
    Mistake("rate-ignored", "blend", lambda case, target: [target], RATE_IGNORED),
    Mistake("weights-swapped", "blend",
            lambda case, target: [case.rate * case.old + (1 - case.rate) * target],
            "The two weights are swapped: the learning rate is how much of the target to take."),
    Mistake("only-rises", "store", lambda case, new: [max(case.old, new)],
            "Q is written only when it would rise, so bad news is never learned."),
    Mistake("last-step-skipped", "store", _last_step_skipped,
            "Nothing is learned from the last step of an episode, the one that pays the prize."),
    Mistake("stored-under-next-state", "store", lambda case, new: [new],
            "The new value is stored under the next state, not the one that the move was made in."),
]
# fmt: on

SAMPLED = Mistake(
    "sampled-next-action",
    "ahead",
    lambda case: list(case.row),
    "The update uses the value of one sampled next action, as SARSA does.",
)
NOT_TAKEN = SAMPLED._replace(
    id="next-action-not-taken",
    message="The update uses a next action that choose then does not return; SARSA must make that"
    " move.",
)
