"""qgrid as a library. See docs/python.md. The algorithm itself is in learner.py."""

# learner.py is not imported here: a mistake in it must not stop qgrid from saying so.
from qlearn.errors import InputError, LearnerFault
from qlearn.files.map_writer import save_map
from qlearn.files.opening import load, load_run
from qlearn.files.saved_run import save_run
from qlearn.mazes import blank, maze
from qlearn.planning.evaluate import Unbounded
from qlearn.run import Run
from qlearn.settings import Settings
from qlearn.solver import Solution, solve
from qlearn.world import World

__all__ = [
    "InputError",
    "LearnerFault",
    "Run",
    "Settings",
    "Solution",
    "Unbounded",
    "World",
    "blank",
    "load",
    "load_run",
    "maze",
    "save_map",
    "save_run",
    "solve",
]
