"""My value iteration. Fill in sweep, and save: an open window runs the new code at once."""

from qlearn.world import World


def sweep(world: World, values: list[float], gamma: float) -> list[float]:
    """Return a new list with the next value of every cell, worked out from `values`.

    world.states lists the cells where the robot can stand; the others keep the value 0.
    world.outcomes(state, action), for action 0 to 3, lists all that can happen, each as
    (probability, next_state, reward, done).
    """
    raise NotImplementedError("write sweep")
