"""Judges the planning of a Dyna-Q learner, whose real update is already known to be right."""

from __future__ import annotations

from math import isclose

from qlearn.settings import Settings
from qlearn.text import short
from qlearn.tutor.check.probes import RISING
from qlearn.tutor.check.subject import BLANK, END, Finding, Subject, error

PLENTY = 600  # planning steps: enough for a few memories to settle

Memory = tuple[int, int, float, int]  # state, action, reward, next state
STORIES: list[tuple[str, str, list[Memory]]] = [
    (
        "planning-forgets",
        "Planning does not replay every earlier move, with the reward and next state it had.",
        [(0, 1, -1.0, 1), (1, 0, -2.0, 1), (1, 2, 0.0, 2), (2, 3, 8.0, END)],
    ),
    (
        "planning-forgets",
        "Planning does not replay the moves of earlier episodes.",
        [(0, 1, 0.0, 1), (1, 2, -4.0, END), (3, 0, 1.0, 1), (1, 3, 8.0, END)],
    ),
    (
        "stale-model",
        "The model keeps a move's old outcome; it should hold the latest.",
        [(0, 1, 0.0, 1), (1, 2, 8.0, END), (0, 1, 0.0, 1), (1, 2, 2.0, END)],
    ),
]


def judge_planning(subject: Subject) -> list[Finding]:
    return _judge_count(subject) or _judge_stories(subject)


def _judge_count(subject: Subject) -> list[Finding]:
    """With one memory, n planning steps repeat the real update n times."""
    settings = Settings(gamma=0.5, learning_rate=0.5)
    for steps in (1, 3, 6):
        with subject.calling():
            learner = subject.make(settings, RISING, planning_steps=steps)
            subject.learn(learner, 0, 0, 5.0, 1, False)
            new = subject.read(learner)[0][0]
        right = 10 - 8 * 0.5 ** (1 + steps)  # the target is 5 + 0.5 * 10, and Q was 2
        if not isclose(new, right, rel_tol=1e-6):
            name, problem = "planning-wrong", "Planning makes the wrong updates, or not as many."
            if isclose(new, 6):
                name, problem = "no-planning", "No planning follows the real step."
            return [
                error(
                    name,
                    f"{problem} Example: with planning_steps {steps}, gamma 0.5, learning_rate 0.5,"
                    " q[0][0] = 2 and 10 the best value in q[1], a first step learn(state=0,"
                    " action=0, reward=5, next_state=1, done=False) should make q[0][0]"
                    f" {short(right, 7)}; yours makes it {short(new, 7)}.",
                )
            ]
    return []


def _judge_stories(subject: Subject) -> list[Finding]:
    settings = Settings(gamma=0.5, learning_rate=0.5)
    for name, problem, story in STORIES:
        with subject.calling():
            learner = subject.make(settings, BLANK, planning_steps=PLENTY)
            for state, action, reward, next_state in story:
                subject.learn(learner, state, action, reward, next_state, next_state == END)
                if next_state == END:
                    subject.end_episode(learner)
            table = subject.read(learner)

        right = list(map(list, BLANK))
        latest = {(state, action): rest for state, action, *rest in story}
        for _ in range(60):
            for (state, action), (reward, landing) in latest.items():
                right[state][action] = reward + settings.gamma * max(right[int(landing)])
        for state, row in enumerate(right):
            for action, value in enumerate(row):
                if abs(table[state][action] - value) > 1e-4:
                    steps = ", ".join(f"({s}, {a}, {short(r)}, {to})" for s, a, r, to in story)
                    return [
                        error(
                            name,
                            f"{problem} Example: with gamma 0.5 and planning_steps {PLENTY}, after"
                            f" the steps (state, action, reward, next_state) {steps}, where {END}"
                            f" is a reward cell, q[{state}][{action}] should settle at"
                            f" {short(value)}; yours is {short(table[state][action])}.",
                        )
                    ]
    return []
