"""Judges `choose`, by how often each action comes up."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations

from qlearn.app.analysis.chances import move_chances
from qlearn.app.check import choice_mistakes as known
from qlearn.app.check.sampling import DRAWS, SECOND_LOOK, SUSPICIOUS, Sample, Sampler
from qlearn.app.check.subject import END, Finding, error, from_fault, not_written, warning
from qlearn.app.loading.faults import LearnerFault
from qlearn.app.loading.table import best_moves, greedy_move
from qlearn.settings import Settings

ROW = (1.0, 4.0, 2.0, 3.0)
KNOB = {"epsilon": "epsilon", "boltzmann": "boltzmann_alpha"}
CASES = {  # a row, and the setting of its rule's knob
    "epsilon": [
        (ROW, 0.2),
        ((5, 1, 2, 3), 0.2),
        ((-4, -3, -1, -2), 0.2),
        ((2, -1, 3, 6), 0.6),
        ((1, 2, 4, 3), 1.0),
        ((0, 1, 3, 2), 0.03),
    ],
    "boltzmann": [
        (ROW, 0.5),
        ((1.5, 0, 0.5, 1), 2.0),
        ((-4, -1, -3, -2), 0.5),
        ((0, 0, 0, 0), 0.5),
        ((-20, 25, 28, 30), 0.2),
        ((0.004, -0.002, 0.001, 0.004), 100.0),
    ],
}
UNWRITTEN = ("not-written", "no-result")
AGE = 4000  # steps and episodes, for a schedule to show


def _sample(rule: str, row: tuple[float, ...], knob: float, state: int = 1) -> Sample:
    settings = Settings(explore=rule, learning_rate=0.5, **{KNOB[rule]: knob})
    return Sample(tuple(map(float, row)), settings, state)


def _right(sample: Sample) -> list[float]:
    return move_chances(sample.row, sample.settings)


class ChoiceJudge:
    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        self.rules: list[str] = []  # those that the learner implements

    def findings(self) -> list[Finding]:
        try:
            first = {rule: self._look(rule) for rule in KNOB}
            written = [rule for rule in KNOB if not _is_unwritten(first[rule])]
            faults = [first[rule].fault for rule in written or KNOB]
            if faults[0] and all(faults):
                silent = not written and faults[0].kind == "no-result"
                return [not_written("choose", True) if silent else from_fault(faults[0], "choose")]
            self.rules = self._rules_followed(first) if len(written) == 2 else written
            return [finding for rule in self.rules for finding in self._judge(rule)]
        except LearnerFault as fault:
            return [from_fault(fault, "choose")]

    def _look(self, rule: str, **settings: float) -> Sample:
        return self.sampler.draw(Sample(ROW, Settings(explore=rule, **settings)), 800)

    def _rules_followed(self, first: dict[str, Sample]) -> list[str]:
        """A choose may ignore settings.explore, and always follow one rule."""
        corners = [(epsilon, alpha) for epsilon in (0, 1) for alpha in (0.2, 3)]
        by_epsilon, by_boltzmann = (
            [self._look(rule, epsilon=e, boltzmann_alpha=a) for e, a in corners] for rule in KNOB
        )
        shares = first["boltzmann"].shares
        graded = abs(shares[3] - shares[0]) > 0.1  # only Boltzmann tells poor moves apart
        if not any(map(Sample.differs_from, by_epsilon, by_boltzmann)):
            heeds_epsilon = by_epsilon[0].differs_from(by_epsilon[2])
            heeds_alpha = by_epsilon[0].differs_from(by_epsilon[1])
            return ["boltzmann" if heeds_alpha or (graded and not heeds_epsilon) else "epsilon"]
        has_boltzmann = graded or first["boltzmann"].fault or self._reads_alpha()
        return list(KNOB) if has_boltzmann else ["epsilon"]

    def _reads_alpha(self) -> bool:
        read = []

        class Watched(Settings):
            def __getattribute__(self, name: str) -> object:
                read.append(name)
                return super().__getattribute__(name)

        self.sampler.draw(Sample(ROW, Watched()), 5)
        return "boltzmann_alpha" in read

    def _judge(self, rule: str) -> list[Finding]:
        draw = self.sampler.draw
        samples = [
            draw(_sample(rule, *case, n % 3), DRAWS) for n, case in enumerate(CASES[rule], 1)
        ]
        for sample in samples:
            if sample.fits(_right(sample)) and not sample.fits(_right(sample), SUSPICIOUS):
                draw(sample, SECOND_LOOK * DRAWS)
        if rule == "epsilon":  # with no exploring, every order of the values and every size
            for number, order in enumerate(permutations((1, 2, 3, 4))):
                shift, scale = (0, -5, -4, -2)[number % 4], (1, 1, 1, 1e-9, 1e6)[number % 5]
                row = tuple((value + shift) * scale for value in order)
                samples.append(draw(_sample(rule, row, 0.0, number % 3), 400 if number < 2 else 40))

        if len(set().union(*(sample.counts for sample in samples))) == 1:
            return [error("not-written", "choose is not written yet: it always gives one action.")]
        mistakes = known.fitting(rule, samples)
        if (mistakes is None or "wrong-coin" in mistakes) and self._has_schedule(rule, samples):
            message = f"{KNOB[rule]} follows a schedule of its own, not its setting."
            return [warning("own-exploring-schedule", message)]
        if mistakes is None:
            wrong = next(sample for sample in samples if not sample.fits(_right(sample)))
            return [error("wrong-choice", f"The chances are wrong. {wrong.example(_right(wrong))}")]

        findings = [self._named(name, list(mistakes), samples) for name in mistakes]
        if any(finding.severity == "error" for finding in findings):
            return findings
        findings += self._ties() if rule == "epsilon" else self._overflow()
        return self._goes_stale(rule) or findings

    def _goes_stale(self, rule: str) -> list[Finding]:
        """One learner, a new best move in each episode: it must follow the table as it is now."""
        sampler, subject = self.sampler, self.sampler.subject
        rows = [tuple(10.0 * (action == best % 4) for action in range(4)) for best in range(24)]
        samples = [_sample(rule, row, 0.0 if rule == "epsilon" else 3.0) for row in rows]
        with subject.calling():
            learner = sampler.new_learner(samples[0])
        for sample in samples:
            Sampler(subject, sampler.numbers).draw(sample, 1, learner)
            if not sample.fault and set(sample.counts) != set(best_moves(sample.row)):
                # Its own schedule may have set it exploring again, as a floor on epsilon does.
                again = sampler.draw(Sample(sample.row, sample.settings), DRAWS, learner)
                if 0.5 < again.shares[greedy_move(sample.row)] < 1:
                    return []
                message = "choose gives a move that it picked earlier, for other values."
                return [error("stale-choice", f"{message} {sample.example(_right(sample))}")]
            try:
                with subject.calling():
                    learner.learn(sample.state, 0, 0.0, END, True)
                    subject.end_episode(learner)
            except LearnerFault:
                break  # it is for the update's judge to report
        return []

    def _named(self, name: str, mistakes: list[str], samples: list[Sample]) -> Finding:
        mistakes.remove(name)
        wrong = [sample for sample in samples if not sample.fits(_right(sample))]
        shown = next((s for s in wrong if not known.accounts_for(mistakes, s, samples)), wrong[0])
        kind = warning if name in known.WARNINGS else error
        return kind(name, f"{known.MESSAGES[name]} {shown.example(_right(shown))}")

    def _has_schedule(self, rule: str, samples: list[Sample]) -> bool:
        """Does it explore all four moves when young, and come to prefer the best with age?"""
        sampler, subject = self.sampler, self.sampler.subject
        young, old = _sample(rule, ROW, 0.6), _sample(rule, ROW, 0.6)
        for _ in range(250):
            sampler.draw(young, 2)
        with subject.calling():
            learner = sampler.new_learner(old)
            for _ in range(AGE):
                with suppress(Exception):
                    action = learner.choose(old.state)
                    learner.learn(old.state, action, ROW[action], END, True)
                with suppress(Exception):
                    subject.end_episode(learner)
        sampler.draw(old, DRAWS, learner)
        if len(young.counts) < 4 or old.shares[1] < young.shares[1] + 0.1:
            return False
        aged = [sampler.draw(Sample(s.row, s.settings), 200, learner) for s in samples]
        clear = [sample for sample in aged if max(sample.row) - sorted(sample.row)[-2] >= 1]
        return all(greedy_move(sample.shares) in best_moves(sample.row) for sample in clear)

    def _ties(self) -> list[Finding]:
        rows = ((1, 5, 2, 5), (0, 0, 0, 0), (-2, -7, -2, -2))
        samples = [self.sampler.draw(_sample("epsilon", row, 0.0), 600) for row in rows]
        for sample in samples:
            if sample.fault or set(sample.counts) - set(best_moves(sample.row)):
                message = "When values tie, the move chosen is not one of the best."
                return [error("wrong-choice", f"{message} {sample.example(_right(sample))}")]
        for sample in samples:
            if not sample.fits(_right(sample)):
                how = "always go to the same action" if len(sample.counts) == 1 else "are not fair"
                message = f"Ties {how}, so a new robot keeps to one direction."
                return [warning("ties-not-random", f"{message} {sample.example(_right(sample))}")]
        return []

    def _overflow(self) -> list[Finding]:
        for shift in (4000, -4000):
            row = tuple(value + shift for value in ROW)
            sample = self.sampler.draw(_sample("boltzmann", row, 0.5), 600)
            if not sample.fits(_right(sample)):
                message = "The exponential overflows or vanishes on large values."
                return [warning("overflow", f"{message} {sample.example(_right(sample))}")]
        return []


def _is_unwritten(sample: Sample) -> bool:
    return bool(sample.fault and sample.fault.kind in UNWRITTEN and not sample.counts)
