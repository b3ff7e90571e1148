"""A robot in a world. `step` is the whole story: choose a move, make it, and learn from it."""

from __future__ import annotations

from random import Random
from typing import Any

from qlearn.world import Outcome, World

Step = tuple[int, int, float, int, bool]  # state, action, reward, next_state, done


class Run:
    state: int  # where the robot is
    episode_return: float  # the rewards of this episode so far, added up
    episode_length: int

    def __init__(self, world: World, learner_class: Any) -> None:
        self.settings = world.settings.but()  # a copy, since epsilon and the rate may decay
        self.world_rng, self.learner_rng = Random(), Random()
        self.seed()
        self.steps = 0
        self.episodes = 0
        self.finished: list[tuple[float, int]] = []  # the return and length of each episode
        self.visits = [0] * world.size
        self.enter(world)
        self.learner = learner_class(new_table(world), self.settings, self.learner_rng)
        self.begin_episode()

    def step(self, action: int | None = None) -> Step:
        """Make one move: the learner's own choice, unless a person steers with `action`."""
        state = self.state

        # 1. Choose.
        if action is None:
            action = self.learner.choose(state)

        # 2. Move. self.outcomes keeps what world.outcomes has said.
        if not self.outcomes[state]:
            self.look_around(state)
        outcomes = self.outcomes[state][action]
        _, next_state, reward, done = outcomes[0] if len(outcomes) == 1 else self.draw(outcomes)

        # 3. Learn.
        self.learner.learn(state, action, reward, next_state, done)

        self.state = next_state
        self.steps += 1
        self.visits[state] += 1
        self.episode_return += reward
        self.episode_length += 1
        if done:
            self.visits[next_state] += 1
            self.end_episode()
        elif self.settings.max_steps and self.episode_length >= self.settings.max_steps:
            self.end_episode()
        return state, action, reward, next_state, done

    def look_around(self, state: int) -> None:
        """Ask the world what each action does here. Its answers never change, so keep them."""
        actions = range(len(self.now.actions))
        self.outcomes[state] = {action: self.now.outcomes(state, action) for action in actions}

    def draw(self, outcomes: list[Outcome]) -> Outcome:
        """Pick one outcome, each as often as its chance says."""
        dart = self.world_rng.random()
        for outcome in outcomes:
            dart -= outcome[0]
            if dart < 0.0:
                break
        return outcome

    def seed(self) -> None:
        """The world's luck is kept apart from the learner's, so that one cannot shift the other."""
        self.world_rng.seed(2 * self.settings.seed)
        self.learner_rng.seed(2 * self.settings.seed + 1)

    def enter(self, world: World) -> None:
        self.now = world  # the world as it now stands: a person may edit it during a run
        self.outcomes: list[dict[int, list[Outcome]]] = [{} for _ in world.cells]

    def begin_episode(self) -> None:
        self.state = self.draw_start()
        self.episode_return = 0.0
        self.episode_length = 0

    def draw_start(self) -> int:
        starts = self.now.starts
        if len(starts) == 1:
            return starts[0]
        return starts[int(self.world_rng.random() * len(starts))]

    def end_episode(self) -> None:
        self.episodes += 1
        self.finished.append((self.episode_return, self.episode_length))
        self.begin_episode()
        if hasattr(self.learner, "end_episode"):
            self.learner.end_episode()

        settings = self.settings
        settings.learning_rate *= settings.learning_rate_decay
        if settings.epsilon > settings.epsilon_min:
            settings.epsilon = max(settings.epsilon * settings.epsilon_decay, settings.epsilon_min)


def new_table(world: World) -> list[list[float]]:
    """Q before any learning. Nothing follows the end of an episode, so that row is 0."""
    return [
        [0.0 if world.is_final(state) else world.settings.initial_q] * len(world.actions)
        for state in range(world.size)
    ]
