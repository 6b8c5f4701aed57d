"""Fuzzy association rules, mined inside your database."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlfuzzy.api.functions import drop, mine, open_run, runs, suggest
    from sqlfuzzy.api.run import Run
    from sqlfuzzy.model.errors import DatabaseError, InputError, LimitError, SqlfuzzyError
    from sqlfuzzy.model.records import Itemset, Results, Rule
    from sqlfuzzy.model.terms import Item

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


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line can set up the interpreter before the heavy modules load."""
    if name in __all__:
        for module in ("model.errors", "model.terms", "model.records", "api.functions"):
            if found := getattr(import_module(f"sqlfuzzy.{module}"), name, None):
                return found
    raise AttributeError(f"module 'sqlfuzzy' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
