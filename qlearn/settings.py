"""Every setting, declared once. The window's fields, the flags and the file keys come from here."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from qlearn.errors import InputError, did_you_mean
from qlearn.text import exact, parse_number, quote

LARGEST_REWARD = 1e12


@dataclass(frozen=True)
class Rule:
    """Which values a setting may take, and what it is for."""

    help: str
    low: float = -LARGEST_REWARD
    high: float = LARGEST_REWARD
    whole: bool = False
    optional: bool = False  # may be None
    choices: tuple[str, ...] = ()

    def clean(self, name: str, value: object) -> Any:
        """Check a value, typed as text or given as a number, and return it in its proper type."""
        word = str(value).strip().lower()
        if self.choices:
            for choice in self.choices:
                if word in (choice, f"{choice}-greedy", f"{choice}_greedy"):
                    return choice
            raise InputError(f"{name} must be {' or '.join(self.choices)}, not {quote(word)}.")
        if self.optional and word in ("", "none"):
            return None
        number = parse_number(str(value), name)
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind = "a whole number " if self.whole else ""
            limits = f"from {self.low:g} to {self.high:g}".replace("e+", "e")
            raise InputError(f"{name} must be {kind}{limits}, not {exact(number)}.")
        return int(number) if self.whole else number


def setting(default: object, help: str, *limits: Any, **options: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(help, *limits, **options)})


@dataclass(init=False)
class Settings:
    gamma: float = setting(0.9, "how much a reward one step later is worth", 0, 1)
    learning_rate: float = setting(1.0, "how far each update moves Q toward its target", 0, 1)
    explore: str = setting("boltzmann", "how moves are chosen", choices=("boltzmann", "epsilon"))
    boltzmann_alpha: float = setting(0.5, "Boltzmann: 0 is random, higher is greedier", 0, 1e12)
    epsilon: float = setting(0.1, "epsilon-greedy: the chance of a random move", 0, 1)
    initial_q: float = setting(0.0, "the value of every move before it is tried")
    step_reward: float = setting(0.0, "what entering plain floor pays")
    slip: float = setting(0.0, "the chance of going sideways, half to each side", 0, 1)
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

    def __init__(self, **values: object) -> None:
        for name in values:
            rule_for(name)
        for name, rule in RULES.items():
            default = getattr(Settings, name)
            setattr(self, name, rule.clean(name, values[name]) if name in values else default)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULES}

    def but(self, **changes: object) -> Settings:
        """A copy, with some values changed."""
        return Settings(**{**self.as_dict(), **changes})


RULES: dict[str, Rule] = {entry.name: entry.metadata["rule"] for entry in fields(Settings)}

ALPHA_IS_AMBIGUOUS = (
    "alpha could mean two settings: use learning_rate for the textbooks' alpha,"
    " or boltzmann_alpha for the alpha of the Boltzmann choice."
)


def rule_for(name: str) -> Rule:
    if name == "alpha":
        raise InputError(ALPHA_IS_AMBIGUOUS)
    if name not in RULES:
        raise InputError(f"There is no setting {quote(name)}{did_you_mean(name, RULES)}")
    return RULES[name]


def whole_number(name: str, text: str, low: int, high: float = 1e15) -> int:
    return int(Rule("", low, high, whole=True).clean(name, text))


def as_text(value: float | str | None) -> str:
    """A setting's value as it is written in a file or a field."""
    if value is None:
        return "none"
    return value if isinstance(value, str) else exact(value)
