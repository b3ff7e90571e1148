"""Q-learning: how the robot chooses a move, and what it learns from it. START HERE.

Q(s, a) is the robot's guess at the total reward to come if it makes move a in cell s.
After each move, which pays a reward R and ends in cell s', it improves that guess:

    target  = R + gamma * max Q(s', a')                                (see learn)
    Q(s, a) = Q(s, a) + learning_rate * (target - Q(s, a))

At the usual learning rate of 1, that is simply Q(s, a) = R + gamma * max Q(s', a').

It chooses at random, but favours the moves that look good:

    P(a) = exp(alpha * Q(s, a)) / sum of exp(alpha * Q(s, a'))         (see boltzmann)

Change this file and save it: an open window runs your new code at once.
"""

from bisect import bisect
from math import exp
from random import Random

from qlearn.settings import Settings


class QLearner:
    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        self.q = q  # q[state][action]; actions 0 to 3 are usually north, east, south, west
        self.settings = settings
        self.rng = rng  # rng.random() is a number from 0 up to, but never, 1

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        """Improve Q(state, action), now that we have seen what the move does."""
        if done:
            target = reward  # the episode is over, so nothing more is to come
        else:
            target = reward + self.settings.gamma * max(self.q[next_state])
        old = self.q[state][action]
        self.q[state][action] = old + self.settings.learning_rate * (target - old)

    def choose(self, state: int) -> int:
        """Pick the next move."""
        if self.settings.explore == "epsilon":
            return self.epsilon_greedy(self.q[state])
        return self.boltzmann(self.q[state])

    def boltzmann(self, values: list[float]) -> int:
        """Any move can come up; the higher its Q, the likelier it is."""
        alpha = self.settings.boltzmann_alpha
        best = max(values)  # taking this off every Q keeps the chances, and exp() cannot overflow

        # Lay the weights end to end, throw a dart at them, and see which one it hits.
        ends = []
        total = 0.0
        for value in values:
            total += exp(alpha * (value - best))
            ends.append(total)
        dart = self.rng.random() * total
        return bisect(ends, dart)  # how many of the ends the dart has passed

    def epsilon_greedy(self, values: list[float]) -> int:
        """With chance epsilon any move at all; otherwise the best one."""
        if self.rng.random() < self.settings.epsilon:
            return int(self.rng.random() * len(values))
        best = max(values)
        if values.count(best) == 1:
            return values.index(best)
        return self.break_tie(values)

    def break_tie(self, values: list[float]) -> int:
        """Draw lots among the best moves, or a new robot would only ever go north."""
        best = max(values)
        tied = [action for action, value in enumerate(values) if value == best]
        return tied[int(self.rng.random() * len(tied))]
