"""Runs the tests, bringing pytest if it is missing. Arguments go on to pytest."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def run_pytest(python):
    return subprocess.call([python, "-m", "pytest", "-q", *sys.argv[1:]], cwd=PROJECT)


def main():
    if importlib.util.find_spec("pytest"):
        return run_pytest(sys.executable)
    if not importlib.util.find_spec("ensurepip"):
        return "This Python cannot fetch pytest: on Debian or Ubuntu, install python3-venv."
    with tempfile.TemporaryDirectory() as folder:
        print("Installing pytest in a temporary environment...", flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        python = str(Path(folder, "Scripts" if os.name == "nt" else "bin", "python"))
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        return subprocess.call([*install, "pytest"]) or run_pytest(python)


if __name__ == "__main__":
    sys.exit(main())
