"""The exact answer at scale, progress, diagnoses, history and comparisons."""
