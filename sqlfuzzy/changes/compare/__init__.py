"""How two groups of records differ."""
