"""The findings: the few rules of a run that are worth reading."""
