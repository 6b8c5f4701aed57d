"""Output for people: the terminal, the explorer and notebooks."""
