"""The plans that sum candidates' degrees, and the planner that chooses among them."""
