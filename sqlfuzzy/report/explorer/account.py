"""How a run was mined: its settings, its notes and its SQL."""

from itertools import groupby
from typing import Any

from sqlfuzzy.engines.database import Statement
from sqlfuzzy.model.text import counted
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.store.run import StoredRun

MAX_IN_A_STEP = 40
# Settings are shown by name, so that a new one that holds a path or a URL stays out.
_SETTINGS = (
    *("tnorm", "threshold", "max_length", "max_consequent", "target", "weight", "holdout", "top"),
    *("antecedent_only", "consequent_only", "basket", "item", "quantity", "where", "query"),
)
_NAMES = {"tnorm": "t-norm", "threshold": "threshold w"}


def account(run: StoredRun, redactor: Redactor) -> dict[str, Any]:
    return {
        "facts": _facts(run, redactor),
        "notes": redactor.notes(run.manifest.notes),
        "steps": _steps(run, redactor),
    }


def _facts(run: StoredRun, redactor: Redactor) -> dict[str, str]:
    details = run.manifest
    facts = {
        "name": run.entry.name,
        "finished": f"{run.entry.logged_at} UTC",
        "engine": run.db.dialect.name,
        "time": f"{details.seconds:.2f} s",
        "found": f"{counted(details.itemset_count, 'itemset')}, {counted(details.rule_count, 'rule')}",
        "min support": f"{100 * details.min_support:.4g}%",
        "min confidence": "above the base rate"
        if details.min_confidence is None
        else f"{100 * details.min_confidence:.4g}%",
    }
    for name in _SETTINGS:
        if value := "given, and left out of this page" if name in redactor.own_sql else getattr(run.settings, name):
            facts[_NAMES.get(name, name.replace("_", " "))] = (
                ", ".join(value) if isinstance(value, list | tuple) else str(value)
            )
    return facts


def _steps(run: StoredRun, redactor: Redactor) -> list[dict[str, Any]]:
    logged = [Statement(*row) for row in run.db.query("store/statements", statements=run.table("statements"))]
    first = {name: place for place, name in enumerate(dict.fromkeys(each.step for each in logged))}
    steps = []
    for name, group in groupby(sorted(logged, key=lambda each: first[each.step]), lambda each: each.step):
        statements = list(group)
        slowest = {*sorted(statements, key=lambda each: -each.seconds)[:MAX_IN_A_STEP]}
        summary = f"{counted(len(statements), 'statement')}, {sum(each.seconds for each in statements):.2f} s"
        if len(statements) > MAX_IN_A_STEP:
            summary += f"; the {MAX_IN_A_STEP} slowest are shown"
        texts = [
            f"-- {counted(each.row_count, 'row')}, {each.seconds:.3f} s\n{redactor.statement(each.sql)}"
            for each in statements
            if each in slowest
        ]
        steps.append({"name": name, "summary": summary, "texts": texts})
    return steps
