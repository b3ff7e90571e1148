"""TD(0) prediction: move at random, and learn what each cell is worth to a robot that does so.

    V(s) = V(s) + learning_rate * (R + gamma * V(s') - V(s))

It looks for no better way to move. V(s) is kept in every entry of the row q[s].
"""

from qlearn.learner import QLearner


class TD(QLearner):
    predicts = True  # so it is held against the random policy's values, not the best ones

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        target = reward if done else reward + self.settings.gamma * self.q[next_state][0]
        old = self.q[state][0]
        new = old + self.settings.learning_rate * (target - old)
        self.q[state] = [new] * len(self.q[state])

    def choose(self, state: int) -> int:
        return int(self.rng.random() * len(self.q[state]))
