"""How a run was mined: its settings, its notes and its SQL."""

from itertools import groupby
from typing import Any

from sqlfuzzy.database import Statement
from sqlfuzzy.explorer.discretion import Discretion
from sqlfuzzy.run.stored import Stored
from sqlfuzzy.terminal import counted

MOST_IN_A_STEP = 40
# Settings are shown by name, so that a new one that holds a path or a URL stays out.
_SETTINGS = (
    *("tnorm", "threshold", "max_length", "max_consequent", "target", "weight", "holdout", "top"),
    *("antecedent_only", "consequent_only", "basket", "item", "quantity", "where", "query"),
)
_NAMES = {"tnorm": "t-norm", "threshold": "threshold w"}


def account(run: Stored, discretion: Discretion) -> dict[str, Any]:
    return {
        "facts": _facts(run, discretion),
        "notes": discretion.notes(run.details["notes"]),
        "steps": _steps(run, discretion),
    }


def _facts(run: Stored, discretion: Discretion) -> dict[str, str]:
    details = run.details
    facts = {
        "name": run.entry.name,
        "finished": f"{run.entry.logged_at} UTC",
        "engine": run.db.dialect.name,
        "time": f"{details['seconds']:.2f} s",
        "found": f"{counted(details['itemset_count'], 'itemset')}, {counted(details['rule_count'], 'rule')}",
        "min support": f"{100 * details['min_support']:.4g}%",
        "min confidence": "above the base rate"
        if details["min_confidence"] is None
        else f"{100 * details['min_confidence']:.4g}%",
    }
    for name in _SETTINGS:
        if value := "given, and left out of this page" if name in discretion.own_sql else details["settings"].get(name):
            facts[_NAMES.get(name, name.replace("_", " "))] = (
                ", ".join(value) if isinstance(value, list | tuple) else str(value)
            )
    return facts


def _steps(run: Stored, discretion: Discretion) -> list[dict[str, Any]]:
    logged = [Statement(*row) for row in run.db.query("run/statements", statements=run.table("statements"))]
    first = {name: place for place, name in enumerate(dict.fromkeys(each.step for each in logged))}
    steps = []
    for name, group in groupby(sorted(logged, key=lambda each: first[each.step]), lambda each: each.step):
        statements = list(group)
        slowest = {*sorted(statements, key=lambda each: -each.seconds)[:MOST_IN_A_STEP]}
        summary = f"{counted(len(statements), 'statement')}, {sum(each.seconds for each in statements):.2f} s"
        if len(statements) > MOST_IN_A_STEP:
            summary += f"; the {MOST_IN_A_STEP} slowest are shown"
        texts = [
            f"-- {counted(each.row_count, 'row')}, {each.seconds:.3f} s\n{discretion.statement(each.sql)}"
            for each in statements
            if each in slowest
        ]
        steps.append({"name": name, "summary": summary, "texts": texts})
    return steps
