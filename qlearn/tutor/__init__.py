"""Explaining a step, judging and diagnosing a run, and checking a student's code."""
