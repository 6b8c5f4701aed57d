"""The `table` format."""

from collections.abc import Iterable, Sequence

from sqlfuzzy.model.records import Itemset, Rule, in_words
from sqlfuzzy.model.text import aligned, measure, percent


def rules_table(rules: Sequence[Rule], also: Iterable[str] = ()) -> str:
    """`also` names further measures to show."""
    wanted = ("support", "confidence", "base_rate", "lift", *also, "holdout_confidence", "holdout_lift")
    names = [name for name in dict.fromkeys(wanted) if name in rules[0].measures]
    header = ["rule", *(name.replace("_", " ") for name in names), ""]
    rows = ((rule.rule, *(measure(name, rule.measures[name]) for name in names), rule.sentence) for rule in rules)
    return aligned(header, rows, left=[""])


def itemsets_table(itemsets: Sequence[Itemset]) -> str:
    rows = ((each.itemset, percent(each.support), in_words(each.items)) for each in itemsets)
    return aligned(["itemset", "support", "items"], rows, left=["items"])
