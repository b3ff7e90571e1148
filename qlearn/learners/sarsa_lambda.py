"""SARSA(lambda): share each surprise among the recent moves, the latest getting most.

    error = R + gamma * Q(s', a') - Q(s, a)
    every Q moves by learning_rate * error * its trace

A move's trace is set to 1 when it is made, and fades by gamma * lambda at each step.
"""

from random import Random

from qlearn.learners.sarsa import Sarsa
from qlearn.settings import Settings

FADED = 1e-4  # dropping fainter traces keeps a step's cost the same in any size of world


class SarsaLambda(Sarsa):
    trace_decay = 0.9  # lambda
    tunable = ["trace_decay"]
    limits = {"trace_decay": (0, 1)}

    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.traces: dict[tuple[int, int], float] = {}

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        target = reward + self.settings.gamma * self.plan(next_state, done)
        change = self.settings.learning_rate * (target - self.q[state][action])
        fade = self.settings.gamma * self.trace_decay

        self.traces[state, action] = 1.0
        remaining = {}
        for move, trace in self.traces.items():
            self.q[move[0]][move[1]] += change * trace
            if trace * fade > FADED:
                remaining[move] = trace * fade
        self.traces = remaining

    def end_episode(self) -> None:
        self.traces.clear()
        super().end_episode()

    def forget(self, state: int) -> None:
        for action in range(len(self.q[state])):
            self.traces.pop((state, action), None)
