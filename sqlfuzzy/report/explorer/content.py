"""Gathers everything that the page shows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.mining.findings.short_list import Findings, read_findings
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.terms import MEAN, Item
from sqlfuzzy.model.text import counted, printable
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.account import account
from sqlfuzzy.report.explorer.bins import MIN_ROWS
from sqlfuzzy.report.explorer.evidence import evidence
from sqlfuzzy.report.explorer.figures import Figure, figures
from sqlfuzzy.report.explorer.groups import read_groups
from sqlfuzzy.report.explorer.measures import described, is_mean, roles
from sqlfuzzy.report.explorer.packing import Packed
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.report.explorer.selects import Selects
from sqlfuzzy.report.explorer.survey import Survey, survey
from sqlfuzzy.report.explorer.wording import is_presence, is_sparse, mean_decimals, term_in_words
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 100_000
SOURCE_UNAVAILABLE = (
    "The source could not be read, or has changed, so there are no histograms, plain ranges or pictures of evidence."
)


def gather(run: StoredRun, filter: RuleFilter, show_query: bool) -> dict[str, Any]:
    """Returns the variables of the page's templates. `data` is what its scripts read."""
    filter = replace(filter, limit=MAX_RULES) if filter.limit is None else filter
    chosen = list(read_rules(run, filter))
    found = _findings(run)
    findings, notes = found or ([], ())
    by_number = {rule.rule: rule for rule in chosen + findings}
    packed = Packed(run, list(by_number.values()))
    surveyed = survey(run, packed.items)
    redactor = Redactor(run, surveyed.supports, show_query)
    groups = read_groups(run, {item.column for item in packed.items})
    selects = Selects(run, redactor, groups)
    drawn = figures(run, surveyed, with_commonest=is_sparse(run))
    decimals = mean_decimals(packed.measure("difference")) if is_mean(run) else 0
    unit = kind_of(run.settings).unit
    return {
        "title": Path(run.entry.data_file).name if run.entry.data_file else run.manifest.source,
        "summary": _summary(run, unit),
        "details": run.manifest,
        "left_out": _left_out(run, filter, len(chosen), len(packed.rules)),
        "findings_untested": found is None,
        "findings_notes": notes,
        "source_notes": [SOURCE_UNAVAILABLE] if surveyed.source_unavailable else [],
        "figures": drawn,
        "groups": groups,
        "select_needs": selects.needs(),
        "mining": account(run, redactor),
        "data": {
            **packed.data(),
            "name": run.entry.name,
            "units": f"{unit}s",
            "weighted": run.weighted,
            "total": run.evidence.total,
            "minRows": MIN_ROWS,
            "isMean": is_mean(run),
            "decimals": decimals,
            "roles": roles(run)._asdict(),
            "about": described(run, f"{unit}s"),
            "findings": [rule.rule for rule in findings],
            "cautions": {rule.rule: rule.caution for rule in findings if rule.caution},
            "evidence": evidence(run, findings, surveyed, decimals),
            "items": {item.item: _item(run, item, surveyed, sql) for item, sql in selects.parts(packed.items).items()},
            "groups": [[name, {"level": group.level, "holds": group.holds}] for name, group in groups.items()],
            "selects": selects.skeletons(packed.shapes),
            "charts": _charts(run, packed, drawn),
        },
    }


def _findings(run: StoredRun) -> Findings | None:
    """Returns the short list, or None if that needs the source and the source is gone."""
    try:
        return read_findings(run)
    except InputError:
        return None


def _summary(run: StoredRun, unit: str) -> list[str]:
    parts = [counted(run.manifest.rows, unit), counted(run.manifest.rule_count, "rule")]
    if run.settings.target is not None:
        parts.append(f"target {run.settings.target}")
    if run.settings.mean is not None:
        parts.append(f"mean of {run.settings.mean}")
    return [*parts, f"run {run.entry.name}"]


def _left_out(run: StoredRun, filter: RuleFilter, chosen: int, held: int) -> str | None:
    """Returns a note on which rules the page holds, or None if it holds them all."""
    if held == run.manifest.rule_count:
        return None
    which = f"the best by {(filter.sort or roles(run).strength).replace('_', ' ')}" if chosen == filter.limit else "all"
    if replace(filter, limit=None, sort=None) != RuleFilter():
        which += " of those that met the filters it was made with"
    return (
        f"This page holds {held:,} of the run's {run.manifest.rule_count:,} rules: the findings, and {which}. "
        f"The table {run.entry.name}_rules has every rule."
    )


def _item(run: StoredRun, item: Item, surveyed: Survey, sql: list[str]) -> dict[str, Any]:
    plain = surveyed.plain.get(item)
    is_fuzzy = not item.definition.is_crisp and item.side != MEAN and not is_presence(run, item)
    return {
        "column": item.column,
        "term": item.term,
        "text": item.label,
        "bare": is_presence(run, item) or item.side == MEAN,  # its term goes without saying
        "cell": printable(item),  # as `rules --format csv` has it
        "meaning": term_in_words(run, item) if is_fuzzy else None,
        "ranges": str(plain) if plain else None,
        "sql": sql,
    }


def _charts(run: StoredRun, packed: Packed, drawn: list[Figure]) -> dict[str, Any]:
    leading = roles(run)
    plot = charts.rules_plot(leading, {name: packed.measure(name) for name in leading})
    return {
        "plot": charts.with_config(plot),
        "terms": [{**figure._asdict(), "spec": charts.with_config(figure.spec)} for figure in drawn],
    }
