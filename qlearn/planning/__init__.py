"""The parts of the exact answer. qlearn/solver.py puts them together."""
