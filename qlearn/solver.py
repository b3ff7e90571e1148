"""The exact answer: the best possible value of every cell, and every move that achieves it.

This is value iteration, V(s) = max over a of the mean of R + gamma * V(s'), made quick:
values start too low and only rise, sweeps run outward from the rewards, and when sweeps
are slow to settle the current policy is evaluated outright. See docs/solving.md.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from qlearn.jobs import Job, finish, pieces, spread
from qlearn.planning.evaluate import (
    Outlook,
    chaining,
    evaluating,
    foreseeing,
    paid_states,
)
from qlearn.planning.improve import (
    Moves,
    heading_out,
    improving,
    looking_ahead,
    resting_places,
    tie_tolerance,
    too_far_cells,
    way_out,
)
from qlearn.planning.model import Model, modelling
from qlearn.world import ANY_START, World, letters

Row = tuple[Any, ...]  # a state, where its four directions lead, and what they pay


@dataclass
class Band:
    """States that are about equally far from a prize."""

    rows: list[Row]
    moving: bool = True


@dataclass(repr=False)
class Solution:
    model: Model
    values: list[float]  # by state; 0 where the robot cannot stand
    q: list[tuple[float, ...]]
    best: list[Moves]  # every best move; none where the cell is too far for this gamma
    choice: list[int]  # one of them, such that the robot gets somewhere
    too_far: set[int]
    iterations: int

    @property
    def policy(self) -> list[str]:
        """The best moves as letters, such as "NE"."""
        return list(map(letters, self.best))

    def mark_too_far(self, states: set[int]) -> None:
        self.too_far = states
        for state in states:
            self.best[state] = ()

    def route(self, state: int | None = None) -> list[int]:
        world = self.model.world
        return world.route(world.starts[0] if state is None else state, self.choice.__getitem__)

    def foreseeing(self, cap: int | None = None) -> Job[Outlook]:
        chain = yield from chaining(self.model, self.choice, self.model.world.starts)
        return (yield from foreseeing(self.model, chain, cap))

    def outlook(self) -> Outlook:
        return finish(self.foreseeing())


def solve(world: World) -> Solution:
    """Solve `world`, or raise Unbounded."""
    return finish(solving(finish(modelling(world))))


def solving(model: Model) -> Job[Solution]:
    gamma, slip = model.world.settings.gamma, model.world.settings.slip
    resting = yield from resting_places(model)
    values = yield from _too_low(model, resting)
    bands = yield from _outward(model)
    patience = 12 + (model.sweeps_worth_trying() if slip else 0)

    sweeps = 0
    evaluated: list[int] = []
    while (yield from _sweep(model, bands, values, sweeps)):
        sweeps += 1
        if sweeps % patience == 0:
            policy, better = yield from improving(model, values, resting)
            if evaluated and (policy == evaluated or not better):
                break  # what still changes is rounding error
            evaluated = policy
            outright = yield from evaluating(model, policy, outright=True)
            values = list(map(max, values, outright))
        elif gamma == 1 and sweeps in (4, 32):
            policy, _ = yield from improving(model, values, resting)
            chain = yield from chaining(model, policy, model.world.states)
            yield from paid_states(model, chain, gamma)  # finds a paying loop early

    solution = yield from describing(model, values, sweeps + 1)
    solution.mark_too_far((yield from too_far_cells(model, values)))
    return solution


def describing(model: Model, values: list[float], iterations: int) -> Job[Solution]:
    """Values, from whatever method, with the Q and the moves that follow from them."""
    q, best = yield from looking_ahead(model, values)
    choice, _ = yield from heading_out(model, best)
    return Solution(model, values[:-1], q, best, choice, set(), iterations)


def _too_low(model: Model, resting: set[int]) -> Job[list[float]]:
    """Values that are nowhere above the true ones."""
    world, gamma = model.world, model.world.settings.gamma
    zeros = model.blank_values()
    one_of_each = {model.rewards[state]: state for state in world.states}
    worst_step = min(0.0, *(max(model.q_values(state, zeros)) for state in one_of_each.values()))
    yield
    if gamma < 1:
        values = model.blank_values(worst_step / (1 - gamma))
        for state in resting:
            values[state] = 0.0
        return values

    # Without discounting there is no such bound, so take any policy that gets out.
    policy = yield from way_out(model, resting)
    return (yield from evaluating(model, policy)) if worst_step else zeros


def _outward(model: Model) -> Job[list[Band]]:
    """The states, nearest to a prize first, each with all that a sweep needs."""
    states = model.world.states
    prizes = [state for state in states if max(model.rewards[state]) > 0] or model.ends
    yield
    order = yield from spread(prizes, model.sources.__getitem__)
    bands = []
    for piece in pieces(dict.fromkeys(order + states), 500):
        rows = [(s, *model.landings[s], *model.rewards[s]) for s in piece if model.rewards[s]]
        bands.append(Band(rows))
        yield
    return bands


def _sweep(model: Model, bands: list[Band], values: list[float], number: int) -> Job[bool]:
    """Go once through the bands. Is there more to do?"""
    # Bands that have come to rest are looked at only now and then, and before stopping.
    everywhere = number % 8 == 0 or not any(band.moving for band in bands)
    # Some sweeps run inward, to carry a large far reward past a small near one.
    inward = number % 4 == 3
    neighbour_moved = skipped = False
    for band in reversed(bands) if inward else bands:
        if everywhere or band.moving or neighbour_moved:
            rows = band.rows[::-1] if inward else band.rows
            band.moving = neighbour_moved = _raise_values(model, rows, values)
            yield
        else:
            skipped = True
    before = values[ANY_START]
    model.fill_any_start(values)
    starts_moved = values[ANY_START] - before > _noticeable(model) * abs(before)
    return starts_moved or skipped or any(band.moving for band in bands)


def _noticeable(model: Model) -> float:
    """The share by which a value must rise to count: far less than could decide a tie."""
    return tie_tolerance(model) / 1000


def _raise_values(model: Model, rows: list[Row], values: list[float]) -> bool:
    """Raise each value to that of its best move, in place. Did any change matter?"""
    gamma = model.world.settings.gamma
    sideways = model.world.settings.slip / 2
    ahead = 1 - model.world.settings.slip
    noticeable = _noticeable(model)
    changed = False
    for state, to_n, to_e, to_s, to_w, pay_n, pay_e, pay_s, pay_w in rows:
        north = pay_n + gamma * values[to_n]
        east = pay_e + gamma * values[to_e]
        south = pay_s + gamma * values[to_s]
        west = pay_w + gamma * values[to_w]
        # North and south slip the same two ways, so only the better one is weighed.
        along = ahead * (north if north > south else south) + sideways * (east + west)
        across = ahead * (east if east > west else west) + sideways * (north + south)
        value = along if along > across else across
        if value > values[state]:
            if not changed:
                changed = value - values[state] > noticeable * abs(value)
            values[state] = value
    return changed
