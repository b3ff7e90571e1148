"""The chance of each move under the two exploration rules, as the textbook gives it."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, fsum

from qlearn.settings import Settings


def move_chances(values: Sequence[float], settings: Settings) -> list[float]:
    if settings.explore == "epsilon":
        return epsilon_chances(values, settings.epsilon)
    return boltzmann_chances(values, settings.boltzmann_alpha)


def epsilon_chances(values: Sequence[float], epsilon: float) -> list[float]:
    best = max(values)
    any_move = epsilon / len(values)
    best_move = any_move + (1 - epsilon) / values.count(best)
    return [best_move if value == best else any_move for value in values]


def boltzmann_chances(values: Sequence[float], alpha: float) -> list[float]:
    best = max(values)
    weights = [exp(alpha * (value - best)) for value in values]
    total = fsum(weights)
    return [weight / total for weight in weights]
