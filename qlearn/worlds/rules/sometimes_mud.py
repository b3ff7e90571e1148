"""Mud is wet only one time in four. When it is dry, it pays as plain floor does."""

from qlearn.world import Outcome, World

WET = 0.25


def outcomes(world: World, state: int, action: int) -> list[Outcome]:
    results: list[Outcome] = []
    for chance, next_state, reward, done in world.outcomes(state, action):
        if not done and world.cells[next_state].kind == "mud":
            results.append((chance * WET, next_state, reward, done))
            results.append((chance * (1 - WET), next_state, world.settings.step_reward, done))
        else:
            results.append((chance, next_state, reward, done))
    return results
