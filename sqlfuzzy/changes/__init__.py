"""What changed: between two groups, since a run was mined, and in a run that is mined again."""
