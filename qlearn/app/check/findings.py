"""Everything that the checker can say, each in a sentence. docs/mistakes.md lists the same."""

from __future__ import annotations

from typing import NamedTuple

from qlearn.app.loading.faults import LearnerFault

ERRORS = {
    # Looking ahead
    "index-for-value": "The update uses the number of the best next action, not its value.",
    "max-at-old-state": "The update looks ahead from the cell just left, not the cell entered.",
    "fixed-state": "The update always looks ahead from one and the same cell.",
    "same-action": "The update reads the next cell only at the action just taken.",
    "max-from-zero": "The search for the largest value starts from 0, so it misses negative ones.",
    "min-for-max": "It counts on the worst move, instead of the best.",
    "action-left-out": "The look ahead leaves out one of the actions.",
    "sum-for-max": "The next cell's values are added up, so they count several times over.",
    "mean-not-max": "The moves are averaged evenly, which values a robot that moves at random.",
    "expected-weights": "The next moves are not weighted by the chances that choose gives them.",
    "sampled-next-action": "The update uses one sampled next action, which is then not played.",
    "next-action-not-taken": "The update counts on a next action that choose does not return.",
    "q-learning-instead": "The update uses the best next value: that is Q-learning.",
    "sarsa-instead": "The update uses the next move's value, and no more: that is plain SARSA.",
    "expected-sarsa-instead": "The update averages over the next moves: that is Expected SARSA.",
    "monte-carlo-instead": "The update uses all the rewards to the end: that is Monte Carlo.",
    "n-step-instead": "The update waits for several rewards: that is n-step SARSA.",
    # The target
    "previous-reward": "The update uses the reward of the step before, not this step's.",
    "running-score": "The update uses the episode's score so far, not this step's reward.",
    "reward-left-out": "The reward does not go into the update as it is.",
    "no-discount": "What comes later is not discounted by gamma.",
    "no-look-ahead": "Only the reward counts: nothing that comes after it does.",
    "wrong-gamma": "What comes later is discounted, but not by gamma.",
    "discounted-reward": "Gamma also multiplies the reward; only what comes later is discounted.",
    "wrong-power": "Something that is k steps away must be discounted by gamma k times over.",
    "wrong-rewards": "The return must add up the rewards from this move on, and no earlier ones.",
    # Blending
    "discounted-old-value": "Gamma also multiplies the old value; look at the brackets.",
    "values-pile-up": "The old value is never taken away, so values pile up without end.",
    "replaced-by-error": "Q is replaced by the rate times the error, instead of being moved by it.",
    "subtracted-outside": "The old value is lost: is it subtracted outside the rate's bracket?",
    "wrong-sign": "A plus and a minus are the wrong way round, so Q moves away from its target.",
    "rate-ignored": "The update does not follow settings.learning_rate.",
    "weights-swapped": "The weights are swapped: the rate is how much of the target to take.",
    "rate-runs-wild": "The learning rate grows, or is above 1, so Q cannot settle.",
    "rate-dies": "The rate falls with every step of the run, so learning stops almost at once.",
    # Storing
    "never-stored": "A new value is worked out, but never stored in self.q.",
    "stored-under-next-state": "The new value is stored under the next state, not the one left.",
    "wrong-entry": "A value changes that is not the one for the move that was made.",
    "shared-row": "Every state shares one row, as [[0.0] * 4] * n does.",
    "integer-table": "The table holds whole numbers, so every fraction is cut off.",
    "table-wiped": "The table is wiped when an episode ends, so nothing is kept.",
    "only-rises": "Q is written only when it would rise, so bad news is never learned.",
    "last-step-skipped": "Nothing is learned from the end of an episode, which pays the prize.",
    "zero-reward-skipped": "Nothing is learned when the reward is 0, so value cannot spread.",
    "bump-skipped": "Nothing is learned when the robot stays where it was.",
    "sometimes-skipped": "Some moves are not learned from. Is the update inside an if?",
    "wrong-update": "The update gives a wrong value.",
    # Other algorithms
    "carried-over": "Moves of an earlier episode still change: clear what is kept when one ends.",
    "traces-never-fade": "A trace must fade by gamma times lambda at every step.",
    "fades-too-soon": "The traces fade before the update, so even the newest is not whole.",
    "tunable-ignored": "A number is declared tunable, but changing it changes nothing.",
    "last-visit": "Of a move made twice in an episode, only the last visit counts.",
    "own-table-judges": "One table must pick the best next move, and the other one value it.",
    "no-real-update": "Only memories are learned from, and not the real step.",
    "no-planning": "No planning follows the real step.",
    "planning-wrong": "The number of planning updates is not planning_steps.",
    "planning-forgets": "Planning does not replay every earlier move, with its own outcome.",
    "stale-model": "The model keeps a move's first outcome, and never takes in a newer one.",
    "wrong-bonus": "In planning, a move earns kappa times the root of the steps since it was made.",
    # Choosing
    "epsilon-inverted": "Epsilon is inverted: it is the chance of a random move, not of the best.",
    "wrong-coin": "The chance of exploring changes with epsilon, but is not epsilon.",
    "first-action-never-drawn": "The random move never draws the first action.",
    "last-action-never-drawn": "The random move never draws the last action.",
    "best-from-zero": "The search for the best move fails when no value is above 0.",
    "action-zero-lost": 'Action 0 is treated as "no action"; remember that 0 counts as false.',
    "worst-for-best": "When it is not exploring, it picks the worst move.",
    "best-is-lost": "When it is not exploring, it takes one fixed action, whatever is best.",
    "tie-misplaced": "In a tie it returns a place in the list of tied moves, not the move.",
    "never-explores": "It never explores, or stops for good almost at once.",
    "always-random": "The moves are random however long it learns: the values play no part.",
    "exploring-grows": "It explores more as it learns more, until every move is random.",
    "explores-only-first": "It explores only on the first move of an episode.",
    "stale-choice": "It plays a move that it picked earlier, for another cell or other values.",
    "alpha-divides": "Alpha divides the values, as a temperature would; here it multiplies them.",
    "alpha-sign": "Alpha has the wrong sign, so the worst moves are the likeliest.",
    "alpha-cancels": "Alpha has no effect: it is left out, or is outside the exponential.",
    "wrong-choice": "The chances are wrong.",
    # Planners
    "probabilities-ignored": "An action's outcomes are not weighted by their probabilities.",
    "last-outcome-only": "Only one outcome of each action counts; they must be added up.",
    "endings-skipped": "Outcomes that end the episode are left out, and their rewards with them.",
    "total-not-reset": "The sum for one action runs on into the next.",
    "wrong-sweep": "The sweep gives a wrong value.",
    # Code that does not run
    "not-written": "A method is not written yet.",
    "cannot-load": "The file cannot be loaded.",
    "crash": "The code fails while it runs.",
    "endless-loop": "The code runs for seconds without finishing.",
}
WARNINGS = {
    "own-numbers": "The rule is right, with numbers of its own that ignore the settings.",
    "ties-not-random": "Ties always go to one action, so a new robot keeps to one direction.",
    "explores-without-best": "The random move leaves out the best action; here it is one of them.",
    "overflow": "The exponential overflows or vanishes on large values.",
    "needs-choose": "learn works only after choose, so steering with the arrow keys will fail.",
    "in-place": "Each new value is used within the same sweep, which converges by other steps.",
}
REASONS = {  # for no verdict
    "nothing-to-judge": "No code of this file's own runs in the part that is judged.",
    "misspelt-method": "A method is never called, and its name is nearly one that would be.",
    "missing-package": "It needs a package that is not installed here.",
    "too-slow": "It is too slow to be examined.",
    "cannot-examine": "It cannot be examined as this algorithm.",
}
SEVERITIES = {"error": ERRORS, "warning": WARNINGS, "unjudged": REASONS}


class Finding(NamedTuple):
    id: str
    severity: str
    message: str
    line: int = 0  # in the file checked, where one is to blame


def found(name: str, detail: str = "", instead: bool = False) -> Finding:
    """The usual sentence, and then `detail`; or that `instead`."""
    severity = next(severity for severity, names in SEVERITIES.items() if name in names)
    return Finding(
        name, severity, detail if instead else f"{SEVERITIES[severity][name]} {detail}".strip()
    )


def own_numbers(method: str, *numbers: str) -> Finding:
    return found("own-numbers", f"{method} behaves as {', '.join(numbers)}.")


def has_error(findings: list[Finding]) -> bool:
    return any(finding.severity != "warning" for finding in findings)


def not_written(method: str, returned_none: bool = False) -> Finding:
    doubt = ", or it lacks a return" * returned_none
    return found("not-written", f"{method} is not written yet{doubt}.", instead=True)


def from_fault(fault: LearnerFault, method: str, otherwise: str = "crash") -> Finding:
    if fault.kind == "not-written":
        return not_written(method)
    name = (
        fault.kind if fault.kind in ("endless-loop", "too-slow", "missing-package") else otherwise
    )
    return found(name, str(fault), instead=True)._replace(line=fault.line)
