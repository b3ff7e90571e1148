"""From values to moves: which are best, and a policy made of them that does not dawdle."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

from qlearn.jobs import Job, pieces, spread
from qlearn.planning.evaluate import Unbounded
from qlearn.planning.model import REST, Model
from qlearn.world import ACTIONS, ANY_START

Moves = tuple[int, ...]
SMALLEST = 1e-300  # floats lose their digits a little below this


def tie_tolerance(model: Model) -> float:
    """How close two values must be, as a share of their size, to count as equal."""
    return 1e-10 if model.world.settings.slip else 1e-13


@lru_cache(maxsize=16)
def _moves(*is_best: bool) -> Moves:
    return tuple(action for action in ACTIONS if is_best[action])


def looking_ahead(
    model: Model, values: Sequence[float]
) -> Job[tuple[list[tuple[float, ...]], list[Moves]]]:
    """Q for every cell, and every move that ties for best."""
    q: list[tuple[float, ...]] = [(0.0,) * 4] * len(model.world.cells)
    best: list[Moves] = [()] * len(q)
    tolerance = tie_tolerance(model)
    for piece in pieces(model.world.states):
        for state in piece:
            north, east, south, west = q[state] = model.q_values(state, values)
            top = max(north, east, south, west)
            enough = top - tolerance * abs(top)
            best[state] = _moves(north >= enough, east >= enough, south >= enough, west >= enough)
        yield
    return q, best


def heading_out(
    model: Model, allowed: Sequence[Moves], resting: Collection[int] = ()
) -> Job[tuple[list[int], list[int]]]:
    """A policy of allowed moves that makes for a reward cell or a resting place.

    With gamma 1, a move that leads nowhere can tie with one that gets there. Also returns
    the states that have no such way out; they make for a move that pays, if they can.
    """
    policy = [moves[0] if moves else REST for moves in allowed]
    for state in resting:
        policy[state] = REST
    chances = [{way: chance for chance, way in model.ways[action]} for action in ACTIONS]
    aiming = [
        sorted((a for a in ACTIONS if way in chances[a]), key=lambda a: -chances[a][way])
        for way in ACTIONS
    ]
    settled = {*model.ends, *resting}

    def send_here(landing: int) -> list[int]:
        sent = []
        for state in model.sources[landing]:
            if state in settled:
                continue
            if state != ANY_START:
                ways = [way for way in ACTIONS if model.landings[state][way] == landing]
                actions = [a for way in ways for a in aiming[way] if a in allowed[state]]
                if not actions:
                    continue
                policy[state] = actions[0]
            settled.add(state)
            sent.append(state)
        return sent

    yield from spread([*model.ends, *resting], send_here)
    stranded = [state for state in model.world.states if state not in settled]

    paying = []
    for piece in pieces(stranded, 2000):
        for state in [state for state in piece if max(model.rewards[state]) > 0]:
            for action in allowed[state]:
                if any(model.rewards[state][way] > 0 for way in chances[action]):
                    policy[state] = action
                    paying.append(state)
        yield
    settled.update(paying)
    yield from spread(paying, send_here)
    return policy, stranded


def way_out(model: Model, resting: Collection[int]) -> Job[list[int]]:
    """Some policy whose values are bounded even with gamma 1, or else raise Unbounded."""
    policy, trapped = yield from heading_out(model, [ACTIONS] * len(model.world.cells), resting)
    if trapped:
        state = max(trapped, key=lambda state: max(model.rewards[state]))
        raise Unbounded(model.world, state, paying=max(model.rewards[state]) > 0)
    return policy


def resting_places(model: Model) -> Job[set[int]]:
    """The states where the robot can make sure of never paying, nor being paid, again."""
    resting = {*model.world.states, *model.ends, ANY_START}
    doubtful = list(model.world.states)
    ways = [[direction for _, direction in model.ways[action]] for action in ACTIONS]
    checks = 0
    while doubtful:
        checks += 1
        state = doubtful.pop()
        if state in resting and not _can_rest(model, state, ways, resting):
            resting.remove(state)
            doubtful += model.sources[state]
        if checks % 500 == 0:
            yield
    return resting.difference(model.ends, [ANY_START])


def _can_rest(model: Model, state: int, ways: list[list[int]], resting: set[int]) -> bool:
    if state == ANY_START:
        return False  # asked only once one of the starts cannot rest
    rewards, landings = model.rewards[state], model.landings[state]
    for directions in ways:
        for direction in directions:
            if rewards[direction] or landings[direction] not in resting:
                break
        else:
            return True
    return False


def improving(
    model: Model, values: Sequence[float], resting: Collection[int]
) -> Job[tuple[list[int], bool]]:
    """The greedy policy for `values`, and whether it does better than they say anywhere."""
    q, best = yield from looking_ahead(model, values)
    tolerance = tie_tolerance(model)
    content = []
    better = False
    for piece in pieces(model.world.states, 2000):
        for state in piece:
            top = max(q[state])
            if top <= 0 and state in resting:
                content.append(state)
                top = 0.0
            better = better or top > values[state] + tolerance * abs(top) + SMALLEST
        yield
    policy, _ = yield from heading_out(model, best, content)
    return policy, better


def too_far_cells(model: Model, values: Sequence[float]) -> Job[set[int]]:
    """Cells so far from anything better that floats cannot tell their moves apart."""
    settings = model.world.settings
    if not 0 < settings.gamma < 1:
        return set()
    wandering = settings.step_reward / (1 - settings.gamma)  # the value of never arriving
    margin = SMALLEST + abs(wandering) * 10 * tie_tolerance(model) / (1 - settings.gamma)
    faint = {state for state in model.world.states if abs(values[state] - wandering) <= margin}
    if not faint:
        return faint
    yield
    better = [state for state in model.world.states if values[state] > wandering + margin]
    yield
    in_reach = yield from spread(better, model.sources.__getitem__)
    return faint.intersection(in_reach)
