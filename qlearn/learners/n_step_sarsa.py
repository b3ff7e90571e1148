"""n-step SARSA: wait for n real rewards before guessing at the rest.

target = R1 + gamma * R2 + ... + gamma^(n-1) * Rn + gamma^n * Q(sn, an)
"""

from collections import deque
from random import Random

from qlearn.learners.sarsa import Sarsa
from qlearn.settings import Settings


class NStepSarsa(Sarsa):
    n = 4
    tunable = ["n"]
    limits = {"n": (1, 1000)}

    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.waiting: deque[tuple[int, int, float]] = deque()  # state, action, reward
        self.guess = 0.0  # at all that follows the newest step

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        self.waiting.append((state, action, reward))
        self.guess = self.plan(next_state, done)
        self.update_until(0 if done else self.n - 1)

    def update_until(self, still_waiting: int) -> None:
        gamma, rate = self.settings.gamma, self.settings.learning_rate
        while len(self.waiting) > still_waiting:
            target = self.guess
            for _, _, reward in reversed(self.waiting):
                target = reward + gamma * target
            state, action, _ = self.waiting.popleft()
            self.q[state][action] += rate * (target - self.q[state][action])

    def end_episode(self) -> None:
        self.update_until(0)  # after a cut, the last steps make do with fewer rewards
        super().end_episode()

    def forget(self, state: int) -> None:
        if any(state == step[0] for step in self.waiting):
            self.update_until(0)  # now, so that nothing is written to this cell later
