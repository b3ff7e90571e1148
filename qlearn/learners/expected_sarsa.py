"""Expected SARSA: average over the next moves, each weighted by its chance of being chosen.

target = R + gamma * sum of P(a') * Q(s', a')
"""

from math import exp, fsum

from qlearn.learner import QLearner


class ExpectedSarsa(QLearner):
    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        expected = 0.0
        if not done:
            values = self.q[next_state]
            for chance, value in zip(self.chances(values), values):
                expected += chance * value
        target = reward + self.settings.gamma * expected
        self.q[state][action] += self.settings.learning_rate * (target - self.q[state][action])

    def chances(self, values: list[float]) -> list[float]:
        """How likely `choose` is to pick each move."""
        best = max(values)
        if self.settings.explore == "epsilon":
            any_move = self.settings.epsilon / len(values)
            best_move = any_move + (1 - self.settings.epsilon) / values.count(best)
            return [best_move if value == best else any_move for value in values]
        weights = [exp(self.settings.boltzmann_alpha * (value - best)) for value in values]
        total = fsum(weights)
        return [weight / total for weight in weights]
