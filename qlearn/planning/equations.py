"""Solves  x[s] = constant[s] + sum of weight * x[t], over the links from s to t.

This is the shape of every question about a fixed policy: its values, how long it
takes, and where it ends.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush

from qlearn.jobs import Job, pieces

Links = dict[int, dict[int, float]]

SETTLED = 1e-14
LEAST_ESCAPE = 1e-13  # below this, 1 - weight is only rounding error


def solve_equations(
    links: Links, constants: dict[int, float], sweeps: int, negligible: float = 0.0
) -> Job[dict[int, float]]:
    """Try some sweeps, in the order of `links`; if they do not settle, eliminate.

    Both arguments are used up.
    """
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
    return (yield from _eliminate(links, constants))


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
