"""Where there is wind, it blows one cell weaker, as usual, or one stronger, each as often."""

from dataclasses import replace

from qlearn.world import Outcome, World


def outcomes(world: World, state: int, action: int) -> list[Outcome]:
    results = []
    for gust in (-1, 0, 1):
        wind = tuple(push + gust if push else 0 for push in world.wind)
        for chance, next_state, reward, done in replace(world, wind=wind).outcomes(state, action):
            results.append((chance / 3, next_state, reward, done))
    return results
