"""Gathers everything that the page shows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlfuzzy.analysis.recompute import Parts, item_parts, select_from_parts
from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.findings.short_list import short_list
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.text import counted
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.account import account
from sqlfuzzy.report.explorer.figures import figures, label
from sqlfuzzy.report.explorer.packing import Packed
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.report.explorer.survey import Survey, is_sparse, survey
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 100_000
SOURCE_UNAVAILABLE = "The source could not be read, or has changed, so there are no histograms and no plain ranges."


def gather(run: StoredRun, filter: RuleFilter, show_query: bool) -> dict[str, Any]:
    """Returns the variables of the page's templates. `data` is what its scripts read."""
    filter = replace(filter, limit=MAX_RULES) if filter.limit is None else filter
    chosen = list(read_rules(run, filter))
    findings = _findings(run)
    by_number = {rule.rule: rule for rule in chosen + (findings or [])}
    packed = Packed(run, list(by_number.values()))
    surveyed = survey(run, packed.items)
    redactor = Redactor(run, surveyed.supports, show_query)
    drawn = figures(run, surveyed, with_commonest=is_sparse(run))
    unit = kind_of(run.settings).unit
    return {
        "title": Path(run.entry.data_file).name if run.entry.data_file else run.manifest.source,
        "summary": _summary(run, unit),
        "details": run.manifest,
        "left_out": _left_out(run, filter, len(chosen), len(packed.rules)),
        "findings_untested": findings is None,
        "terms": {"figures": drawn, "notes": [SOURCE_UNAVAILABLE] if surveyed.source_unavailable else []},
        "select_needs": redactor.select_needs(),
        "mining": account(run, redactor),
        "data": {
            **packed.data(),
            "unit": f"{unit}s",
            "counted": "by weight" if run.weighted else f"{unit}s",
            "findings": [rule.rule for rule in findings or []],
            "items": _items(run, packed, surveyed),
            "selects": {f"{x},{y}": redactor.select(_select_template(run, x, y)) for x, y in packed.shapes},
            "charts": {
                "plot": charts.with_config(charts.rules_plot(*map(packed.measure, ("support", "confidence", "lift")))),
                "matrix": charts.with_config(charts.items_matrix()),
                "terms": [
                    {"title": each.title, "curves": each.curves, "spec": charts.with_config(each.spec)}
                    for each in drawn
                ],
            },
        },
    }


def _findings(run: StoredRun) -> list[Rule] | None:
    """Returns the short list, or None if that needs the source and the source is gone."""
    try:
        return short_list(run)
    except InputError:
        return None


def _summary(run: StoredRun, unit: str) -> list[str]:
    parts = [counted(run.manifest.rows, unit), counted(run.manifest.rule_count, "rule")]
    if run.settings.target is not None:
        parts.append(f"target {run.settings.target}")
    return [*parts, f"run {run.entry.name}"]


def _left_out(run: StoredRun, filter: RuleFilter, chosen: int, held: int) -> str | None:
    """Returns a note on which rules the page holds, or None if it holds them all."""
    if held == run.manifest.rule_count:
        return None
    which = f"the best by {(filter.sort or 'lift').replace('_', ' ')}" if chosen == filter.limit else "all"
    if replace(filter, limit=None, sort=None) != RuleFilter():
        which += " of those that met the filters it was made with"
    return (
        f"This page holds {held:,} of the run's {run.manifest.rule_count:,} rules: the findings, and {which}. "
        f"The table {run.entry.name}_rules has every rule."
    )


def _items(run: StoredRun, packed: Packed, surveyed: Survey) -> dict[int, dict[str, Any]]:
    return {
        item.item: {
            "column": item.column,
            "term": item.term,
            "text": label(run, item),
            "ranges": str(surveyed.plain[item]) if item in surveyed.plain else None,
            "sql": list(map(str, parts)),
        }
        for item, parts in zip(packed.items, item_parts(run, packed.items), strict=True)
    }


def _select_template(run: StoredRun, conditions: int, outcomes: int) -> str:
    """Returns a rule's SELECT with a placeholder, between NULs, for each part of each item. select.js fills them."""
    marks = [
        Parts(*(Sql(f"\0{n},{part}\0") for part in range(len(Parts._fields)))) for n in range(conditions + outcomes)
    ]
    return str(select_from_parts(run, marks[:conditions], marks[conditions:]))
