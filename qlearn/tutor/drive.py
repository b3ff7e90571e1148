"""A test drive: the greedy policy with learning off, in a run of its own."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from qlearn.experiments.statistics import Tally
from qlearn.jobs import Job
from qlearn.planning.model import Model
from qlearn.run import Run
from qlearn.table import Table, greedy_move
from qlearn.text import count, percent, short, steps_text
from qlearn.tutor.progress import greedy_chain
from qlearn.world import World

LONGEST_PATH_KEPT = 2000


class Greedy:
    def __init__(self, q: Table, settings: object, rng: object) -> None:
        self.q = q

    def choose(self, state: int) -> int:
        return greedy_move(self.q[state])

    def learn(self, *step: object) -> None:
        pass


@dataclass
class Drive:
    world: World
    episodes: int = 0
    returns: Tally = field(default_factory=Tally)  # of the episodes that ended
    lengths: Tally = field(default_factory=Tally)
    reached: Counter[int] = field(default_factory=Counter)
    loops: int = 0
    first_path: list[int] = field(default_factory=list)

    def as_data(self) -> dict[str, object]:
        ended = self.returns.count > 0
        return {
            "episodes": self.episodes,
            "mean_return": self.returns.mean if ended else None,
            "standard_deviation": self.returns.deviation if ended else None,
            "mean_length": self.lengths.mean if ended else None,
            "loops": self.loops,
            "reached": [
                {
                    "cell": divmod(state, self.world.columns),
                    "reward": self.world.cells[state].value,
                    "times": times,
                }
                for state, times in self.reached.most_common()
            ],
        }

    def lines(self) -> list[str]:
        lines = [f"Test drive: {count(self.episodes, 'greedy episode')}, with learning off."]
        if self.loops:
            lines.append(f"The policy loops, and never arrives, in {self.loops:,} of them.")
        if self.returns.count:
            which = f" of the other {self.returns.count:,}" if self.loops else ""
            lines.append(
                f"Mean return{which}: {short(self.returns.mean)} (standard deviation"
                f" {short(self.returns.deviation, 3)}), in {steps_text(self.lengths.mean)}."
            )
        for state, times in self.reached.most_common(8):
            reward, place = short(self.world.cells[state].value), self.world.place(state)
            lines.append(f"Reached {reward} at {place}: {percent(times / self.episodes)}.")
        return lines


def driving(model: Model, world: World, q: Table, episodes: int) -> Job[Drive]:
    _, chain = yield from greedy_chain(model, q)
    can_end = set((yield from chain.leading_to(chain.ending)))
    # With slip, a way out may exist and yet be found only once in an age.
    too_long = 1000 + 20 * len(world.states)
    run = Run(world, Greedy, q)
    drive = Drive(world, episodes, first_path=[run.state])

    for episode in range(episodes):
        finished = run.episodes
        while run.episodes == finished:
            keeping_path = episode == 0 and len(drive.first_path) < LONGEST_PATH_KEPT
            step = run.train(steps=1 if keeping_path else 200, episodes=1)
            assert step is not None
            if keeping_path:
                drive.first_path.append(step.next_state)
            yield
            trapped = run.state not in can_end and run.episode_length >= 20
            if not world.settings.max_steps and (trapped or run.episode_length > too_long):
                drive.loops += 1
                run.begin_episode()
                break
        else:
            drive.returns.add(run.curve.returns[-1])
            drive.lengths.add(run.curve.lengths[-1])
            if step and step.done:
                drive.reached[step.next_state] += 1
    return drive
