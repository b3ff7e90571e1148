"""Every move of a world, worked out once, in the form that solving needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from qlearn.jobs import Job, pieces, spread
from qlearn.world import ACTIONS, ANY_START, World

# A policy gives each state an action, or one of these two.
AT_RANDOM = 4
REST = 5  # keep to moves that pay nothing, for ever

Policy = Sequence[int]


@dataclass
class Model:
    """Lists indexed by state have one more place at the end, so that ANY_START (-1) fits."""

    world: World
    landings: list[tuple[int, ...]]  # for each state, where each direction leads
    rewards: list[tuple[float, ...]]  # and what it pays
    sources: list[list[int]]  # for each state, the states that can land on it
    ends: list[int]  # the reward cells
    ways: list[list[tuple[float, int]]]  # for each choice of a policy: (chance, direction)
    reachable: list[int] = field(default_factory=list)  # where the robot can ever stand
    open_squares: int = 0  # blocks of 2x2 free cells: few in a maze, many in a field

    @property
    def falls_anywhere(self) -> bool:
        return bool(self.sources[ANY_START])

    def blank_values(self, value: float = 0.0) -> list[float]:
        values = [0.0] * len(self.landings)
        for state in self.world.states:
            values[state] = value
        values[ANY_START] = value
        return values

    def fill_any_start(self, values: list[float]) -> None:
        if self.falls_anywhere:
            total = 0.0
            for start in self.world.starts:
                total += values[start]
            values[ANY_START] = total / len(self.world.starts)

    def q_values(self, state: int, values: Sequence[float]) -> tuple[float, ...]:
        """What each action is worth, if `values` says what every cell is worth."""
        gamma = self.world.settings.gamma
        pays, to = self.rewards[state], self.landings[state]
        going = (
            pays[0] + gamma * values[to[0]],
            pays[1] + gamma * values[to[1]],
            pays[2] + gamma * values[to[2]],
            pays[3] + gamma * values[to[3]],
        )
        if not self.world.settings.slip:
            return going
        worth = [0.0] * 4
        for action in ACTIONS:
            for chance, direction in self.ways[action]:
                worth[action] += chance * going[direction]
        return tuple(worth)

    def sweeps_worth_trying(self) -> int:
        """About how many sweeps cost as much as solving the equations outright."""
        return int(self.open_squares**0.7)


def modelling(world: World) -> Job[Model]:
    size = len(world.cells) + 1
    ways = [world.directions(action) for action in ACTIONS]
    ways += [[(0.25, direction) for direction in ACTIONS], []]
    ends = [state for state, cell in enumerate(world.cells) if cell.kind == "reward"]
    model = Model(world, [()] * size, [()] * size, [], ends, ways)
    for piece in pieces(range(size), 4000):
        model.sources += [[] for _ in piece]
        yield

    move = world.move
    shared: dict[tuple[float, ...], tuple[float, ...]] = {}  # most cells pay alike
    for piece in pieces(world.states, 200):
        for state in piece:
            n, e, s, w = move(state, 0), move(state, 1), move(state, 2), move(state, 3)
            landings, pays = (n[0], e[0], s[0], w[0]), (n[1], e[1], s[1], w[1])
            model.landings[state] = landings
            model.rewards[state] = shared.setdefault(pays, pays)
            for landing in landings:
                model.sources[landing].append(state)
            if state != w[0] and state != n[0] >= 0 and model.landings[n[0] - 1]:
                model.open_squares += 1
        yield
    if model.falls_anywhere:
        model.landings[ANY_START] = tuple(world.starts)
        for start in world.starts:
            model.sources[start].append(ANY_START)

    found = yield from spread(world.starts, model.landings.__getitem__)
    model.reachable = [state for state in found if model.rewards[state]]
    return model
