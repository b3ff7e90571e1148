"""What did that step do? The numbers behind it, and only ever a formula that was followed."""

from __future__ import annotations

from collections.abc import Mapping
from math import isclose
from typing import NamedTuple

from qlearn.app.analysis.chances import move_chances
from qlearn.app.analysis.history import Lesson
from qlearn.app.text import count, short
from qlearn.app.worlds import ACTION_WORDS, action_words
from qlearn.world import DIRECTIONS, Direction


class Explanation(NamedTuple):
    heading: str
    chances: dict[str, float]  # by each move's name; empty where they are not known
    move: str
    update: list[str]

    def lines(self) -> list[str]:
        chances = ", ".join(f"{name} {chance:.1%}" for name, chance in self.chances.items())
        return [self.heading, *[f"Chances: {chances}"] * bool(chances), self.move, *self.update]


def explain(lesson: Lesson, learner_name: str, rules: Mapping[str, str]) -> Explanation:
    """`rules` is what rules_followed says of the learner."""
    world, settings, chances = lesson.world, lesson.settings, {}
    if not lesson.steered and settings.explore in rules:
        by_rule = move_chances(lesson.before, settings.but(explore=rules[settings.explore]))
        chances = dict(zip(action_words(world), by_rule))
    heading = f"Step {lesson.number:,}, from {world.place(lesson.state)}"
    return Explanation(heading, chances, _move(lesson), _update(lesson, learner_name))


def direction_taken(lesson: Lesson) -> Direction:
    """The way that the robot really went: the likeliest of those that explain what happened."""
    world = lesson.world
    ways = sorted(world.slips[lesson.action], key=lambda way: -way[0])
    for _, direction in ways:
        landing, reward = world.move(lesson.state, direction)
        fell = world.cells[landing].kind == "cliff" and lesson.next_state in world.starts
        if reward == lesson.reward and (fell or landing == lesson.next_state):
            return direction
    return ways[0][1]


def _move(lesson: Lesson) -> str:
    world, direction = lesson.world, direction_taken(lesson)
    meant = action_words(world)[lesson.action]
    went = next(ACTION_WORDS[name] for name in DIRECTIONS if DIRECTIONS[name] == direction)
    text = f"{'Steered' if lesson.steered else 'Chose'} {meant}" + f", slipped {went}" * (
        went != meant
    )
    landing, blocked = world.travel(lesson.state, direction)
    place = world.place(lesson.next_state)
    if lesson.state in world.jumps:
        text += f" and jumped to {place}"
    elif blocked:
        text += " and was blocked" + f", and came to {place}" * (lesson.next_state != lesson.state)
    elif world.cells[landing].kind == "cliff":
        text += f" and fell off the cliff, back to {place}"
    elif world.wind and world.wind[lesson.state % world.columns]:
        text += f" and, with the wind, came to {place}"
    else:
        text += f" and came to {place}"
    ending = "; the episode ends" if lesson.done else "; max_steps cuts the episode" * lesson.ended
    return f"{text}. Reward {short(lesson.reward)}{ending}."


def _update(lesson: Lesson, learner_name: str) -> list[str]:
    world, settings = lesson.world, lesson.settings
    name = f"Q({world.place(lesson.state)}, {action_words(world)[lesson.action]})"
    old, wrote = lesson.before[lesson.action], lesson.after[lesson.action]
    ahead = 0.0 if lesson.done else settings.gamma * max(lesson.ahead)
    textbook = old + settings.learning_rate * (lesson.reward + ahead - old)

    if isclose(wrote, textbook, rel_tol=1e-9, abs_tol=1e-12 * abs(old)):
        target = short(lesson.reward)
        if not lesson.done:
            target += f" + {short(settings.gamma)} × max({', '.join(map(short, lesson.ahead))})"
        if settings.learning_rate != 1:
            minus_old = f"({short(old)})" if old < 0 else short(old)
            target = f"{short(old)} + {short(settings.learning_rate)} × ({target} - {minus_old})"
        lines = [f"{name} = {target}" + ("" if target == short(wrote) else f" = {short(wrote)}")]
        if learner_name != "learner.py":  # two numbers can agree by chance
            lines.append(f"That is Q-learning's sum, and {learner_name} wrote the same number.")
    else:
        digits = 4 if short(wrote) != short(textbook) else 10
        did = "left it at" if wrote == old else f"changed it from {short(old)} to"
        lines = [f"{name}: {learner_name} {did} {short(wrote, digits)}."]
        lines.append(f"Q-learning would give {short(textbook, digits)}.")
    if lesson.others_changed:
        lines.append(f"{count(lesson.others_changed, 'other Q value')} changed too.")
    return lines
