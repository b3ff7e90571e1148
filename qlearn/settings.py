"""Every setting, declared once. The window's fields, the flags and the file keys come from here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

LARGEST_REWARD = 1e12
ACTION_NAMES = ("N", "E", "S", "W", "NE", "SE", "SW", "NW", "stay")


class InputError(ValueError):
    """A map, setting or flag that cannot be used. Its message is one plain sentence."""


@dataclass(frozen=True)
class Rule:
    """Which values a setting may take, and what it is for."""

    help: str
    low: float = -LARGEST_REWARD
    high: float = LARGEST_REWARD
    whole: bool = False
    optional: bool = False  # may be None
    choices: tuple[str, ...] = ()
    read: Callable[[str], str] | None = None  # for other text

    def check(self, name: str, value: Any) -> Any:
        """Return the value in its proper type, or say what is wrong with it."""
        if self.read:
            return self.read(str(value))
        if self.choices:
            value = {"True": "yes", "False": "no"}.get(str(value).title(), value)
            word = str(value).lower().removesuffix("-greedy").removesuffix("_greedy")
            if word not in self.choices:
                raise InputError(f"{name} must be {' or '.join(self.choices)}, not {value!r:.40}.")
            return word
        if value is None and self.optional:
            return None
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{name} must be a number, not {value!r:.40}.") from None
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind = "a whole number " if self.whole else ""
            limits = f"from {self.low:g} to {self.high:g}, not {number:.15g}".replace("e+", "e")
            raise InputError(f"{name} must be {kind}{limits}.")
        return int(number) if self.whole else number


def read_actions(text: str) -> str:
    known = {name.lower(): name for name in ACTION_NAMES} | {"king": " ".join(ACTION_NAMES[:8])}
    words = re.findall(r"\w+", text.lower())
    names = " ".join(known.get(word, "?") for word in words).split()
    if not names or "?" in names or len(set(names)) < len(names):
        choices = " ".join(ACTION_NAMES)
        raise InputError(f"actions must be king or some of {choices}, once each, not {text!r:.40}.")
    return " ".join(names)


def setting(default: object, help: str, *limits: Any, **kind: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(help, *limits, **kind)})


@dataclass(init=False)
class Settings:
    gamma: float = setting(0.9, "how much a reward one step later is worth", 0, 1)
    learning_rate: float = setting(1.0, "how far each update moves Q toward its target", 0, 1)
    explore: str = setting("boltzmann", "how moves are chosen", choices=("boltzmann", "epsilon"))
    boltzmann_alpha: float = setting(0.5, "Boltzmann: 0 is random, higher is greedier", 0, 1e12)
    epsilon: float = setting(0.1, "epsilon-greedy: the chance of a random move", 0, 1)
    initial_q: float = setting(0.0, "the value of every move before it is tried")
    step_reward: float = setting(0.0, "what entering plain floor pays")
    slip: float = setting(0.0, "the chance of not going the way that was chosen", 0, 1)
    seed: int = setting(0, "the same seed gives the same run", 0, 1e15, whole=True)
    epsilon_decay: float = setting(1.0, "epsilon is multiplied by this after each episode", 0, 1)
    epsilon_min: float = setting(0.0, "decay takes epsilon no lower than this", 0, 1)
    learning_rate_decay: float = setting(
        1.0, "the learning rate is multiplied by this after each episode", 0, 1
    )
    max_steps: int | None = setting(
        None, "cut an episode after this many steps", 1, 1e12, whole=True, optional=True
    )
    bump_reward: float | None = setting(
        None, "what a blocked move pays; if none, what the robot's own cell pays", optional=True
    )
    cliff_reward: float = setting(-100.0, "what falling off a cliff pays")
    actions: str = setting("N E S W", "the moves, in order; also NE, stay, king", read=read_actions)
    slip_to: str = setting(
        "sideways",
        "where a slip goes: to either side, or by any action",
        choices=("sideways", "any"),
    )
    exit_move: str = setting(
        "no", "a reward is paid for one more move, out of its cell", choices=("no", "yes")
    )

    def __init__(self, **values: object) -> None:
        defaults = {name: getattr(Settings, name) for name in RULES}
        for name, value in {**defaults, **values}.items():
            setattr(self, name, rule_for(name).check(name, value))

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULES}

    def but(self, **changes: object) -> Settings:
        """A copy, with some values changed."""
        return Settings(**{**self.as_dict(), **changes})


RULES: dict[str, Rule] = {entry.name: entry.metadata["rule"] for entry in fields(Settings)}


def rule_for(name: str) -> Rule:
    if name == "alpha":
        raise InputError(
            "alpha could mean two settings: use learning_rate for the textbooks' alpha,"
            " or boltzmann_alpha for the alpha of the Boltzmann choice."
        )
    if name not in RULES:
        raise InputError(f"There is no setting {name[:30]!r}{did_you_mean(name, RULES)}")
    return RULES[name]


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a misspelling of."""
    return next(iter(get_close_matches(name[:60].lower(), list(known), 1, 0.7)), None)


def did_you_mean(name: str, known: Iterable[str], otherwise: str = ".") -> str:
    """The end of a sentence about an unknown name."""
    match = nearest(name, known)
    return f"; did you mean {match}?" if match else otherwise
