"""Known mistakes in the choice, each as the chances that a learner with that mistake gives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from qlearn.app.analysis.chances import boltzmann_chances, epsilon_chances
from qlearn.app.check.sampling import Sample
from qlearn.app.check.subject import ACTIONS
from qlearn.app.loading.table import greedy_move

EPSILON_MISTAKES = {
    "explores-without-best": "The random move leaves out the best action; here it is one of four.",
    "epsilon-inverted": "Epsilon is inverted: it is the chance of a random move, not of the best.",
    "last-action-never-drawn": "The random move never draws the last action, 3.",
    "first-action-never-drawn": "The random move never draws the first action, 0.",
    "best-from-zero": "The search for the best move starts from 0, so it fails when no value is"
    " above 0.",
    "action-zero-lost": 'Action 0 is treated as "no action"; remember that 0 counts as false.',
    "wrong-coin": "The chance of exploring is not epsilon. Is a number drawn evenly from 0 to 1"
    " (not a whole number, nor a normal draw), and compared with settings.epsilon?",
}
ALPHA_MISTAKES = {
    "alpha-divides": "Alpha divides the values, as a temperature would; here it multiplies them.",
    "alpha-sign": "Alpha has the wrong sign, so the worst moves are the likeliest.",
    "alpha-cancels": "Alpha has no effect: it is left out, or sits outside the exponential and"
    " cancels.",
}
MESSAGES = {**EPSILON_MISTAKES, **ALPHA_MISTAKES}
WARNINGS = ("explores-without-best",)
BY_RULE = {"epsilon": list(EPSILON_MISTAKES), "boltzmann": ["action-zero-lost", *ALPHA_MISTAKES]}
EXCLUSIVE = [
    {"epsilon-inverted", "wrong-coin"},
    {"explores-without-best", "last-action-never-drawn", "first-action-never-drawn"},
    set(ALPHA_MISTAKES),
]


def fitting(rule: str, samples: Sequence[Sample]) -> Sequence[str] | None:
    """The fewest known mistakes that account for every sample; None if no two do."""
    for size in (0, 1, 2):
        for some in combinations(BY_RULE[rule], size):
            possible = all(len(group.intersection(some)) < 2 for group in EXCLUSIVE)
            if possible and all(accounts_for(some, sample, samples) for sample in samples):
                return some
    return None


def accounts_for(mistakes: Sequence[str], sample: Sample, samples: Sequence[Sample]) -> bool:
    if _anything_goes(mistakes, sample):
        return True
    chances = predict(mistakes, sample, samples)
    if sample.fits(chances):
        return True
    # A lost action 0 may be replaced by any other.
    return "action-zero-lost" in mistakes and not sample.fault and sample.shares[0] < chances[0] / 2


def _anything_goes(mistakes: Sequence[str], sample: Sample) -> bool:
    if "action-zero-lost" in mistakes and sample.settings.explore == "epsilon":
        lost = greedy_move(sample.row) == 0 and (sample.fault or sample.shares[0] < 0.5)
        if lost:
            return True
    return "best-from-zero" in mistakes and max(sample.row) <= 0


def predict(mistakes: Sequence[str], sample: Sample, samples: Sequence[Sample] = ()) -> list[float]:
    row, settings = sample.row, sample.settings
    if settings.explore == "boltzmann":
        alpha = settings.boltzmann_alpha
        instead = {"alpha-divides": 1 / alpha, "alpha-cancels": 1.0}
        alpha = next((instead[name] for name in mistakes if name in instead), alpha)
        sign = -1 if "alpha-sign" in mistakes else 1
        return boltzmann_chances([sign * value for value in row], alpha)

    exploring = 1 - settings.epsilon if "epsilon-inverted" in mistakes else settings.epsilon
    if "wrong-coin" in mistakes:
        exploring = _share_explored(mistakes, settings.epsilon, samples)
    pool, greedy = _pool(mistakes, sample), epsilon_chances(row, 0.0)
    return [exploring * pool[a] + (1 - exploring) * greedy[a] for a in ACTIONS]


def _pool(mistakes: Sequence[str], sample: Sample) -> list[float]:
    """The chances of the random move."""
    never = {"first-action-never-drawn": 0, "last-action-never-drawn": 3}
    never["explores-without-best"] = greedy_move(sample.row)
    left_out = next((never[name] for name in mistakes if name in never), None)
    return [0.25] * 4 if left_out is None else [(a != left_out) / 3 for a in ACTIONS]


def _share_explored(mistakes: Sequence[str], epsilon: float, samples: Sequence[Sample]) -> float:
    """How often this learner seems to explore at the given epsilon."""
    alike = [s for s in samples if s.settings.epsilon == epsilon and s.draws]
    alike = [sample for sample in alike if not _anything_goes(mistakes, sample)]
    most = max((sample.draws for sample in alike), default=0)
    estimates = [
        (1 - sample.shares[best]) / (1 - _pool(mistakes, sample)[best])
        for sample in alike
        if sample.draws == most
        for best in [greedy_move(sample.row)]
    ]
    return min(1.0, fmean(estimates or [epsilon]))
