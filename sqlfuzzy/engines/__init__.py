"""The SQL renderer, and one module for each database engine."""
