"""Gathers everything that the page shows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlfuzzy.analysis.recompute import Parts, item_parts, select_from_parts
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.findings import short_list
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.text import counted
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.account import account
from sqlfuzzy.report.explorer.figures import commonest_items, figures, label
from sqlfuzzy.report.explorer.packing import Packed
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.report.explorer.survey import Survey, survey
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 100_000
SOURCE_GONE = "The run's source could not be read, so there are no histograms and no plain ranges."


def gather(run: StoredRun, filter: RuleFilter, show_query: bool) -> dict[str, Any]:
    filter = replace(filter, limit=MAX_RULES) if filter.limit is None else filter
    chosen = list(read_rules(run, filter))
    findings = _findings(run)
    packed = Packed(run, list({rule.rule: rule for rule in [*chosen, *(findings or [])]}.values()))
    found = survey(run, packed.items)
    redactor = Redactor(run, found.supports, show_query)
    drawn = [commonest_items(run, found)] * run.of_baskets + figures(run, found)
    unit = "basket" if run.of_baskets else "row"
    return {
        "title": Path(run.entry.data_file).name if run.entry.data_file else run.manifest.source,
        "summary": _summary(run, unit),
        "details": run.manifest,
        "left_out": _left_out(run, filter, len(chosen), len(packed.rules)),
        "findings_untested": findings is None,
        "terms": {"figures": drawn, "notes": [SOURCE_GONE] * found.source_gone},
        "select_needs": redactor.select_needs(),
        "mining": account(run, redactor),
        "data": {
            **packed.data(),
            "unit": f"{unit}s",
            "counted": "by weight" if run.weighted else f"{unit}s",
            "findings": [rule.rule for rule in findings or []],
            "items": _items(run, packed, found),
            "selects": {f"{x},{y}": redactor.select(_skeleton(run, x, y)) for x, y in packed.shapes},
            "charts": {
                "plot": charts.whole(charts.rules_plot(*map(packed.measure, ("support", "confidence", "lift")))),
                "matrix": charts.whole(charts.items_matrix()),
                "terms": [
                    {"title": each.title, "curves": each.curves, "spec": charts.whole(each.spec)} for each in drawn
                ],
            },
        },
    }


def _findings(run: StoredRun) -> list[Rule] | None:
    """None if it needs the source, as under other t-norms than product, and that is gone."""
    try:
        return short_list(run)
    except InputError:
        return None


def _summary(run: StoredRun, unit: str) -> list[str]:
    target = run.settings.target
    counts = [counted(run.manifest.rows, unit), counted(run.manifest.rule_count, "rule")]
    return [*counts, *[f"target {target}"] * (target is not None), f"run {run.entry.name}"]


def _left_out(run: StoredRun, filter: RuleFilter, chosen: int, held: int) -> str | None:
    if held == run.manifest.rule_count:
        return None
    which = f"the best by {(filter.sort or 'lift').replace('_', ' ')}" if chosen == filter.limit else "all"
    if replace(filter, limit=None, sort=None) != RuleFilter():
        which += " of those that met the filters it was made with"
    return (
        f"This page holds {held:,} of the run's {run.manifest.rule_count:,} rules: the findings, and {which}. "
        f"The table {run.entry.name}_rules has every rule."
    )


def _items(run: StoredRun, packed: Packed, found: Survey) -> dict[int, dict[str, Any]]:
    return {
        item.item: {
            "column": item.column,
            "term": item.term,
            "text": label(run, item),
            "ranges": str(found.plain[item]) if item in found.plain else None,
            "sql": list(map(str, parts)),
        }
        for item, parts in zip(packed.items, item_parts(run, packed.items), strict=True)
    }


def _skeleton(run: StoredRun, conditions: int, outcomes: int) -> str:
    """A rule's SELECT with a mark for each part of each item, which select.js fills. No SQL can hold a NUL."""
    marks = [
        Parts(*(Sql(f"\0{n},{part}\0") for part in range(len(Parts._fields)))) for n in range(conditions + outcomes)
    ]
    return str(select_from_parts(run, marks[:conditions], marks[conditions:]))
