"""Planning: the best values worked out from the rules of the world, with no robot and no luck.

V(s) is the total reward to come from cell s. Everything here is built on one sum, the backup:

    Q(s, a) = sum over the outcomes of  chance * (R + gamma * V(s'))

These are the methods of Sutton and Barto's chapter 4. Like the book's, they may never stop when
gamma is 1 and an episode need not end; `qlearn.solve` copes with that, and with large maps.
"""

from __future__ import annotations

from collections.abc import Sequence

from qlearn.world import World

Values = list[float]  # one for each state; 0 where the robot cannot stand
Policy = list[tuple[int, ...]]  # for each state, the actions that it picks evenly among


def backup(world: World, values: Sequence[float], state: int, action: int) -> float:
    """What an action is worth, if `values` says what every cell is worth."""
    worth = 0.0
    for chance, next_state, reward, _ in world.outcomes(state, action):
        worth += chance * (reward + world.settings.gamma * values[next_state])
    return worth


def q_values(world: World, values: Sequence[float], state: int) -> list[float]:
    return [backup(world, values, state, action) for action in range(len(world.actions))]


def largest_change(old: Values, new: Values) -> float:
    return max(abs(after - before) for before, after in zip(old, new))


# Value iteration


def best_sweep(world: World, values: Values) -> Values:
    """V(s) = max over a of Q(s, a). Every new value comes from the old ones."""
    new = [0.0] * len(values)
    for state in world.states:
        new[state] = max(q_values(world, values, state))
    return new


def value_iteration(world: World, tolerance: float = 1e-9) -> Values:
    """Sweep until no value changes by as much as `tolerance`."""
    values = [0.0] * world.size
    while True:
        old, values = values, best_sweep(world, values)
        if largest_change(old, values) < tolerance:
            return values


# Policy iteration


def random_policy(world: World) -> Policy:
    return [tuple(range(len(world.actions)))] * world.size


def policy_sweep(world: World, values: Values, policy: Policy) -> Values:
    """V(s) = the mean of Q(s, a), over the actions that the policy picks among."""
    new = [0.0] * len(values)
    for state in world.states:
        for action in policy[state]:
            new[state] += backup(world, values, state, action) / len(policy[state])
    return new


def evaluate(world: World, policy: Policy, tolerance: float = 1e-9) -> Values:
    """What every cell is worth to a robot that follows `policy`."""
    values = [0.0] * world.size
    while True:
        old, values = values, policy_sweep(world, values, policy)
        if largest_change(old, values) < tolerance:
            return values


def improve(world: World, values: Values, tolerance: float = 1e-9) -> Policy:
    """The greedy policy: in each cell, every action that is as good as the best."""
    policy: Policy = [()] * len(values)
    for state in world.states:
        q = q_values(world, values, state)
        policy[state] = tuple(a for a, worth in enumerate(q) if worth >= max(q) - tolerance)
    return policy


def policy_iteration(world: World, tolerance: float = 1e-9) -> tuple[Policy, Values]:
    """Evaluate a policy, improve it, and repeat until that gains nothing."""
    values = evaluate(world, random_policy(world), tolerance)
    while True:
        policy = improve(world, values, tolerance)
        old, values = values, evaluate(world, policy, tolerance)
        if largest_change(old, values) < tolerance:
            return policy, values
