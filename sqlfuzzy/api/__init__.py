"""The public API. `sqlfuzzy` re-exports every name here."""

from sqlfuzzy.api.changes import compare
from sqlfuzzy.api.fitting import fit
from sqlfuzzy.api.functions import check_sort, connect, drop, mine, open_run, runs, suggest
from sqlfuzzy.api.keywords import options_of
from sqlfuzzy.api.run import Run
from sqlfuzzy.api.selftest import selftest
from sqlfuzzy.model.errors import DatabaseError, InputError, LimitError, SqlfuzzyError
from sqlfuzzy.model.records import Itemset, Results, Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report.changes import write_changes, write_comparison, write_recheck
from sqlfuzzy.report.printing import write_explanation, write_runs, write_scores, write_sql, write_statements
from sqlfuzzy.report.progress import Progress
from sqlfuzzy.report.selftest import write_selftest

__all__ = [
    "DatabaseError",
    "InputError",
    "Item",
    "Itemset",
    "LimitError",
    "Progress",
    "Results",
    "Rule",
    "Run",
    "SqlfuzzyError",
    "check_sort",
    "compare",
    "connect",
    "drop",
    "fit",
    "mine",
    "open_run",
    "options_of",
    "runs",
    "selftest",
    "suggest",
    "write_changes",
    "write_comparison",
    "write_explanation",
    "write_recheck",
    "write_runs",
    "write_scores",
    "write_selftest",
    "write_sql",
    "write_statements",
]
