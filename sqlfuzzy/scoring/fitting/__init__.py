"""Chooses a model's rules and weights. The database does the sums, and NumPy solves the small systems."""
