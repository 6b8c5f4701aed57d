"""Terms that are chosen from the data."""
