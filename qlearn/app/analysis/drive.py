"""A test drive: the greedy policy with learning off, in a run of its own."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from qlearn.app.analysis.progress import greedy_chain
from qlearn.app.analysis.statistics import Tally
from qlearn.app.loading.table import Table, greedy_move
from qlearn.app.text import count, percent, short, steps_text
from qlearn.app.worlds import landing_cell
from qlearn.run import Run
from qlearn.world import World

LONGEST_PATH_KEPT = 2000


class Greedy:
    def __init__(self, q: Table) -> None:
        self.moves = list(map(greedy_move, q))

    def choose(self, state: int) -> int:
        return self.moves[state]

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


def drive_greedily(world: World, q: Table, episodes: int) -> Drive:
    chain = greedy_chain(world, q)
    can_end = set(chain.leading_to(chain.ending))
    # With slip, a way out may exist and yet be found only once in an age.
    too_long = 1000 + 20 * len(world.states)
    run = Run(world, lambda *_: Greedy(q))
    drive = Drive(world, episodes, first_path=[run.state])

    for episode in range(episodes):
        while not run.finished:
            state, action, reward, landing, done = run.step()
            landing = landing_cell(world, state, action, landing, reward)
            if episode == 0 and len(drive.first_path) < LONGEST_PATH_KEPT:
                drive.first_path.append(landing)
            is_trapped = run.state not in can_end and run.episode_length >= 20
            if not world.settings.max_steps and (is_trapped or run.episode_length > too_long):
                drive.loops += 1
                run.begin_episode()
                break
        else:
            total, length = run.finished.pop()
            drive.returns.add(total)
            drive.lengths.add(length)
            if done:
                drive.reached[landing] += 1
    return drive
