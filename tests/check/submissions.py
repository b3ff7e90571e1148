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

DOUBLE_Q = (
    Q
    + """
class Double(Agent):
    def __init__(self, q, settings, rng):
        super().__init__(q, settings, rng)
        self.tables = [[row[:] for row in q] for _ in (0, 1)]

    def learn(self, s, a, r, s2, done):
        gamma, rate = self.settings.gamma, self.settings.learning_rate
        mine, other = self.rng.sample(self.tables, 2)
        best = mine[s2].index(max(mine[s2]))
        mine[s][a] += rate * (r + gamma * other[s2][best] - mine[s][a])
        self.q[s][a] = (mine[s][a] + other[s][a]) / 2
"""
)

MONTE_CARLO = (
    Q
    + """
class MonteCarlo(Agent):
    moves = None

    def learn(self, s, a, r, s2, done):
        self.moves = (self.moves or []) + [(s, a, r)]

    def end_episode(self):
        total, gamma = 0, self.settings.gamma
        for s, a, r in reversed(self.moves):
            total = r + gamma * total
            self.q[s][a] += self.settings.learning_rate * (total - self.q[s][a])
        self.moves.clear()
"""
)

N_STEP_SARSA = (
    Q
    + """
class NStep(Agent):
    n, moves = 3, None
    tunable = ["n"]

    def learn(self, s, a, r, s2, done):
        self.moves = (self.moves or []) + [(s, a, r)]
        if len(self.moves) > self.n:
            self.update(self.moves[:-1], self.q[s][a])

    def end_episode(self):
        while self.moves:
            self.update(self.moves, 0)
        self.moves = None

    def update(self, moves, ahead):
        gamma = self.settings.gamma
        total = sum(gamma**k * move[2] for k, move in enumerate(moves))
        total += gamma ** len(moves) * ahead
        s, a, _ = self.moves.pop(0)
        self.q[s][a] += self.settings.learning_rate * (total - self.q[s][a])
"""
)

SARSA_LAMBDA = (
    SARSA
    + """
class Traces(Agent):
    trace_decay = 0.8

    def learn(self, s, a, r, s2, done):
        gamma = self.settings.gamma
        self.kept = None if done else self.pick(s2)
        error = r + (0 if done else gamma * self.q[s2][self.kept]) - self.q[s][a]
        self.visits[s, a] = 1.0
        for (state, action), trace in self.visits.items():
            self.q[state][action] += self.settings.learning_rate * error * trace
            self.visits[state, action] *= gamma * self.trace_decay

    def end_episode(self):
        self.kept = None
        self.visits.clear()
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
    "double_q": DOUBLE_Q,
    "monte_carlo": MONTE_CARLO,
    "n_step_sarsa": N_STEP_SARSA,
    "sarsa_lambda": SARSA_LAMBDA,
    "dyna_q": DYNA_Q,
    "planner": PLANNER,
}
