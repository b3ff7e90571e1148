"""What did that step do? The numbers behind it, and only ever a formula that was followed."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from math import isclose
from random import Random
from typing import NamedTuple

from qlearn.plugins.watchdog import Stuck, watching
from qlearn.settings import Settings
from qlearn.text import count, short
from qlearn.tutor.history import Lesson, Moment
from qlearn.tutor.odds import Odds, measure_odds
from qlearn.tutor.stand_in import PLAIN, Doubler
from qlearn.world import ACTION_NAMES, World


class Explanation(NamedTuple):
    heading: str
    odds: Odds | None
    move: str
    update: list[str]

    def lines(self) -> list[str]:
        chances = zip(ACTION_NAMES, self.odds or ())
        odds = ", ".join(f"{name} {chance:.1%}" for name, chance in chances)
        return [self.heading, *([f"Chances: {odds}"] if odds else []), self.move, *self.update]


def explain(moment: Moment, lesson: Lesson, learner_name: str) -> Explanation:
    step, world = lesson.step, moment.world
    odds = None
    if not lesson.steered:
        odds = measure_odds(lesson.memory, step.state, lesson.before, lesson.settings)
    heading = f"Step {moment.steps:,}, from {world.place(step.state)}"
    return Explanation(heading, odds, _move(world, lesson), _update(world, lesson, learner_name))


def _move(world: World, lesson: Lesson) -> str:
    step = lesson.step
    text = f"{'Steered' if lesson.steered else 'Chose'} {ACTION_NAMES[step.action]}"
    if step.direction != step.action:
        text += f", slipped {ACTION_NAMES[step.direction]}"
    landing, blocked = world.travel(step.state, step.direction)
    place = world.place(step.next_state)
    if step.state in world.jumps:
        text += f" and jumped to {place}"
    elif blocked:
        text += " and was blocked"
    elif world.cells[landing].kind == "cliff":
        text += f" and fell off the cliff, back to {place}"
    elif world.wind and world.wind[step.state % world.columns]:
        text += f" and, with the wind, came to {place}"
    else:
        text += f" and came to {place}"
    ending = "; the episode ends" if step.done else "; max_steps cuts the episode" * lesson.ended
    return f"{text}. Reward {short(step.reward)}{ending}."


def q_learning(
    old: float, reward: float, ahead: Sequence[float] | None, settings: Settings
) -> float:
    """The textbook's value, to hold a learner against. `ahead` is None on a last step."""
    target = reward + (settings.gamma * max(ahead) if ahead else 0.0)
    return old + settings.learning_rate * (target - old)


def _update(world: World, lesson: Lesson, learner_name: str) -> list[str]:
    step, settings = lesson.step, lesson.settings
    name = f"Q({world.place(step.state)}, {ACTION_NAMES[step.action]})"
    old, wrote = lesson.before[step.action], lesson.after[step.action]
    textbook = q_learning(old, step.reward, None if step.done else lesson.ahead, settings)
    agrees = isclose(wrote, textbook, rel_tol=1e-9, abs_tol=1e-12 * abs(old))

    if agrees and _follows_q_learning(lesson):
        target = short(step.reward)
        if not step.done:
            target += f" + {short(settings.gamma)} × max({', '.join(map(short, lesson.ahead))})"
        if settings.learning_rate != 1:
            minus_old = f"({short(old)})" if old < 0 else short(old)
            target = f"{short(old)} + {short(settings.learning_rate)} × ({target} - {minus_old})"
        lines = [f"{name} = {target}" + ("" if target == short(wrote) else f" = {short(wrote)}")]
    else:
        digits = 4 if agrees or short(wrote) != short(textbook) else 10
        did = "left it at" if wrote == old else f"changed it from {short(old)} to"
        other = "the same" if agrees else short(textbook, digits)
        lines = [f"{name}: {learner_name} {did} {short(wrote, digits)}."]
        lines.append(f"Q-learning would give {other}.")
    if lesson.others_changed:
        lines.append(f"{count(lesson.others_changed, 'other Q value')} changed too.")
    return lines


def _follows_q_learning(lesson: Lesson) -> bool:
    """Two numbers can agree by chance, so try the learner's stand-in on awkward ones too."""
    rng = Random(0)
    settings = copy(lesson.settings)
    # With every move as likely as any other, an update that samples one gives itself away.
    settings.epsilon, settings.boltzmann_alpha = 1.0, 0.0
    own = lesson.memory.own
    try:
        with watching(lambda: 0, patience=0.5):
            q = [[0.0] * 4 for _ in range(3)]
            learner = object.__new__(Doubler(rng).double(lesson.memory.kind))
            vars(learner).update({name: own[name] for name in own if type(own[name]) in PLAIN})
            learner.__init__(q, settings, rng)
            for trial in range(16):
                for state in (0, 1):
                    learner.q[state] = [5 * (rng.random() - trial % 3 / 2) for _ in range(4)]
                action, reward, done = trial % 4, rng.random() - 0.5, trial % 5 == 4
                ahead = None if done else learner.q[1]
                expected = q_learning(learner.q[0][action], reward, ahead, lesson.settings)
                learner.learn(0, action, reward, 2 if done else 1, done)
                if not isclose(learner.q[0][action], expected, rel_tol=1e-9):
                    return False
    except (Exception, Stuck, SystemExit):
        return False
    return True
