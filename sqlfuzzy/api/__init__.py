"""The public functions, and `Run`."""
