"""Dyna-Q+: in planning, a move that has not been tried for a while earns a bonus.

    planned reward = R + kappa * sqrt(steps since the move was last made)

So the robot goes back to look, and notices when the world has changed.
"""

from math import sqrt
from random import Random

from qlearn.learners.dyna_q import DynaQ
from qlearn.settings import Settings


class DynaQPlus(DynaQ):
    kappa = 0.001
    tunable = [*DynaQ.tunable, "kappa"]
    limits = {**DynaQ.limits, "kappa": (0, 1000)}

    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.clock = 0
        self.last_made: dict[tuple[int, int], int] = {}

    def remember(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        if state not in self.tried:
            # Untried moves can earn the bonus too: suppose that they stay put and pay nothing.
            for untried in range(len(self.q[state])):
                super().remember(state, untried, 0.0, state, False)
                self.last_made[state, untried] = 0
        super().remember(state, action, reward, next_state, done)
        self.clock += 1
        self.last_made[state, action] = self.clock

    def recall(self, state: int, action: int) -> tuple[float, int, bool]:
        reward, next_state, done = self.model[state, action]
        bonus = self.kappa * sqrt(self.clock - self.last_made[state, action])
        return reward + bonus, next_state, done
