"""Relational data: a row for each record, and terms for each column."""
