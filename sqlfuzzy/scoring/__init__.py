"""Scores and predictions for other rows."""
