"""The checks that `selftest` runs, and the private tables in which they run."""
