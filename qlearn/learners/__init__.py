"""Other algorithms, a file each. Each shows only how it differs from Q-learning."""
