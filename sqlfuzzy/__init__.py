"""Fuzzy association rules, mined inside your database."""

from importlib import import_module
from typing import TYPE_CHECKING

# A name is imported on first use, so that a command loads no other's modules. Editors read the imports below.
_EXPORTS = {
    "api.changes": ["compare"],
    "api.fitting": ["fit"],
    "api.functions": ["check_sort", "connect", "drop", "mine", "open_run", "runs", "suggest"],
    "api.keywords": ["options_of"],
    "api.run": ["Run"],
    "api.selftest": ["selftest"],
    "model.errors": ["DatabaseError", "InputError", "LimitError", "SqlfuzzyError"],
    "model.records": ["Itemset", "Results", "Rule"],
    "model.terms": ["Item"],
    "report.changes": ["write_changes", "write_comparison", "write_recheck"],
    "report.printing": ["write_explanation", "write_runs", "write_scores", "write_sql", "write_statements"],
    "report.progress": ["Progress"],
    "report.selftest": ["write_selftest"],
}

if TYPE_CHECKING:
    from sqlfuzzy.api.changes import compare as compare
    from sqlfuzzy.api.fitting import fit as fit
    from sqlfuzzy.api.functions import check_sort as check_sort
    from sqlfuzzy.api.functions import connect as connect
    from sqlfuzzy.api.functions import drop as drop
    from sqlfuzzy.api.functions import mine as mine
    from sqlfuzzy.api.functions import open_run as open_run
    from sqlfuzzy.api.functions import runs as runs
    from sqlfuzzy.api.functions import suggest as suggest
    from sqlfuzzy.api.keywords import options_of as options_of
    from sqlfuzzy.api.run import Run as Run
    from sqlfuzzy.api.selftest import selftest as selftest
    from sqlfuzzy.model.errors import DatabaseError as DatabaseError
    from sqlfuzzy.model.errors import InputError as InputError
    from sqlfuzzy.model.errors import LimitError as LimitError
    from sqlfuzzy.model.errors import SqlfuzzyError as SqlfuzzyError
    from sqlfuzzy.model.records import Itemset as Itemset
    from sqlfuzzy.model.records import Results as Results
    from sqlfuzzy.model.records import Rule as Rule
    from sqlfuzzy.model.terms import Item as Item
    from sqlfuzzy.report.changes import write_changes as write_changes
    from sqlfuzzy.report.changes import write_comparison as write_comparison
    from sqlfuzzy.report.changes import write_recheck as write_recheck
    from sqlfuzzy.report.printing import write_explanation as write_explanation
    from sqlfuzzy.report.printing import write_runs as write_runs
    from sqlfuzzy.report.printing import write_scores as write_scores
    from sqlfuzzy.report.printing import write_sql as write_sql
    from sqlfuzzy.report.printing import write_statements as write_statements
    from sqlfuzzy.report.progress import Progress as Progress
    from sqlfuzzy.report.selftest import write_selftest as write_selftest
else:
    _MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'sqlfuzzy' has no attribute {name!r}")
        return getattr(import_module(f"sqlfuzzy.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
