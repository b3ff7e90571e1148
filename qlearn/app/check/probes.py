"""The transitions that an update is tried on. The simplest come first, to serve as examples."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from qlearn.app.check.subject import END
from qlearn.app.loading.table import Table
from qlearn.settings import Settings


class Transition(NamedTuple):
    table: Table  # set anew before each one, so that one wrong value does not spoil the next
    state: int
    action: int
    reward: float
    next_state: int

    @property
    def done(self) -> bool:
        return self.next_state == END


class Probe(NamedTuple):
    """Transitions that one learner is given, in order."""

    settings: Settings
    transitions: list[Transition]


def _table(*rows: tuple[float, ...]) -> Table:
    return [*(tuple(map(float, row)) for row in rows), *[(0.0,) * 4] * (END + 1 - len(rows))]


RISING = _table((2, 1, 5, 3), (4, 6, 10, 8))
FALLING = _table((12, 20, 30, 16), (4, 6, 10, 8))
NEGATIVE = _table((-2, -1, -5, -3), (-8, -4, -10, -6))
SIMPLE = [
    Transition(RISING, 0, 0, 1.0, 1),
    Transition(FALLING, 0, 1, 1.0, 1),
    Transition(NEGATIVE, 0, 2, -1.0, 1),
    Transition(RISING, 0, 3, 10.0, END),
    Transition(RISING, 0, 1, 0.0, 1),
    Transition(RISING, 0, 1, -1.0, 0),
    Transition(RISING, 1, 3, 0.0, 0),
    Transition(RISING, 0, 2, 0.0, END),
]


def _settings(gamma: float, rate: float, explore: str) -> Settings:
    # Plenty of exploring, so that a sampled next move is often not the best.
    return Settings(
        gamma=gamma, learning_rate=rate, explore=explore, epsilon=0.6, boltzmann_alpha=0.2
    )


def _walk(rng: Random, length: int) -> list[Transition]:
    """Steps that follow on from each other, with every sign and size of number."""

    def pick(*things: float) -> float:
        return things[int(rng.random() * len(things))]

    transitions = []
    state = 0
    for _ in range(length):
        scale, shift = pick(1, 1, 1, 1e-5, 1e4), pick(0, -5, -5, -11)
        rows = [
            [scale * (round(rng.random() * 10, 2) + shift) for _ in range(4)] for _ in range(END)
        ]
        action, next_state = int(pick(0, 1, 2, 3)), int(pick(state, *range(END + 1)))
        if next_state != END and rng.random() < 0.2:  # ties, and cells never visited
            rows[next_state] = [pick(0, max(rows[next_state])) for _ in range(4)]
        if rng.random() < 0.15:
            rows[state][action] = 0.0
        reward = scale * pick(0, 0, -1, 1, 10, -100, 0.25, -0.04)
        transitions.append(Transition(_table(*map(tuple, rows)), state, action, reward, next_state))
        state = int(pick(*range(END))) if next_state == END else next_state
    return transitions


def probes() -> list[Probe]:
    """The last one repeats a transition over many episodes, which shows up a schedule."""
    rng = Random(1)
    plain = _settings(0.9, 0.25, "epsilon")
    found = [Probe(plain, [transition]) for transition in SIMPLE]
    found.append(Probe(plain, [SIMPLE[0], Transition(RISING, 1, 0, 5.0, 0)]))
    for gamma in (0.9, 0.5, 1.0, 0.0):
        for rate in (0.1, 0.7, 1.0):
            for explore in ("epsilon", "boltzmann"):
                found.append(Probe(_settings(gamma, rate, explore), _walk(rng, 10)))
    repeated = [Transition(*SIMPLE[which]) for which in (0, 3) * 60]
    return [*found, Probe(plain, repeated)]
