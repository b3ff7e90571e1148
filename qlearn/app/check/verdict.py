"""The verdict on one file: the choice and the update are judged apart, then put together."""

from __future__ import annotations

from dataclasses import dataclass, replace

from qlearn.app.analysis.chances import move_chances
from qlearn.app.check import choice_mistakes, update_mistakes
from qlearn.app.check.choice import ChoiceJudge
from qlearn.app.check.dyna import judge_planning, judge_real_step
from qlearn.app.check.planner import judge_planner
from qlearn.app.check.sampling import Sample, Sampler
from qlearn.app.check.subject import (
    BLANK,
    Finding,
    Subject,
    error,
    from_fault,
    not_written,
    warning,
)
from qlearn.app.check.update import UpdateJudge
from qlearn.app.check.update_mistakes import Case, Stage
from qlearn.app.loading.faults import LearnerFault
from qlearn.app.loading.learner_code import learner_in
from qlearn.app.loading.planner_code import planner_in
from qlearn.app.loading.source import Source
from qlearn.settings import InputError, Settings

TASKS = {
    "q": "Q-learning",
    "sarsa": "SARSA",
    "expected_sarsa": "Expected SARSA",
    "dyna_q": "Dyna-Q",
    "planner": "value iteration",
}
SHARED_ROW = (
    "Every state shares one row, as [[0.0] * 4] * n does. Example: after q[0][0] = 1,"
    " q[1][0] should still be 0; yours is 1."
)


@dataclass
class Verdict:
    file: str
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return not has_error(self.findings)

    def lines(self) -> list[str]:
        lines = [f"{self.file}: {'ok' if self.ok else 'not right yet'}"]
        return lines + [f"{f.severity} [{f.id}] {f.message}" for f in self.findings]


def has_error(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def check_source(file: str, source: Source, task: str = "q") -> Verdict:
    """Run the code in this process, and judge it as the algorithm named by `task`."""
    try:
        if task == "planner":
            return Verdict(file, judge_planner(planner_in(source)))
        subject = Subject(learner_in(source, whole=False))
        with subject.calling():
            learner = subject.make(Settings(), BLANK)
    except LearnerFault as fault:
        return Verdict(
            file,
            [error("endless-loop" if fault.kind == "endless-loop" else "cannot-load", str(fault))],
        )
    except InputError as problem:
        return Verdict(file, [error("cannot-load", str(problem))])
    if task == "dyna_q" and not hasattr(learner, "planning_steps"):
        message = 'Give the class the lines planning_steps = 5 and tunable = ["planning_steps"].'
        return Verdict(file, [error("no-planning-steps", message)])
    return Verdict(file, list(dict.fromkeys(_judge(subject, task))))


def _judge(subject: Subject, task: str) -> list[Finding]:
    kind = subject.code.kind
    numbers: dict[str, float] = {"planning_steps": 0} if task == "dyna_q" else {}
    on_policy = task == "sarsa"
    chooser = ChoiceJudge(Sampler(subject, numbers, through_learn=on_policy))
    choice = chooser.findings() if hasattr(kind, "choose") else [not_written("choose")]
    if on_policy and not chooser.rules and hasattr(kind, "choose"):  # learn may be to blame
        chooser = ChoiceJudge(Sampler(subject, numbers, new_episodes=True))
        choice = chooser.findings()
    can_choose = bool(chooser.rules) and not any(f.id == "endless-loop" for f in choice)

    ahead = {"sarsa": update_mistakes.value_taken, "expected_sarsa": _expectation(chooser, choice)}
    judge = UpdateJudge(subject, ahead.get(task, update_mistakes.best_value), numbers, on_policy)
    if not hasattr(kind, "learn"):
        update = [not_written("learn")]
    elif on_policy and not can_choose:
        update = [warning("update-not-judged", "SARSA's update can be judged once choose works.")]
    elif task == "dyna_q":
        update = _judge_dyna(judge, can_choose)
    else:
        update = _judge_update(judge, can_choose)
    for method, findings in (("learn", update), ("choose", choice)):
        at = subject.code.fault(method, "")
        findings[:] = [
            it._replace(line=at.line if at.path == subject.code.path else 0) for it in findings
        ]
    return [error("shared-row", SHARED_ROW)] * subject.shares_rows + update + choice


def _judge_dyna(judge: UpdateJudge, can_choose: bool) -> list[Finding]:
    try:
        findings = judge_real_step(judge.subject) or _judge_update(judge, can_choose)
        if not has_error(findings):
            own_rate = any(finding.id == "own-rate-schedule" for finding in findings)
            findings += judge_planning(judge.subject, own_rate)
    except LearnerFault as fault:
        return [from_fault(fault, "learn")]
    return findings


def _judge_update(judge: UpdateJudge, can_choose: bool) -> list[Finding]:
    findings = judge.findings()
    if can_choose and any(finding.id in ("crash", "wrong-update") for finding in findings):
        after_choosing = replace(judge, choose_first=True).findings()
        if not has_error(after_choosing):
            message = "learn works only after choose, so steering with the arrow keys will fail."
            return [*after_choosing, warning("needs-choose", message)]
    return findings


def _expectation(chooser: ChoiceJudge, choice: list[Finding]) -> Stage:
    """Expected SARSA may average by the textbook's chances, or by those that it really uses."""
    allowed = [finding.id for finding in choice if finding.id in choice_mistakes.WARNINGS]

    def ahead(case: Case) -> list[float]:
        if not chooser.rules:
            return update_mistakes.expected_by_either_rule(case)
        rule = case.settings.explore if len(chooser.rules) == 2 else chooser.rules[0]
        settings = case.settings.but(explore=rule)
        own = choice_mistakes.predict(allowed, Sample(case.row, settings))
        return [update_mistakes.mean(c, case.row) for c in (move_chances(case.row, settings), own)]

    return ahead
