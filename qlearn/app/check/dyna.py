"""Judges the planning of a Dyna-Q learner."""

from __future__ import annotations

from math import isclose

from qlearn.app.check.probes import RISING
from qlearn.app.check.subject import BLANK, END, Finding, Subject, error
from qlearn.app.loading.table import Table
from qlearn.app.text import count, short
from qlearn.settings import Settings

HALVES = Settings(gamma=0.5, learning_rate=0.5)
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


def _first_step(subject: Subject, planning_steps: int) -> tuple[int | None, str]:
    """How many updates a first step makes (None if they are wrong ones), and it as an example.

    With one memory, each planning step repeats the real update, closing a tenth of the gap.
    """
    with subject.calling():
        settings = Settings(gamma=0.5, learning_rate=0.1)
        learner = subject.make(settings, RISING, planning_steps=planning_steps)
        subject.learn(learner, 0, 0, 5.0, 1, False)
        new = subject.read(learner)[0][0]
    after = [10 - 8 * 0.9**updates for updates in range(102)]  # from 2, toward 5 + 0.5 * 10
    made = next((n for n, value in enumerate(after) if isclose(new, value, rel_tol=1e-6)), None)
    return made, (
        f"Example: with planning_steps {planning_steps}, gamma 0.5, learning_rate 0.1, q[0][0] = 2"
        " and 10 the best value in q[1], a first step learn(state=0, action=0, reward=5,"
        f" next_state=1, done=False) should make q[0][0] {short(after[1 + planning_steps], 7)};"
        f" yours makes it {short(new, 7)}."
    )


def judge_real_step(subject: Subject) -> list[Finding]:
    """The update can be judged only if planning_steps 0 leaves exactly that."""
    made, example = _first_step(subject, 0)
    with_planning, _ = _first_step(subject, 3)
    if made == 0 and with_planning:
        return [error("no-real-update", f"Only memories are learned from, not the step. {example}")]
    if made and made > 1 and with_planning in (made, made + 3):
        message = "The number of planning updates is not self.planning_steps."
        return [error("planning-wrong", f"{message} {example}")]
    return []


def judge_planning(subject: Subject, own_rate: bool) -> list[Finding]:
    if own_rate:  # there is no telling how far each update goes, only that some are made
        story = STORIES[0][2]
        if _after(subject, story, 0) == _after(subject, story, PLENTY):
            return [error("no-planning", f"{PLENTY} planning steps give the same table as none.")]
        return []
    counts = {steps: _first_step(subject, steps) for steps in (3, 1, 6)}
    if all(made == 1 for made, _ in counts.values()):
        return [error("no-planning", f"No planning follows the real step. {counts[3][1]}")]
    for steps, (made, example) in counts.items():
        if made != 1 + steps:
            problem = "Planning makes the wrong update."
            if made:
                problem = f"Planning makes {count(made - 1, 'update')} where {steps} are asked for."
            return [error("planning-wrong", f"{problem} {example}")]
    return _judge_stories(subject)


def _after(subject: Subject, story: list[Memory], planning_steps: int) -> Table:
    with subject.calling():
        learner = subject.make(HALVES, BLANK, planning_steps=planning_steps)
        for state, action, reward, next_state in story:
            subject.learn(learner, state, action, reward, next_state, next_state == END)
            if next_state == END:
                subject.end_episode(learner)
        return subject.read(learner)


def _judge_stories(subject: Subject) -> list[Finding]:
    for name, problem, story in STORIES:
        table = _after(subject, story, PLENTY)
        right = list(map(list, BLANK))
        latest = {(state, action): rest for state, action, *rest in story}
        for _ in range(60):
            for (state, action), (reward, landing) in latest.items():
                right[state][action] = reward + HALVES.gamma * max(right[int(landing)])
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
