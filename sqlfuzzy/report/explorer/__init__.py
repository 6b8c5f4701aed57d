"""One HTML page that works offline, and the same charts in a notebook."""
