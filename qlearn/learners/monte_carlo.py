"""Monte Carlo: wait for the episode to end, then learn from what really followed each move.

    target = R1 + gamma * R2 + gamma^2 * R3 + ...

Only the first time that a move was made in the episode counts.
"""

from collections import deque
from random import Random

from qlearn.learner import QLearner
from qlearn.settings import Settings

LONGEST_EPISODE = 100_000  # older steps are let go, since an episode may never end


class MonteCarlo(QLearner):
    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.episode: deque[tuple[int, int, float]] = deque(maxlen=LONGEST_EPISODE)
        self.forgotten: set[int] = set()  # cells built over since this episode passed them
        self.guess = 0.0  # at all that follows the newest step, in case the episode is cut

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        self.episode.append((state, action, reward))
        self.guess = 0.0 if done else max(self.q[next_state])
        if done:
            self.end_episode()

    def end_episode(self) -> None:
        targets = {}
        target = self.guess
        while self.episode:
            state, action, reward = self.episode.pop()
            target = reward + self.settings.gamma * target
            targets[state, action] = target  # going backwards, the first visit is written last

        rate = self.settings.learning_rate
        for (state, action), target in targets.items():
            if state not in self.forgotten:
                self.q[state][action] += rate * (target - self.q[state][action])
        self.forgotten.clear()

    def forget(self, state: int) -> None:
        self.forgotten.add(state)
