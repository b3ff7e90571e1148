"""Double Q-learning: keep two tables. One picks the best next move, and the other values it.

    A(s, a) moves toward R + gamma * B(s', best move by A), or the other way round

A lucky overestimate in one table is then not believed. `q` is the mean of the two.
"""

from random import Random

from qlearn.learner import QLearner
from qlearn.settings import Settings


class DoubleQ(QLearner):
    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.rows: dict[int, tuple[list[float], list[float]]] = {}  # of A and B, once updated

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        if state not in self.rows:
            self.rows[state] = (self.q[state].copy(), self.q[state].copy())
        picker, judge = (0, 1) if self.rng.random() < 0.5 else (1, 0)

        target = reward
        if not done:
            ahead = self.rows.get(next_state) or (self.q[next_state], self.q[next_state])
            best_move = self.break_tie(ahead[picker])
            target += self.settings.gamma * ahead[judge][best_move]

        here = self.rows[state]
        here[picker][action] += self.settings.learning_rate * (target - here[picker][action])
        self.q[state][action] = (here[0][action] + here[1][action]) / 2

    def forget(self, state: int) -> None:
        self.rows.pop(state, None)
