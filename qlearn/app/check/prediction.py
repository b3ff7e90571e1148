"""What TD(0) must do beyond its update: be known as a predictor, and move evenly at random."""

from __future__ import annotations

from collections import Counter
from itertools import product

from qlearn.app.check.counting import CERTAIN, surprise
from qlearn.app.check.findings import Finding, found, from_fault, not_written
from qlearn.app.check.subject import ACTIONS, FIRST, SECOND, Step, Subject
from qlearn.app.loading.faults import LearnerFault

DRAWS = 2400


def judge_predictor(subject: Subject) -> list[Finding]:
    """A bump changes the row that it looks ahead to, so the invented episodes leave bumps out."""
    with subject.calling():
        learner = subject.make(FIRST)
        old = subject.row(learner, 1)
        subject.learn(learner, Step(1, subject.any_action(learner, 1), -5.0, 1, False))
        subject.end_episode(learner)
        skips_bumps = subject.row(learner, 1) == old
    faults = {"bump-skipped": skips_bumps, "not-a-predictor": not subject.code.predicts}
    return [found(name) for name in faults if faults[name]]


def judge_random_choice(subject: Subject) -> list[Finding]:
    """Choices are counted in pairs, so that taking the moves in turn does not pass for luck."""
    for settings in (FIRST.but(epsilon=0.1), SECOND):
        try:
            with subject.calling():
                learner = subject.make(settings)
                actions = [subject.choose(learner, 1) for _ in range(2 * DRAWS)]
        except LearnerFault as fault:
            unwritten = fault.kind == "no-result"
            return [not_written("choose", True) if unwritten else from_fault(fault, "choose")]
        counts = Counter(zip(actions[::2], actions[1::2]))
        due = [1 / len(ACTIONS) ** 2] * DRAWS
        for pair in product(ACTIONS, ACTIONS):
            if abs(surprise(due, counts[pair])) > CERTAIN:
                detail = (
                    f"Example: action {pair[0]} and then {pair[1]} should come about"
                    f" {sum(due):.0f} times in {DRAWS:,} pairs; yours came {counts[pair]:,} times."
                )
                return [found("not-random", detail)]
    return []
