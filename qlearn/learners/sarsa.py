"""SARSA: learn from the move that will really be made next, not from the best one.

    target = R + gamma * Q(s', a')

So it counts the cost of its own exploring, and keeps away from cliffs.
"""

from __future__ import annotations

from qlearn.learner import QLearner


class Sarsa(QLearner):
    planned: tuple[int, int] | None = None  # s' and a': the move that learn counted on

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        target = reward + self.settings.gamma * self.plan(next_state, done)
        self.q[state][action] += self.settings.learning_rate * (target - self.q[state][action])

    def plan(self, next_state: int, done: bool) -> float:
        """Choose the next move now, and return its Q."""
        if done:
            self.planned = None
            return 0.0
        next_action = super().choose(next_state)
        self.planned = (next_state, next_action)
        return self.q[next_state][next_action]

    def choose(self, state: int) -> int:
        if self.planned and self.planned[0] == state:
            return self.planned[1]
        return super().choose(state)

    def end_episode(self) -> None:
        self.planned = None
