"""Start qgrid: `python qgrid.py` opens the window, `--help` lists the commands.

Looking for the algorithm? It is in qlearn/learner.py.
"""

# Python 2.7 must be able to read this file, so that it can say what is wrong.
import os
import sys

OLDEST_PYTHON = (3, 9)

if __name__ == "__main__":
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit(
            "qgrid needs Python 3.9 or newer, and this is Python "
            + sys.version.split()[0]
            + ": try python3 qgrid.py, or install a newer Python."
        )
    # Thonny and `python -I` leave this folder off the search path.
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, here)
    __import__("qlearn")
    # A student's own select.py or random.py, here or in the current folder, is not Python's.
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) not in (here, os.getcwd())]
    from qlearn.app.cli.main import main

    sys.exit(main())
