"""A learner in a world. `Run._steps` is the one step loop, for the window and the commands."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from os import PathLike
from random import Random
from typing import Any, NamedTuple

from qlearn.curve import Curve
from qlearn.plugins.faults import BadAction, guarded
from qlearn.plugins.learner_code import LearnerCode, built_in_name, load_learner
from qlearn.table import Table, check_value, differences, move_letter, read_rows, write_row
from qlearn.world import ACTIONS, ANY_START, LEFT_OF, RIGHT_OF, Move, World

STEP_BUDGET = 5_000_000  # for training by episodes, which may stop ending
WARY_STEPS = 2_000  # how long the Q values of a built-in learner are checked at every step
NEVER = sys.maxsize
NOT_WORKED_OUT: dict[int, Move] = {}


class Step(NamedTuple):
    state: int
    action: int
    direction: int  # not the action, if the robot slipped
    reward: float
    next_state: int
    done: bool


class Run:
    state: int  # where the robot is
    episode_return: float  # so far
    episode_length: int

    def __init__(
        self,
        world: World,
        learner: str | PathLike[str] | type | LearnerCode | None = None,
        q: Table | None = None,
    ) -> None:
        """Start afresh, or from the table `q`. `learner` is a built-in name, a file or a class."""
        self.world = world  # with the settings as the person set them
        self.now = world.at_step(0)  # the grid that the robot is in
        self.live = world.settings.but()  # what the learner sees: decays change this copy
        self.world_rng, self.learner_rng = Random(), Random()
        self.steps = 0
        self.visits = [0] * len(world.cells)
        self.curve = Curve()
        self.changed_at = 0  # the step at which the world last changed
        self.old_moves = ""  # each cell's best move just before then, as a letter; - if none
        self.earlier_learners: list[dict[str, str]] = []  # inert text, from a saved run
        self._moves = [NOT_WORKED_OUT] * len(world.cells)

        self.code = load_learner(learner or built_in_name(world.learner) or "q")
        self._seed()
        self.use_learner(self.code, q)
        self.begin_episode()

    @property
    def episodes(self) -> int:
        return self.curve.episodes

    @property
    def returns(self) -> list[float]:
        return self.curve.returns.tolist()

    @property
    def lengths(self) -> list[int]:
        return self.curve.lengths.tolist()

    @property
    def q(self) -> list[tuple[float, ...]]:
        """A copy of the learner's table."""
        return self.rows(range(len(self.now.cells)))

    def rows(self, states: range) -> list[tuple[float, ...]]:
        with guarded(self.code, inputs=lambda method, loop: self._inputs(method, {})):
            return read_rows(self.learner.q, states, self.live.initial_q)

    # Making steps

    def train(
        self, steps: int | None = None, episodes: int | None = None, steer: int | None = None
    ) -> Step | None:
        """Go on for so many more steps or episodes, whichever comes first; return the last step.

        With `steer`, the robot takes that action instead of choosing one.
        """
        last_step = self.steps + (STEP_BUDGET if steps is None else steps)
        last_episode = NEVER if episodes is None else self.episodes + episodes
        choose = self.learner.choose if steer is None else lambda state: steer
        step = None
        while self.steps < last_step and self.episodes < last_episode:
            change = self.world.change
            change_at = change.step if change and change.step > self.steps else NEVER
            wary = self.steps < self._wary_until
            stop = min(last_step, change_at, self._wary_until if wary else NEVER)
            with self._guarded():
                step = self._steps(stop, last_episode - self.episodes, choose, wary)
            if self.steps == change_at:
                self._enter(self.world.at_step(self.steps), by_hand=False)
                self.curve.mark(self.steps, "map")
        return step

    def _steps(self, stop: int, episodes: int, choose: Callable[[int], int], wary: bool) -> Step:
        # This loop runs millions of times a second, so all that it needs is in local names.
        learn, moves, visits = self.learner.learn, self._moves, self.visits
        chance, slip = self.world_rng.random, self.now.settings.slip
        cap = self.now.settings.max_steps or NEVER
        note_return, note_length = self.curve.returns.append, self.curve.lengths.append
        here, total, step = self.state, self.episode_return, self.steps
        began = step - self.episode_length
        cut_at = max(began + cap, step + 1)
        try:
            while episodes and step < stop:
                for number in range(step + 1, (cut_at if cut_at < stop else stop) + 1):
                    state = here
                    direction = action = choose(state)
                    try:
                        if slip and (luck := chance()) < slip:
                            direction = LEFT_OF[action] if luck < slip / 2 else RIGHT_OF[action]
                        next_state, reward, done = moves[state][direction]
                    except (KeyError, TypeError):
                        next_state, reward, done = self._work_out(state, direction)
                    learn(state, action, reward, next_state, done)
                    if wary:
                        check_value(self.learner.q, state, action)
                    visits[state] += 1
                    total += reward
                    here = next_state
                    step = number
                    if done:
                        visits[next_state] += 1
                        break

                if done or step == cut_at:
                    note_return(total)
                    note_length(step - began)
                    here, total, began, cut_at = self._random_start(), 0.0, step, step + cap
                    episodes -= 1
                    self._after_episode()
        finally:
            self.state, self.steps = here, step
            self.episode_return, self.episode_length = total, step - began
        return Step(state, int(action), int(direction), reward, next_state, done)

    def _work_out(self, state: int, direction: Any) -> Move:
        """Ask the world what a move does, and remember the answer if it is always the same."""
        if not is_action(direction):
            raise BadAction(direction)
        next_state, reward, done = move = self.now.move(state, int(direction))
        if next_state == ANY_START:
            return self._random_start(), reward, done
        if self._moves[state] is NOT_WORKED_OUT:
            self._moves[state] = {}
        self._moves[state][int(direction)] = move
        return move

    def _random_start(self) -> int:
        starts = self.now.starts
        if len(starts) == 1:
            return starts[0]
        return starts[int(self.world_rng.random() * len(starts))]

    def begin_episode(self) -> None:
        self.state = self._random_start()
        self.episode_return, self.episode_length = 0.0, 0

    def _after_episode(self) -> None:
        if self._end_episode:
            self._end_episode()
        live = self.live
        live.learning_rate *= live.learning_rate_decay
        if live.epsilon_decay < 1.0 and live.epsilon > live.epsilon_min:
            live.epsilon = max(live.epsilon * live.epsilon_decay, live.epsilon_min)

    # Changes while it runs

    def use_learner(self, code: LearnerCode, q: Table | None = None) -> None:
        """Put a new learner where the robot stands, knowing `q` or nothing."""
        learner = code.create(self.now, self.live, self.learner_rng, q)
        self.code, self.learner = code, learner
        self._end_episode = getattr(learner, "end_episode", None)
        self._wary_until = self.steps + WARY_STEPS if code.built_in else NEVER

    def edit(self, world: World) -> None:
        """Carry on in a changed world of the same size, keeping what was learned."""
        old, self.world = self.world, world
        before, after = old.settings.as_dict(), world.settings.as_dict()
        changed = [name for name in after if after[name] != before[name]]
        for name in changed:
            setattr(self.live, name, after[name])
        if "seed" in changed:
            self._seed()
        changed += [name for name in world.tuning if world.tuning[name] != old.tuning.get(name)]
        if self.steps:
            self.curve.mark(self.steps, ", ".join(changed) or "map")

        self._enter(world.at_step(self.steps), by_hand=True)
        with self._guarded():
            self.code.tune(self.learner, self.live, world.tuning)
            if "initial_q" in changed:
                for state in self.now.states:
                    if not self.visits[state]:
                        write_row(self.learner.q, state, [self.live.initial_q] * 4)

    def _enter(self, now: World, by_hand: bool) -> None:
        old, self.now = self.now, now
        self._moves = [NOT_WORKED_OUT] * len(now.cells)
        edited = differences(old.cells, now.cells)
        displaced = not now.can_stand(self.state)
        if displaced or (self.steps == 0 and self.state not in now.starts):
            self.begin_episode()
        if edited and self.steps:
            # One copy serves a whole stroke of the mouse.
            if not self.old_moves or self.steps > self.changed_at + len(now.cells):
                self.old_moves = "".join(map(move_letter, self.q))
            self.changed_at = self.steps

        with self._guarded():
            if displaced and self._end_episode:
                self._end_episode()
            for state in edited:
                if now.can_stand(state):
                    if not old.can_stand(state):
                        self._start_over(state, self.live.initial_q)
                # A wall that the map itself brings in is for the robot to find out about.
                elif by_hand or now.cells[state].kind == "reward":
                    if hasattr(self.learner, "forget"):
                        self.learner.forget(state)
                    self._start_over(state, 0.0)

    def _start_over(self, state: int, value: float) -> None:
        write_row(self.learner.q, state, [value] * 4)
        self.visits[state] = 0

    def _seed(self) -> None:
        seed = self.world.settings.seed
        self.world_rng.seed(2 * seed)
        self.learner_rng.seed(2 * seed + 1)
        self.code.seed_random_module(seed)

    def _guarded(self) -> AbstractContextManager[None]:
        return guarded(self.code, lambda: sum(self.visits), self._inputs)

    def _inputs(self, method: str, loop: dict[str, Any]) -> str:
        """The call that went wrong, from the step loop's local names."""
        if method not in ("choose", "learn") or "state" not in loop:
            return f"After step {self.steps:,}."
        names = ["state", "action", "reward", "next_state", "done"]
        given = [name for name in names[: 1 if method == "choose" else 5] if name in loop]
        arguments = ", ".join(f"{name}={loop[name]!r}" for name in given)
        place = self.now.place(loop["state"])
        return f"At step {self.steps + 1:,}, in cell {place}: {method}({arguments})"


def is_action(value: object) -> bool:
    try:
        return value in frozenset(ACTIONS)
    except TypeError:  # a list, say
        return False
