"""Dyna-Q: remember what each move did, and between real steps learn from those memories."""

from random import Random

from qlearn.learner import QLearner
from qlearn.settings import Settings


class DynaQ(QLearner):
    planning_steps = 5  # memories replayed after each real step
    tunable = ["planning_steps"]
    limits = {"planning_steps": (0, 10_000)}

    def __init__(self, q: list[list[float]], settings: Settings, rng: Random) -> None:
        super().__init__(q, settings, rng)
        self.model: dict[tuple[int, int], tuple[float, int, bool]] = {}  # the latest outcome
        self.visited: list[int] = []
        self.tried: dict[int, list[int]] = {}  # the actions, in each visited state

    def learn(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        super().learn(state, action, reward, next_state, done)
        self.remember(state, action, reward, next_state, done)
        for _ in range(self.planning_steps):
            state = self.visited[int(self.rng.random() * len(self.visited))]
            actions = self.tried[state]
            action = actions[int(self.rng.random() * len(actions))]
            reward, next_state, done = self.recall(state, action)
            QLearner.learn(self, state, action, reward, next_state, done)

    def remember(self, state: int, action: int, reward: float, next_state: int, done: bool) -> None:
        if state not in self.tried:
            self.visited.append(state)
            self.tried[state] = []
        if action not in self.tried[state]:
            self.tried[state].append(action)
        self.model[state, action] = (reward, next_state, done)

    def recall(self, state: int, action: int) -> tuple[float, int, bool]:
        return self.model[state, action]

    def forget(self, state: int) -> None:
        if state in self.tried:
            self.visited.remove(state)
            for action in self.tried.pop(state):
                del self.model[state, action]
