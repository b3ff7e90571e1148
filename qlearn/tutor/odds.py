"""The chances that a learner really gave each move, measured on a stand-in.

`choose` turns random numbers into an action. Feeding it numbers of our own, and finding
where its answer changes, gives the chances, whatever formula the student wrote.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from random import Random
from typing import NoReturn

from qlearn.plugins.watchdog import Stuck, watching
from qlearn.run import is_action
from qlearn.settings import Settings
from qlearn.tutor.stand_in import Doubler, Memory, shared_values
from qlearn.world import ACTIONS

MOST_DRAWS = 2
MOST_CALLS = 5000
PRECISION = 2**-14

Odds = tuple[float, ...]


class WantsAnother(BaseException):
    pass


class Script(Random):
    """Hands out the numbers it was given."""

    draws: list[float]

    def random(self) -> float:
        if not self.draws:
            raise WantsAnother
        return self.draws.pop(0)

    def getrandbits(self, k: int) -> NoReturn:
        raise NotImplementedError

    def _randbelow(self, limit: int) -> int:  # behind choice, randrange and randint
        return int(self.random() * limit)


def measure_odds(
    memory: Memory, state: int, row: Sequence[float], settings: Settings
) -> Odds | None:
    """The chance of each action, or None where it cannot be known."""
    if memory.shared != shared_values(memory.kind):
        return None
    script = Script()
    calls = iter(range(MOST_CALLS))

    def odds_after(draws: list[float]) -> Odds:
        next(calls)
        learner = object.__new__(kind)
        vars(learner).update(memory.own, q={state: list(row)}, settings=given, rng=script)
        script.draws = draws.copy()
        try:
            action = learner.choose(state)
        except WantsAnother:
            if len(draws) == MOST_DRAWS:
                raise
            return _average(lambda draw: odds_after([*draws, draw]))
        if not is_action(action) or vars(given) != vars(settings):
            raise ValueError
        if not draws and memory.own.keys() - {"q", "rng", "settings"}:
            raise ValueError  # perhaps it was drawn earlier, and kept
        return tuple(float(action == move) for move in ACTIONS)

    try:
        with watching(lambda: 0, patience=0.5):
            kind = Doubler(script).double(memory.kind)
            given = copy(settings)
            return odds_after([])
    except (Exception, WantsAnother, Stuck, SystemExit):
        return None


def _average(odds_at: Callable[[float], Odds]) -> Odds:
    """The mean of a step function over 0 to 1."""
    total = [0.0] * 4
    edges = [(draw, odds_at(min(draw, 1 - 2**-53))) for draw in (n / 8 for n in range(9))]
    spans = list(zip(edges, edges[1:]))
    while spans:
        (low, at_low), (high, at_high) = left, right = spans.pop()
        if at_low == at_high or high - low <= PRECISION:
            for move in ACTIONS:
                total[move] += (high - low) * (at_low[move] + at_high[move]) / 2
        else:
            middle = ((low + high) / 2, odds_at((low + high) / 2))
            spans += [(left, middle), (middle, right)]
    return tuple(total)
