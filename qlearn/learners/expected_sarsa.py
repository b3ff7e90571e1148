"""Expected SARSA: average over the next moves, each weighted by its chance of being chosen.

target = R + gamma * sum of P(a') * Q(s', a')
"""

from qlearn.chances import move_chances
from qlearn.learner import QLearner


class ExpectedSarsa(QLearner):
    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        expected = 0.0
        if not done:
            values = self.q[next_state]
            for chance, value in zip(move_chances(values, self.settings), values):
                expected += chance * value
        target = reward + self.settings.gamma * expected
        self.q[state][action] += self.settings.learning_rate * (target - self.q[state][action])
