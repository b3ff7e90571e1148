"""The checker. It watches what code does, and fits rules to that. Start at verdict.py."""
