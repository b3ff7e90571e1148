"""What a fixed policy is worth, and what becomes of a robot that follows it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import fsum

from qlearn.errors import InputError
from qlearn.jobs import Job, pieces, spread
from qlearn.planning.equations import Links, solve_equations
from qlearn.planning.model import Model, Policy
from qlearn.world import ANY_START, World

MOST_CAPPED_WORK = 300_000  # cell visits spent on following an episode up to its cap


class Unbounded(InputError):
    """With gamma 1, rewards that never stop add up to no finite value."""

    def __init__(self, world: World, state: int, paying: bool) -> None:
        self.state, self.paying = state, paying
        fate = "can collect rewards for ever" if paying else "can never get out, and keeps paying"
        cure = "remove the paying loop" if paying else "give it a way to a reward cell"
        super().__init__(
            f"With gamma 1 the values are unbounded: from {world.place(state)} the robot {fate}."
            f" Lower gamma, or {cure}."
        )


@dataclass
class Chain:
    """A world with its policy fixed: from each state, only chance is left."""

    onward: Links = field(default_factory=dict)  # the chance of each next state
    ending: Links = field(default_factory=dict)  # the chance of each reward cell
    pay: dict[int, float] = field(default_factory=dict)  # the mean reward of the next move
    sources: dict[int, list[int]] = field(default_factory=dict)
    branches: bool = False

    def leading_to(self, states: Iterable[int]) -> Job[list[int]]:
        return spread(states, lambda state: self.sources.get(state, ()))


def chaining(model: Model, policy: Policy, origins: Iterable[int]) -> Job[Chain]:
    """The chain of all the states that `policy` can reach from `origins`."""
    chain = Chain()
    waiting = deque(origins)
    while waiting:
        state = waiting.popleft()
        if state in chain.onward:
            continue
        onward = chain.onward[state] = {}
        pay = 0.0
        if state == ANY_START:
            onward.update(_even_start(model.world))
        else:
            for chance, direction in model.ways[policy[state]]:
                landing = model.landings[state][direction]
                pay += chance * model.rewards[state][direction]
                into = onward if model.landings[landing] else chain.ending.setdefault(state, {})
                into[landing] = into.get(landing, 0.0) + chance
            chain.branches |= len(onward) > 1
        chain.pay[state] = pay
        for landing in onward:
            chain.sources.setdefault(landing, []).append(state)
        waiting += onward
        if len(chain.pay) % 300 == 0:
            yield
    return chain


def _even_start(world: World) -> dict[int, float]:
    return dict.fromkeys(world.starts, 1 / len(world.starts))


def paid_states(model: Model, chain: Chain, gamma: float) -> Job[list[int]]:
    """The states with some reward to come, in a good order to sweep. The rest are worth 0."""
    paying = [state for state, pay in chain.pay.items() if pay]
    paid = yield from chain.leading_to(paying)
    stops = yield from chain.leading_to([*chain.ending, *(chain.pay.keys() - paid)])
    trapped = set(paid).difference(stops)
    if trapped and gamma == 1:
        worst = max((state for state in paying if state in trapped), key=chain.pay.__getitem__)
        raise Unbounded(model.world, worst, paying=chain.pay[worst] > 0)
    yield
    if len(paying) < len(paid) / 2:
        return paid
    is_paid = set(paid)
    return [state for state in stops if state in is_paid] + [s for s in paid if s in trapped]


def _sweeps(model: Model, chain: Chain) -> int:
    # These sweeps are twice as slow as the solver's; a plain loop is eliminated in no time.
    return model.sweeps_worth_trying() // 2 if chain.branches else 0


def chain_values(
    model: Model, chain: Chain, gamma: float, outright: bool = False
) -> Job[list[float]]:
    paid = yield from paid_states(model, chain, gamma)
    is_paid = set(paid)
    links: Links = {}
    for piece in pieces(paid):
        for state in piece:
            discount = 1.0 if state == ANY_START else gamma  # being put back takes no step
            onward = chain.onward[state].items()
            links[state] = {to: discount * chance for to, chance in onward if to in is_paid}
        yield
    solved = yield from solve_equations(links, chain.pay, 0 if outright else _sweeps(model, chain))
    values = model.blank_values()
    for state, value in solved.items():
        values[state] = value
    return values


def evaluating(model: Model, policy: Policy, outright: bool = False) -> Job[list[float]]:
    """The discounted value of every cell under `policy`."""
    chain = yield from chaining(model, policy, model.world.states)
    values = yield from chain_values(model, chain, model.world.settings.gamma, outright)
    model.fill_any_start(values)  # even if this policy never falls, another move might
    return values


def start_value(model: Model, chain: Chain, gamma: float) -> Job[float | None]:
    """The mean value of the cells where episodes begin, or None if it is unbounded."""
    try:
        values = yield from chain_values(model, chain, gamma)
    except Unbounded:
        return None
    return mean_at_start(model.world, values)


def mean_at_start(world: World, values: list[float]) -> float:
    return fsum(values[start] for start in world.starts) / len(world.starts)


@dataclass
class Outlook:
    """One episode from the start, on average."""

    mean_return: float | None  # undiscounted; None if it is unbounded
    steps: float | None  # None if the episode may never end
    endings: dict[int, float]  # the chance of each reward cell

    @property
    def never_arrives(self) -> float:
        missing = 1.0 - fsum(self.endings.values())
        return missing if missing > 1e-9 else 0.0


def foreseeing(model: Model, chain: Chain, cap: int | None = None) -> Job[Outlook]:
    """The outlook for a chain that was built from the starts."""
    visits = (yield from _visits_within(model, chain, cap)) if cap else None
    always_stops = True
    if visits is None:
        visits = yield from _visits(model, chain)
        always_stops = len(visits) == len(chain.onward)
    mean_return: float | None = fsum(times * chain.pay[state] for state, times in visits.items())
    if not always_stops:
        mean_return = yield from start_value(model, chain, 1.0)
    endings: dict[int, float] = {}
    for state, ending in chain.ending.items():
        for end, chance in ending.items():
            endings[end] = endings.get(end, 0.0) + visits.get(state, 0.0) * chance
    visits.pop(ANY_START, None)
    steps = fsum(visits.values()) if always_stops else None
    return Outlook(mean_return, steps, {end: endings[end] for end in sorted(endings)})


def _visits(model: Model, chain: Chain) -> Job[dict[int, float]]:
    """How often each state is visited, among those from which the episode can still end."""
    can_end = set((yield from chain.leading_to(chain.ending)))
    start = _even_start(model.world)
    links: Links = {}
    constants = {}
    for piece in pieces(filter(can_end.__contains__, chain.onward)):
        for state in piece:
            sources = chain.sources.get(state, ())
            links[state] = {source: chain.onward[source][state] for source in sources}
            constants[state] = start.get(state, 0.0)
        yield
    return (yield from solve_equations(links, constants, _sweeps(model, chain), negligible=1e-17))


def _visits_within(model: Model, chain: Chain, cap: int) -> Job[dict[int, float] | None]:
    """The same for an episode cut at `cap` steps, or None if following it takes too long."""
    visits: dict[int, float] = {}
    crowd = _even_start(model.world)
    work = 0
    for _ in range(cap):
        after: dict[int, float] = {}
        for piece in pieces(crowd.items()):
            for state, share in piece:
                visits[state] = visits.get(state, 0.0) + share
                for landing, chance in chain.onward[state].items():
                    after[landing] = after.get(landing, 0.0) + share * chance
            yield
        if fallen := after.pop(ANY_START, 0.0):
            for start, chance in chain.onward[ANY_START].items():
                after[start] = after.get(start, 0.0) + fallen * chance
        crowd = {state: share for state, share in after.items() if share > 1e-15}
        if not crowd:
            break
        work += len(crowd) + 5
        if work > MOST_CAPPED_WORK:
            return None
    return visits
