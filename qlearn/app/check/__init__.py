"""The checker. It probes what a learner does, and never reads its text. Start at verdict.py."""
