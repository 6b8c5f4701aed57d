"""The `table` format."""

from collections.abc import Iterable, Sequence

from sqlfuzzy.records import Itemset, Rule, in_words
from sqlfuzzy.terminal import aligned, percent


def rules_table(rules: Sequence[Rule], also: Iterable[str] = ()) -> str:
    """`also` names further measures to show."""
    more = [name for name in also if name not in ("support", "confidence", "base_rate", "lift", "rule")]
    more += [name for name in ("holdout_confidence", "holdout_lift") if name in rules[0].measures and name not in more]
    header = ["rule", "support", "confidence", "base rate", "lift", *(name.replace("_", " ") for name in more), ""]
    rows = (
        (
            rule.rule,
            *map(percent, (rule.support, rule.confidence, rule.base_rate)),
            _measure("lift", rule.lift),
            *(_measure(name, rule.measures[name]) for name in more),
            rule.sentence,
        )
        for rule in rules
    )
    return aligned(header, rows, left=[""])


def itemsets_table(itemsets: Sequence[Itemset]) -> str:
    rows = ((each.itemset, percent(each.support), in_words(each.items)) for each in itemsets)
    return aligned(["itemset", "support", "items"], rows, left=["items"])


def _measure(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    if name.endswith("lift"):
        return f"{value:.2f}"
    return percent(value) if name.endswith(("confidence", "support", "coverage")) else f"{value:.4g}"
