"""How a run was mined: its settings, its notes and its SQL."""

from typing import Any

from sqlfuzzy.engines.database import Statement
from sqlfuzzy.model.text import counted
from sqlfuzzy.report.explorer.measures import is_mean
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.store.run import StoredRun

MAX_STATEMENTS_PER_STEP = 40
# Only these settings are shown, so that a new one that holds a path or a URL cannot leak.
_SETTINGS = (
    *("tnorm", "threshold", "max_length", "max_consequent", "target", "mean", "weight", "holdout", "top"),
    *("antecedent_only", "consequent_only", "basket", "item", "quantity", "where", "query"),
)
_LABELS = {"tnorm": "t-norm", "threshold": "threshold w"}


def account(run: StoredRun, redactor: Redactor) -> dict[str, Any]:
    return {
        "facts": _facts(run, redactor),
        "notes": redactor.notes(run.manifest.notes),
        "steps": _steps(run, redactor),
    }


def _facts(run: StoredRun, redactor: Redactor) -> dict[str, str]:
    manifest = run.manifest
    confidence = manifest.min_confidence
    facts = {
        "name": run.entry.name,
        "finished": f"{run.entry.logged_at} UTC",
        "engine": run.db.dialect.name,
        "time": f"{manifest.seconds:.2f} s",
        "found": f"{counted(manifest.itemset_count, 'itemset')}, {counted(manifest.rule_count, 'rule')}",
        "search": manifest.search,
        "min coverage" if is_mean(run) else "min support": f"{100 * manifest.min_support:.4g}%",
    }
    if not is_mean(run):
        facts["min confidence"] = "above the base rate" if confidence is None else f"{100 * confidence:.4g}%"
    for name in _SETTINGS:
        value = "given, and left out of this page" if name in redactor.hidden_sql else getattr(run.settings, name)
        if value:
            label = _LABELS.get(name, name.replace("_", " "))
            facts[label] = ", ".join(value) if isinstance(value, tuple) else str(value)
    return facts


def _steps(run: StoredRun, redactor: Redactor) -> list[dict[str, Any]]:
    """Returns each step's name, a summary, and its slowest statements with the redactor's cuts."""
    by_step: dict[str, list[Statement]] = {}
    for statement in map(Statement._make, run.db.query("store/statements", statements=run.table("statements"))):
        by_step.setdefault(statement.step, []).append(statement)
    steps = []
    for name, statements in by_step.items():
        slowest = set(sorted(statements, key=lambda each: -each.seconds)[:MAX_STATEMENTS_PER_STEP])
        summary = f"{counted(len(statements), 'statement')}, {sum(each.seconds for each in statements):.2f} s"
        if len(statements) > MAX_STATEMENTS_PER_STEP:
            summary += f"; the {MAX_STATEMENTS_PER_STEP} slowest are shown"
        texts = [
            f"-- {counted(each.row_count, 'row')}, {each.seconds:.3f} s\n{redactor.statement(each.sql)}"
            for each in statements
            if each in slowest
        ]
        steps.append({"name": name, "summary": summary, "texts": texts})
    return steps
