"""Writes what `compare`, `recheck` and `refresh` found, in each format."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO, get_args

from sqlfuzzy.model import names
from sqlfuzzy.model.records import Results
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report import formats
from sqlfuzzy.report.printing import Format

if TYPE_CHECKING:
    from sqlfuzzy.changes.results import Comparison


def write_comparison(comparison: "Comparison", format: Format = "table", file: TextIO | None = None) -> None:
    """Writes a `comparison` to `file`, or to standard output, in the `format` "table", "csv" or "json"."""
    from sqlfuzzy.report.changes_screens import comparison_screen

    match names.resolve("format", format, get_args(Format)):
        case "csv":
            text = _csv(comparison.findings)
        case "json":
            text = json.dumps(_comparison_json(comparison), indent=1)
        case _:
            text = comparison_screen(comparison)
    print(text, file=file, flush=True)


def _csv(results: Results[Any]) -> str:
    return "".join(formats.csv_lines(results.columns, results.rows())).removesuffix("\n")


def _items(items: Iterable[Item]) -> list[dict[str, str]]:
    return [{"column": item.column, "term": item.term} for item in items]


def _comparison_json(comparison: "Comparison") -> dict[str, Any]:
    def side(figures: Any) -> dict[str, Any]:
        return {name: value for name, value in figures._asdict().items() if comparison.outcome or name != "value"}

    findings = []
    for each in comparison.findings:
        finding = {"antecedent": _items(each.antecedent), "p_value": each.p_value, "a": side(each.a), "b": side(each.b)}
        if comparison.outcome:
            finding |= {name: getattr(each, name) for name in ("kind", "rate_effect", "mix_effect", "share")}
        findings.append(finding)
    document: dict[str, Any] = {"a": side(comparison.a), "b": side(comparison.b)}
    if comparison.outcome:
        document |= {"outcome": str(comparison.outcome), "p_value": comparison.p_value, "reversal": comparison.reversal}
    return document | {"findings": findings, "notes": list(comparison.notes)}
