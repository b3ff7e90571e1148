"""Correct learners in a student's style. Tests make mistakes in them by replacing some text."""

Q = """
import math
import random

class Agent:
    def __init__(self, q, settings, rng):
        self.q = q
        self.settings, self.rng = settings, rng
        self.previous, self.visits, self.kept = 0, {}, None

    def learn(self, s, a, r, s2, done):
        gamma, rate, old = self.settings.gamma, self.settings.learning_rate, self.q[s][a]
        ahead = max(self.q[s2])
        target = r if done else r + gamma * ahead
        new = old + rate * (target - old)
        self.q[s][a] = new

    def choose(self, s):
        return self.pick(s)

    def pick(self, s):
        row, alpha, epsilon = self.q[s], self.settings.boltzmann_alpha, self.settings.epsilon
        best = max(row)
        if self.settings.explore == "boltzmann":
            weights = [math.exp(alpha * (v - best)) for v in row]
            return self.rng.choices(range(4), weights)[0]
        if self.rng.random() < epsilon:
            return self.rng.randrange(4)
        move = self.rng.choice([a for a in range(4) if row[a] == best])
        return move
"""

SARSA = Q.replace(
    "ahead = max(self.q[s2])",
    "self.kept = None if done else self.pick(s2); ahead = 0 if done else self.q[s2][self.kept]",
).replace(
    "return self.pick(s)",
    "kept, self.kept = self.kept, None; return self.pick(s) if kept is None else kept",
)

EXPECTED_SARSA = Q.replace('self.settings.explore == "boltzmann"', "False").replace(
    "ahead = max(self.q[s2])",
    "e = self.settings.epsilon; ahead = (1 - e) * max(self.q[s2]) + e * sum(self.q[s2]) / 4",
)

DYNA_Q = (
    Q
    + """
class Dyna(Agent):
    planning_steps = 5
    tunable = ["planning_steps"]

    def learn(self, s, a, r, s2, done):
        super().learn(s, a, r, s2, done)
        self.visits[s, a] = (r, s2, done)
        for _ in range(self.planning_steps):
            key = self.rng.choice(list(self.visits))
            super().learn(*key, *self.visits[key])
"""
)

PLANNER = """
def sweep(world, values, gamma):
    new = list(values)
    for s in world.states:
        worth = [
            sum(p * (r + gamma * values[t]) for p, t, r, done in world.outcomes(s, a))
            for a in range(4)
        ]
        new[s] = max(worth)
    return new
"""

BY_TASK = {
    "q": Q,
    "sarsa": SARSA,
    "expected_sarsa": EXPECTED_SARSA,
    "dyna_q": DYNA_Q,
    "planner": PLANNER,
}
