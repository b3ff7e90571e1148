"""Judges a planner's `sweep` on small worlds that use every rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from qlearn.app.check.subject import (
    ACTIONS,
    Finding,
    error,
    from_fault,
    listed,
    not_written,
    warning,
)
from qlearn.app.files.map_reader import parse_map
from qlearn.app.loading.faults import LearnerFault
from qlearn.app.loading.planner_code import PlannerCode
from qlearn.app.text import short
from qlearn.app.worlds import symbol
from qlearn.world import World

MAPS = [
    "gamma: 0.5\nS . +10",
    "gamma: 0.5\nstep_reward: -1\nS . -10",
    "gamma: 0.9\nslip: 0.2\nstep_reward: -0.04\n. . +1\n. # -1\nS . .",
    "gamma: 1\nslip: 0.5\nbump_reward: -2\nwind: 0 1 0\n. ~-3 .\n. . H\nS C S",
    "gamma: 0\njump: 0 0 to 1 1 reward 5\n. . ~2\n-4 . .",
]
NAMED = {
    "in-place": "Each new value is used at once, within the same sweep. That still converges,"
    " but the values after K sweeps differ from the textbook's.",
    "no-discount": "The next cell's value is not discounted by gamma.",
    "discounted-reward": "Gamma also multiplies the reward; only what comes later is discounted.",
    "max-from-zero": "The search for the best action starts from 0, so it is wrong when all four"
    " are worth less than 0.",
    "mean-not-max": "The four actions are averaged, which values the random policy, not the best.",
    "probabilities-ignored": "The outcomes of an action are not weighted by their probabilities.",
}

FORMS = {"in-place": ["in-place", "in-place backwards"]}

Trial = tuple[World, list[float], list[float]]  # the values given, and those returned


def _sweep(world: World, given: Sequence[float], mistake: str = "") -> list[float]:
    """A sweep written the plain way, right or with one named mistake."""
    gamma = 1.0 if mistake == "no-discount" else world.settings.gamma
    now = gamma if mistake == "discounted-reward" else 1.0
    new = list(given)
    values = new if mistake.startswith("in-place") else given
    for state in world.states[:: -1 if mistake == "in-place backwards" else 1]:
        worth = [
            sum(
                (1.0 if mistake == "probabilities-ignored" else chance)
                * (now * reward + gamma * values[landing])
                for chance, landing, reward, _ in world.outcomes(state, action)
            )
            for action in ACTIONS
        ]
        new[state] = sum(worth) / 4 if mistake == "mean-not-max" else max(worth)
        if mistake == "max-from-zero":
            new[state] = max(new[state], 0.0)
    return new


def _first_wrong(trials: list[Trial], mistake: str = "") -> str:
    for world, given, returned in trials:
        right = _sweep(world, given, mistake)
        for state in world.states:
            if abs(returned[state] - right[state]) > 1e-6:
                rows = range(0, len(given), world.columns)
                symbols = [symbol(cell) for cell in world.cells]
                grid = " / ".join(" ".join(symbols[at : at + world.columns]) for at in rows)
                settings = world.settings
                return (
                    f"Example: on the map {grid}, with gamma {short(settings.gamma)}, slip"
                    f" {short(settings.slip)}, step_reward {short(settings.step_reward)} and values"
                    f" {listed(given)}, state {state} should get {short(right[state], 7)};"
                    f" yours gets {short(returned[state], 7)}."
                )
    return ""


def judge_planner(code: PlannerCode) -> list[Finding]:
    rng = Random(1)
    draws: list[Callable[[], float]] = [
        lambda: 0.0,
        lambda: float(int(rng.random() * 9)),
        lambda: -float(int(rng.random() * 9) + 1),
        lambda: round(rng.random() * 40 - 20, 3),
    ]
    trials = []
    try:
        for text in MAPS:
            world, _ = parse_map(text)
            for draw in draws:
                given = [draw() if world.can_stand(s) else 0.0 for s in range(len(world.cells))]
                trials.append((world, given, code.sweep(world, given)))
    except LearnerFault as fault:
        if fault.kind == "no-result" and not trials:
            return [not_written("sweep", returned_none=True)]
        return [from_fault(fault, "sweep")]

    if all(returned == given or not any(returned) for _, given, returned in trials):
        return [not_written("sweep")]
    if not (example := _first_wrong(trials)):
        return []
    for name, message in NAMED.items():
        if not all(_first_wrong(trials, form) for form in FORMS.get(name, [name])):
            return [(warning if name == "in-place" else error)(name, f"{message} {example}")]
    return [error("wrong-sweep", f"The sweep gives a wrong value. {example}")]
