"""Fuzzy association rules, mined inside your database."""

from sqlfuzzy.api import drop, mine, open_run, runs, suggest
from sqlfuzzy.api.run import Run
from sqlfuzzy.errors import DatabaseError, InputError, LimitError, SqlfuzzyError
from sqlfuzzy.records import Itemset, Results, Rule
from sqlfuzzy.terms import Item

__all__ = [
    "DatabaseError",
    "InputError",
    "Item",
    "Itemset",
    "LimitError",
    "Results",
    "Rule",
    "Run",
    "SqlfuzzyError",
    "drop",
    "mine",
    "open_run",
    "runs",
    "suggest",
]
