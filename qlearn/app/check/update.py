"""Judges `learn`: records what it does on each probe, then finds the formula that fits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from qlearn.app.check import update_mistakes as known
from qlearn.app.check.probes import Probe, Transition, probes
from qlearn.app.check.subject import (
    BLANK,
    END,
    STATES,
    Finding,
    Subject,
    error,
    from_fault,
    listed,
    not_written,
    warning,
)
from qlearn.app.check.update_mistakes import Case, Mistake, Stage
from qlearn.app.loading.faults import LearnerFault, bad_action, is_action
from qlearn.app.text import short

TOLERANCE = 1e-6  # of the size of the numbers given; loose enough for 32-bit floats


class WatchedReward(float):
    """Notices being used, which tells a lost result from an empty method."""

    used = False

    def _use(self, other: float) -> float:
        self.used = True
        return other

    __add__ = __radd__ = __sub__ = __mul__ = __rmul__ = _use


@dataclass
class UpdateJudge:
    subject: Subject
    ahead: Stage  # what the right update takes from the next state
    numbers: dict[str, float]
    on_policy: bool = False  # SARSA: the right value depends on the move chosen next
    choose_first: bool = False
    waits: bool | None = None  # some SARSAs make an update only at the next call of learn

    def findings(self) -> list[Finding]:
        try:
            cases = [case for probe in probes() for case in self._observe(probe)]
            return self._explain(cases)
        except LearnerFault as fault:
            return [from_fault(fault, "learn")]

    # What does it do?

    def _observe(self, probe: Probe) -> list[Case]:
        cases = []
        with self.subject.calling():
            learner = self.subject.make(probe.settings, probe.transitions[0].table, **self.numbers)
            for earlier, given in zip([None, *probe.transitions], probe.transitions):
                case = Case(given, probe.settings, earlier, (), None, probe.settings.learning_rate)
                if self._try(learner, case):
                    cases.append(case)
                if given.done or self.on_policy:
                    self.subject.end_episode(learner)
        return cases

    def _try(self, learner: Any, case: Case) -> bool:
        subject, given = self.subject, case.given
        subject.fill(learner, given.table)
        if self.choose_first:
            learner.choose(given.state)
        subject.learn(learner, *given[1:], given.done)
        if self.on_policy and not given.done:
            action = learner.choose(given.next_state)
            if not is_action(action, 4):
                raise bad_action(action, 4)
            case.next_action = int(action)
            if self.waits is None:
                self.waits = subject.read(learner) == given.table
            if self.waits:  # so give it a harmless one
                subject.learn(learner, given.next_state, action, case.row[action], END, True)
                learner.q[given.next_state][action] = case.row[action]
                if (given.next_state, action) == (given.state, given.action):
                    return False
        case.after = subject.read(learner)
        return True

    def _own_rates(self) -> list[Case]:
        """The cases again, each with the rate that the learner uses at that point in its life."""
        cases = []
        for probe in probes():
            # With an empty table and a reward of 1, the new value is the rate itself.
            bare = [given._replace(table=BLANK, reward=1.0) for given in probe.transitions]
            measured = {id(c.given): c for c in self._observe(Probe(probe.settings, bare))}
            twins = {id(given): measured.get(id(b)) for given, b in zip(probe.transitions, bare)}
            for case in self._observe(probe):
                if twin := twins[id(case.given)]:
                    rate = twin.after[case.given.state][case.given.action]
                    skipped = case.given.done and not rate  # which is a mistake, not a rate
                    cases.append(replace(case, rate=1.0 if skipped else rate))
        return cases

    # Which formula is that?

    def _explain(self, cases: list[Case]) -> list[Finding]:
        if all(case.after == case.given.table for case in cases):
            return [self._nothing_stored(cases[0])]
        if (mistakes := self._fitting(cases)) is not None:
            return self._report(mistakes, cases)

        own = self._own_rates()
        rates = [case.rate for case in own]
        if all(0 < rate <= 1 + TOLERANCE for rate in rates):
            mistakes = self._fitting(own)
            repeated = [case.rate for case in own[-100:] if not case.given.done]
            if mistakes is not None and max(repeated) - min(repeated) > TOLERANCE:
                message = "The learning rate follows a schedule of its own, not its setting."
                return [warning("own-rate-schedule", message), *self._report(mistakes, own)]
            if mistakes is not None and max(rates) - min(rates) < TOLERANCE:
                example = self._example(self._first_wrong(cases, []))
                fixed = f"{known.RATE_IGNORED} It always uses {short(rates[0])}. {example}"
                return [error("rate-ignored", fixed), *self._report(mistakes, own)]
        example = self._example(self._first_wrong(cases, []))
        return [error("wrong-update", f"The update gives a wrong value. {example}")]

    def _fitting(self, cases: list[Case]) -> Sequence[Mistake] | None:
        """The fewest known mistakes that account for every case; None if no two do."""
        mistakes = list(known.MISTAKES)
        repeats = {case.after[0] for case in cases[-100:] if not case.given.done}
        if len(repeats) > 1:  # the same transition gives different values
            mistakes.append(known.NOT_TAKEN if self.on_policy else known.SAMPLED)
        for size in (0, 1, 2):
            for some in combinations(mistakes, size):
                distinct = len({mistake.stage for mistake in some}) == size
                if distinct and all(self._fits(case, some) for case in cases):
                    return some
        return None

    def _predict(self, case: Case, mistakes: Sequence[Mistake]) -> list[float]:
        stages = {**known.RIGHT, "ahead": self.ahead}
        stages.update((mistake.stage, mistake.formula) for mistake in mistakes)
        values = [
            stored
            for reward in stages["reward"](case)
            for ahead in [*stages["ahead"](case), *[0.0] * case.given.done]
            for target in stages["target"](case, reward, ahead)
            for new in stages["blend"](case, target)
            for stored in stages["store"](case, new)
        ]
        # With no previous reward to use yet, such a learner may skip the update.
        at_first = not case.earlier or case.earlier.done
        return [*values, *[case.old for m in mistakes if m.id == "previous-reward" and at_first]]

    def _fits(self, case: Case, mistakes: Sequence[Mistake]) -> bool:
        given = case.given
        changed = _changed(case)
        if any(mistake.id == "stored-under-next-state" for mistake in mistakes):
            return all(state == given.next_state for state, _ in changed)
        if set(changed) - {(given.state, given.action)}:
            return False
        new = case.after[given.state][given.action]
        size = max(abs(given.reward), *map(abs, (*given.table[given.state], *case.row)))
        return any(abs(new - value) <= TOLERANCE * size for value in self._predict(case, mistakes))

    # Saying so

    def _first_wrong(self, cases: list[Case], allowing: Sequence[Mistake]) -> Case:
        wrong = [case for case in cases if not self._fits(case, [])]
        return next((case for case in wrong if not self._fits(case, allowing)), wrong[0])

    def _report(self, mistakes: Sequence[Mistake], cases: list[Case]) -> list[Finding]:
        findings = []
        for mistake in mistakes:
            case = self._first_wrong(cases, [other for other in mistakes if other != mistake])
            findings.append(error(mistake.id, f"{mistake.message} {self._example(case)}"))
        return findings

    def _nothing_stored(self, case: Case) -> Finding:
        reward = WatchedReward(1.0)
        self._observe(Probe(case.settings, [case.given._replace(reward=reward)]))
        if not reward.used:
            return not_written("learn")
        message = "A new value is worked out, but never stored in self.q."
        return error("never-stored", f"{message} {self._example(case)}")

    def _example(self, case: Case) -> str:
        given, settings = case.given, case.settings
        state, action = given.state, given.action
        rows = {state: given.table[state], given.next_state: case.row}
        text = f"Example: with gamma {short(settings.gamma)}, learning_rate {short(case.rate)}, "
        if self.ahead not in (known.best_value, known.value_taken):
            name = "epsilon" if settings.explore == "epsilon" else "boltzmann_alpha"
            text += f"explore {settings.explore}, {name} {getattr(settings, name)}, "
        text += " and ".join(f"q[{number}] = {listed(row)}" for number, row in rows.items())
        if case.earlier:
            text += f", after a step that paid {short(case.earlier.reward)}"
        text += f", {_call(given)}"
        if case.next_action is not None:
            text += f", with action {case.next_action} chosen next,"
        right, new = self._predict(case, [])[0], case.after[state][action]
        text += (
            f" should make q[{state}][{action}] {short(right, 7)}; yours makes it {short(new, 7)}"
        )
        for other, move in [place for place in _changed(case) if place != (state, action)][:1]:
            was, now = given.table[other][move], case.after[other][move]
            text += f", and changes q[{other}][{move}] from {short(was, 7)} to {short(now, 7)}"
        return text + "."


def _changed(case: Case) -> list[tuple[int, int]]:
    before, after = case.given.table, case.after
    return [
        (state, action)
        for state in range(STATES)
        if before[state] != after[state]
        for action, (was, now) in enumerate(zip(before[state], after[state]))
        if abs(now - was) > TOLERANCE * abs(was)
    ]


def _call(given: Transition) -> str:
    return (
        f"learn(state={given.state}, action={given.action}, reward={short(given.reward, 7)},"
        f" next_state={given.next_state}, done={given.done})"
    )
