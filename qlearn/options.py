"""Applies what a person asked for, in a flag or a field, to a world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qlearn.errors import InputError, did_you_mean
from qlearn.jobs import finish, spread
from qlearn.plugins.learner_code import LearnerCode
from qlearn.settings import RULES
from qlearn.text import quote
from qlearn.world import ACTIONS, ANY_START, World


class UnknownOption(InputError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def apply_options(
    world: World, options: Mapping[str, object], learners: Sequence[LearnerCode] = ()
) -> World:
    """Each option names a setting, or a tunable number of one of the `learners`."""
    tunable = {name: rule for code in learners for name, rule in code.tunable.items()}
    settings, tuning = {}, dict(world.tuning)
    for name, value in options.items():
        if name in tunable:
            tuning[name] = tunable[name].clean(name, value)
        elif name in RULES or name == "alpha":
            settings[name] = value
        else:
            otherwise = ", and the learner has no such tunable number." if learners else "."
            ending = did_you_mean(name, [*RULES, *tunable], otherwise)
            raise UnknownOption(name, f"There is no setting {quote(name)}{ending}")
    return replace(world.with_settings(**settings), tuning=tuning)


def check_episodes_can_end(world: World, robot: int | None = None) -> None:
    """Refuse to wait for episodes that cannot end."""
    if world.settings.max_steps or world.change:
        return

    def landings(state: int) -> list[int]:
        if state == ANY_START:
            return world.starts
        return [world.move(state, way)[0] for way in ACTIONS] if world.can_stand(state) else []

    if any(cell.kind == "reward" for cell in world.cells):
        reached = finish(spread(world.starts if robot is None else [robot], landings))
        if any(world.cells[state].kind == "reward" for state in reached if state != ANY_START):
            return
    raise InputError(
        "No episode can end here, since the robot cannot reach a reward cell:"
        " count in steps instead, or set max_steps."
    )
