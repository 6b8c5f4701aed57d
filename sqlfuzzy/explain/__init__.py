"""A finished run's rules, put to use: explained one at a time, read as implications, and applied to other rows."""
