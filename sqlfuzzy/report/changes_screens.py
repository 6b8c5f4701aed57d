"""The `table` format of `compare`, `recheck` and `refresh`. Each function returns a screen of text."""

from collections import Counter
from collections.abc import Sequence
from math import floor, log10

from sqlfuzzy.changes.results import Comparison, Difference, Group, ModelChange, Recheck, RuleChange, Unseen
from sqlfuzzy.model.records import in_words
from sqlfuzzy.model.terms import MEAN, as_text
from sqlfuzzy.model.text import aligned, counted, measure, percent, printable

_SIGNIFICANT = 0.05
_MAX_RATIO = 100
_KINDS = {"rate": "rate", "mix": "mix", "both": "rate, mix"}


class _Units:
    """Formats a comparison's outcome: a rate in percent and points, and a mean with the digits that it needs."""

    def __init__(self, comparison: Comparison) -> None:
        self.is_mean = comparison.outcome is not None and comparison.outcome.side == MEAN
        self.difference = (comparison.a.value or 0.0) - (comparison.b.value or 0.0)
        largest = max([abs(self.difference), *(abs(each.effect) for each in comparison.findings)]) or 1.0
        self._scale = 1 if self.is_mean else 100
        self._decimals = min(max(0 if self.is_mean else 1, 1 - floor(log10(largest * self._scale))), 12)

    def value(self, value: float | None) -> str:
        if value is None:
            return "-"
        return f"{value:,.{self._decimals}f}" if self.is_mean else percent(value)

    def change(self, value: float | None) -> str:
        rounded = round((value or 0.0) * self._scale, self._decimals)
        return f"{rounded:+,.{self._decimals}f}" if rounded else ""


def comparison_screen(comparison: Comparison) -> str:
    lines = [_group_line(name, group, comparison) for name, group in (("a", comparison.a), ("b", comparison.b))]
    lines += _outcome_lines(comparison) if comparison.outcome else _condition_lines(comparison)
    return "\n".join([*lines, *map(printable, comparison.notes)])


def _group_line(name: str, group: Group, comparison: Comparison) -> str:
    condition = " ".join((group.condition or f"all other {comparison.unit}s").split())
    return f"{name}: {printable(condition)} ({counted(group.rows, comparison.unit)})"


def _condition_lines(comparison: Comparison) -> list[str]:
    if not comparison.findings:
        return ["", "No condition is clearly much commoner in one group."]
    rows = [
        (percent(each.a.coverage), percent(each.b.coverage), _commoner(each), in_words(each.antecedent))
        for each in comparison.findings
    ]
    return ["", aligned(["of a", "of b", "commoner", ""], rows, left=[""]), ""]


def _commoner(finding: Difference) -> str:
    smaller, larger = sorted([finding.a.coverage, finding.b.coverage])
    group = "a" if finding.a.coverage == larger else "b"
    if not smaller:
        return f"only in {group}"
    return f"{larger / smaller:,.1f}× in {group}" if larger < _MAX_RATIO * smaller else f"nearly all in {group}"


def _outcome_lines(comparison: Comparison) -> list[str]:
    units, findings = _Units(comparison), comparison.findings
    is_clear = (comparison.p_value or 0.0) <= _SIGNIFICANT
    difference = f"{units.change(units.difference) or 0}{'' if units.is_mean else ' points'}"
    headline = (
        f"{printable(comparison.outcome)}: {units.value(comparison.a.value)} in a, against "
        f"{units.value(comparison.b.value)} in b ({difference}{'' if is_clear else ', which may be chance'})"
    )
    if not findings:
        ending = "No segment stands out: the difference is spread over all." if is_clear else "No segment differs."
        return [headline, "", ending]

    rows = [
        (
            units.change(each.effect),
            "" if each.share is None else f"{each.share:.0%}",
            _KINDS[each.kind],
            *map(units.change, (each.rate_effect, each.mix_effect)),
            units.value(each.a.value if each.a.coverage * comparison.a.rows >= 1 else None),
            units.value(each.b.value if each.b.coverage * comparison.b.rows >= 1 else None),
            *map(percent, (each.a.coverage, each.b.coverage)),
            in_words(each.antecedent),
        )
        for each in findings
    ]
    rest = units.difference - sum(each.effect for each in findings)
    share = f"{round(rest / units.difference, 2) + 0:.0%}" if is_clear else ""
    rows.append((units.change(rest), share, "", "", "", "", "", "", "", "(the rest)"))
    noun = "mean" if units.is_mean else "rate"
    header = ["adds", "share", "change", "by rate", "by mix", f"{noun} in a", "in b", "size in a", "in b", ""]
    legend = f"By rate: the segment's {noun} differs, and by more than elsewhere. By mix: its size differs."
    return [headline, "", aligned(header, rows, left=["change", ""]), "", legend]


def recheck_screen(recheck: Recheck) -> str:
    lines = [_changes_table(recheck.rules, [each.rule.rule for each in recheck.rules]), ""] if recheck.rules else []
    if recheck.model:
        lines.append(_model_line(recheck.model))
    lines += [printable(_unseen_line(each, recheck.unit)) for each in recheck.unseen]
    lines += map(printable, recheck.notes)
    return "\n".join([*lines, f"Run {recheck.run} on {counted(recheck.rows, recheck.unit)}: {_tally(recheck.rules)}."])


def refresh_screen(name: str, rule_count: int, changes: Sequence[RuleChange]) -> str:
    lines = [_changes_table(changes, [each.number for each in changes]), ""] if changes else []
    return "\n".join([*lines, f"Run {name} has {counted(rule_count, 'rule')}. Its findings: {_tally(changes)}."])


def _changes_table(changes: Sequence[RuleChange], numbers: Sequence[int | None]) -> str:
    is_mean = "mean" in changes[0].rule.measures
    names = ("mean", "base_mean", "coverage") if is_mean else ("confidence", "base_rate", "coverage")
    rows = []
    for change, number in zip(changes, numbers, strict=True):
        rule = change.rule
        before = {} if change.status == "new" else rule.measures
        figures = [measure(name, each.get(name)) for name in names for each in (before, change.now)]
        sentence = f"{in_words(rule.antecedent)} ⇒ {in_words(rule.consequent)}"
        rows.append([number, change.status, *figures, sentence])
    header = [heading for name in names for heading in (name.replace("_", " "), "now")]
    return aligned(["rule", "status", *header, ""], rows, left=["status", ""])


def _tally(changes: Sequence[RuleChange]) -> str:
    counts = Counter(each.status for each in changes)
    words = [f"{count} {'hold' if status == 'holds' and count > 1 else status}" for status, count in counts.items()]
    return ", ".join(words) or "none"


def _model_line(model: ModelChange) -> str:
    figures = [
        f"{name.replace('_', ' ')} {measure('mean', value)} (was {measure('mean', model.before.get(name))})"
        for name, value in model.now.items()
    ]
    return f"The model {'holds' if model.status == 'holds' else f'is {model.status}'}: {', '.join(figures)}."


def _unseen_line(unseen: Unseen, unit: str) -> str:
    rows, values = counted(unseen.rows, "row" if unit == "row" else "line"), list(map(as_text, unseen.values))
    if unseen.kind == "values":
        return f"{unseen.column}: values that have no term, in {rows}, such as {', '.join(values)}."
    return f"{unseen.column}: {unseen.kind} {values[0]}, which the run never saw, in {rows}, as far as {values[1]}."
