"""A move off one edge of the grid comes in at the opposite edge. For maps with no wind or cliff."""

from qlearn.world import Outcome, World


def outcomes(world: World, state: int, action: int) -> list[Outcome]:
    row, column = divmod(state, world.columns)
    results = []
    for chance, (down, across) in world.slips[action]:
        landing = (row + down) % world.rows * world.columns + (column + across) % world.columns
        if world.cells[landing].kind == "wall":
            landing = state
        kind, value = world.cells[landing]
        reward = value if kind in ("reward", "mud") else world.settings.step_reward
        results.append((chance, landing, reward, kind == "reward"))
    return results
