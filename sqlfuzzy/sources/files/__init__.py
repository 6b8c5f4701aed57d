"""Data files and data frames as relations."""
