"""The catalog of runs; writing a run and reading it."""
