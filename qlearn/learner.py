"""Q-learning: how the robot chooses a move, and what it learns from it. START HERE.

Q(s, a) is the robot's guess at the total reward to come if it makes move a in cell s.
After each move, which pays a reward R and ends in cell s', it improves that guess:

    Q(s, a) = R + gamma * max Q(s', a')                                (see learn)

It chooses at random, but favours the moves that look good:

    P(a) = exp(alpha * Q(s, a)) / sum of exp(alpha * Q(s, a'))         (see boltzmann)

Change this file and save it: an open window runs your new code at once.
"""

from math import exp
from random import Random

from qlearn.settings import Settings

NORTH, EAST, SOUTH, WEST = ACTIONS = (0, 1, 2, 3)


class QLearner:
    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        self.q = q  # q[state][action]: a row of four values for each cell
        self.settings = settings
        self.rng = rng  # rng.random() is a number from 0 up to, but never, 1

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        """Improve Q(state, action), now that we have seen what the move does."""
        if done:
            target = reward  # the episode is over, so nothing more is to come
        else:
            target = reward + self.settings.gamma * max(self.q[next_state])

        # Go part of the way to the target. At learning rate 1, Q becomes the target.
        rate = self.settings.learning_rate
        values = self.q[state]
        values[action] = (1.0 - rate) * values[action] + rate * target

    def choose(self, state: int) -> int:
        """Pick the next move."""
        if self.settings.explore == "epsilon":
            return self.epsilon_greedy(self.q[state])
        return self.boltzmann(self.q[state])

    def boltzmann(self, values: list[float]) -> int:
        """Any move can come up; the higher its Q, the likelier it is."""
        alpha = self.settings.boltzmann_alpha
        q_north, q_east, q_south, q_west = values

        # Taking the best value off every Q leaves the chances the same,
        # and keeps exp() from overflowing when rewards are huge.
        best = max(q_north, q_east, q_south, q_west)
        north = exp(alpha * (q_north - best))
        east = exp(alpha * (q_east - best))
        south = exp(alpha * (q_south - best))
        west = exp(alpha * (q_west - best))

        # Lay the four weights end to end, and throw a dart at them.
        dart = self.rng.random() * (north + east + south + west)
        if dart < north:
            return NORTH
        if dart < north + east:
            return EAST
        if dart < north + east + south:
            return SOUTH
        return WEST

    def epsilon_greedy(self, values: list[float]) -> int:
        """With chance epsilon any move at all; otherwise the best one."""
        if self.rng.random() < self.settings.epsilon:
            return int(self.rng.random() * 4)

        north, east, south, west = values
        if north > east and north > south and north > west:
            return NORTH
        if east > north and east > south and east > west:
            return EAST
        if south > north and south > east and south > west:
            return SOUTH
        if west > north and west > east and west > south:
            return WEST
        return self.break_tie(values)

    def break_tie(self, values: list[float]) -> int:
        """Draw lots among the best moves, or a new robot would only ever go north."""
        best = max(values)
        tied = []
        for action in ACTIONS:
            if values[action] == best:
                tied.append(action)
        return tied[int(self.rng.random() * len(tied))]
