"""Solves  x[s] = constant[s] + sum of weight * x[t], over the links from s to t.

This is the shape of every question about a fixed policy: its values, how long it
takes, and where it ends.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from itertools import count
from math import inf

from qlearn.jobs import Job, pieces

Links = dict[int, dict[int, float]]

SMALL_KNOT = 2000
SETTLED = 1e-14
LEAST_ESCAPE = 1e-13  # below this, 1 - weight is only rounding error


def solve_equations(
    links: Links, constants: dict[int, float], sweeps: int, negligible: float = 0.0
) -> Job[dict[int, float]]:
    """Solve one knot of equations at a time, each after those that it depends on.

    A large knot gets up to `sweeps` sweeps, in the order of `links`, before it is eliminated.
    """
    x: dict[int, float] = {}
    position = dict(zip(links, count()))
    for number, knot in enumerate((yield from knots(links))):
        inside: Links = {}
        known = {}
        for piece in pieces(sorted(knot, key=position.__getitem__)) if knot[1:] else [knot]:
            for state in piece:
                known[state], inside[state] = constants[state], {}
                for other, weight in links[state].items():
                    if other in x:
                        known[state] += weight * x[other]
                    else:
                        inside[state][other] = weight
            if knot[1:] or number % 400 == 0:
                yield
        if not inside[knot[0]]:
            x.update(known)
            continue
        tries = sweeps if len(knot) > SMALL_KNOT else 0
        swept = yield from _sweep_until_settled(inside, known, tries, negligible)
        x.update(swept or (yield from _eliminate(inside, known)))
    return x


def knots(links: Links) -> Job[list[list[int]]]:
    """Groups of states that all lead to each other, those led to first (Tarjan's algorithm)."""
    found: list[list[int]] = []
    lowest: dict[int, float] = {}  # the lowest place on the stack that a state leads back to
    stack: list[int] = []
    for root in links:
        if root in lowest:
            continue
        lowest[root], stack = 0, [root]
        trail = [(root, 0, iter(links[root]))]
        while trail:
            state, place, others = trail[-1]
            for other in others:
                if other not in lowest:
                    lowest[other] = len(stack)
                    trail.append((other, len(stack), iter(links[other])))
                    stack.append(other)
                    if len(lowest) % 500 == 0:
                        yield
                    break
                lowest[state] = min(lowest[state], lowest[other])
            else:
                trail.pop()
                if lowest[state] == place:
                    found.append(stack[place:])
                    lowest.update(dict.fromkeys(stack[place:], inf))
                    del stack[place:]
                else:
                    lowest[trail[-1][0]] = min(lowest[trail[-1][0]], lowest[state])
        if len(lowest) % 500 == 0:
            yield
    return found


def _sweep_until_settled(
    links: Links, constants: dict[int, float], sweeps: int, negligible: float
) -> Job[dict[int, float] | None]:
    x = dict.fromkeys(links, 0.0)
    for _ in range(sweeps):
        settled = True
        for piece in pieces(links.items(), 1000):
            for state, row in piece:
                value = constants[state]
                for other, weight in row.items():
                    value += weight * x[other]
                if settled and abs(value - x[state]) > SETTLED * abs(value) + negligible:
                    settled = False
                x[state] = value
            yield
        if settled:
            return x
    return None


def _eliminate(links: Links, constants: dict[int, float]) -> Job[dict[int, float]]:
    """Substitute each equation into those that use it, the cheapest first."""
    users: dict[int, set[int]] = {}
    for piece in pieces(links, 2000):
        users.update((state, set()) for state in piece)
        yield
    for piece in pieces(links):
        for state in piece:
            for other in links[state]:
                users[other].add(state)
        yield
    queue = [(0, state) for state in links]
    heapify(queue)

    solved = []
    work = 0
    while queue:
        promised, state = heappop(queue)
        work += 10
        if state in links:
            cost = len(links[state]) * len(users[state])
            if cost > promised:
                heappush(queue, (cost, state))
            else:
                solved.append((state, (yield from _substitute(state, links, constants, users))))
                work += cost
        if work > 5000:
            work = 0
            yield

    x: dict[int, float] = {}
    while solved:
        state, row = solved.pop()
        value = constants[state]
        for other, weight in row.items():
            value += weight * x[other]
        x[state] = value
        if len(solved) % 200 == 0:
            yield
    return x


def _substitute(
    state: int, links: Links, constants: dict[int, float], users: dict[int, set[int]]
) -> Job[dict[int, float]]:
    row = links.pop(state)
    escape = max(1.0 - row.pop(state, 0.0), LEAST_ESCAPE)
    row = {other: weight / escape for other, weight in row.items()}
    constants[state] /= escape

    its_users = users.pop(state) - {state}
    for user in its_users:
        user_row = links[user]
        share = user_row.pop(state)
        constants[user] += share * constants[state]
        for other, weight in row.items():
            user_row[other] = user_row.get(other, 0.0) + share * weight
        if len(row) > 100:
            yield
    for other in row:
        users[other].discard(state)
        users[other] |= its_users
    return row
