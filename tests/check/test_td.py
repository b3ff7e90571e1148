from pathlib import Path

import pytest

import qlearn
from tests.helpers import write

TD = """
class Mine:
    predicts = True
    def __init__(self, q, settings, rng):
        self.q, self.settings, self.rng, self.turn = q, settings, rng, 0
    def choose(self, s):
        return self.rng.randrange(4)
    def learn(self, s, a, r, s2, done):
        error = r + self.settings.gamma * self.q[s2][0] - self.q[s][0]
        for move in range(4):
            self.q[s][move] += self.settings.learning_rate * error
"""


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("[s2][0]", "[s2][a]", []),
        ("self.settings.learning_rate", "0.1", ["own-numbers"]),
        ("self.settings.gamma * ", "", ["no-discount"]),
        ("[s2][0]", "[s][0]", ["max-at-old-state"]),
        ("self.q[s2][0]", "sum(self.q[s2])", ["sum-for-max"]),
        ("in range(4)", "in [a]", ["uneven-row"]),
        ("in range(4)", "in range(4 * (s != s2))", ["bump-skipped"]),
        ("predicts = True", "pass", ["not-a-predictor"]),
        ("randrange(4)", "randrange(3)", ["not-random"]),
        ("return self.rng.randrange(4)", "self.turn += 1; return self.turn % 4", ["not-random"]),
        ("return self.rng.randrange(4)", "pass", ["not-written"]),
    ],
)
def test_td_and_its_mistakes(old, new, names):
    assert old in TD
    verdict = qlearn.check(write(Path("mine.py"), TD.replace(old, new)), "td")
    assert [finding.id for finding in verdict.findings] == names
