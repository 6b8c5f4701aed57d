"""Generate rules: every split of a frequent itemset that has enough confidence."""

from typing import NamedTuple

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.errors import LimitError
from sqlfuzzy.model.manifest import Evidence
from sqlfuzzy.model.terms import TOLERANCE, with_tolerance
from sqlfuzzy.store.job import Job

SPLIT = {
    "antecedent": "integer",
    "consequent": "integer",
    "support": "double",
    "antecedent_support": "double",
    "consequent_support": "double",
}
_SUBSETS = {"itemset": "integer", "item": "integer", "rest": "integer", "support": "double", "rest_support": "double"}
# Times the key of a support, this still fits a BIGINT.
MAX_ITEMSETS = 900_000_000


class Itemsets(NamedTuple):
    keys: Ident  # <run>_itemset_keys
    count: int  # type: ignore[assignment]
    longest: int
    splits: int  # the ways to take one item out of an itemset, and so the most rules that conclude one item
    are_exhaustive: bool  # they are all the itemsets of some support


class Rules(NamedTuple):
    keys: Ident  # <run>_rule_keys
    count: int  # type: ignore[assignment]


def number_itemsets(job: Job, data: Materialized, search: Search, levels: list[Level]) -> Itemsets:
    """Makes <run>_itemset_keys, which numbers the itemsets of all levels."""
    levels = [level for level in levels if level.frequent_count or level.k == 1]
    longest = levels[-1].k
    if sum(level.frequent_count for level in levels) >= MAX_ITEMSETS:
        raise LimitError(f"There are more than {MAX_ITEMSETS:,} frequent itemsets, the limit. Raise --min-support.")
    layout = {"itemset": "integer", "length": "integer", "support": "double", **itemset_layout(longest)}
    keys = job.writer.table("itemset_keys", layout)
    count = job.db.run("mining/rules/number_itemsets", keys=keys, levels=levels, longest=longest)
    if data.mean_item:  # as the itemset 0, of length 0, so that it is a consequent and nothing else
        job.db.insert(keys, [(0, 0, 1.0, data.mean_item.item, *[0] * (longest - 1))])
    job.writer.index(keys, [Sql("itemset")])
    job.writer.index(keys, numbered("i", longest))
    return Itemsets(
        keys, count, longest, sum(level.k * level.frequent_count for level in levels[1:]), not search.is_guided
    )


def find_rules(job: Job, data: Materialized, search: Search, itemsets: Itemsets) -> Sql:
    """A SELECT of the rules, in no order.

    Items move to the right side one at a time. Confidence only falls as they move, so a failed rule ends there.
    """
    job.progress(f"rules from {itemsets.count:,} itemsets")
    render, max_rules = job.db.render, job.settings.max_rules
    max_consequent = min(itemsets.longest - 1, search.max_consequent or itemsets.longest)
    items = data.items_table if search.one_sided else None
    confident = {
        "min_confidence": None if search.min_confidence is None else with_tolerance(search.min_confidence),
        "above_base": 1 + TOLERANCE,
    }
    subsets = render("store/subsets", keys=itemsets.keys, longest=itemsets.longest, items=items)
    if max_consequent > 1:
        table, _ = job.writer.work_table("subsets", _SUBSETS, subsets)
        job.writer.index(table, [Sql("itemset")])
        job.writer.index(table, [Sql("rest"), Sql("item")])
        subsets = render("engines/statements/all_rows", relation=table)

    splits: list[Ident] = []
    found = 0
    select = render(
        "mining/rules/one_item_consequents", subsets=subsets, keys=itemsets.keys, longest=itemsets.longest, **confident
    )
    one_sided_items = items if job.settings.consequent_only else None
    if (
        max_consequent <= 1 and itemsets.splits <= max_rules
    ):  # nothing to extend and no need to count, so nothing to store
        return render(
            "mining/rules/all_splits", splits=[render.sql.subquery(select)], itemsets=itemsets, items=one_sided_items
        )
    while True:
        capped = render.sql.limit(select, max_rules - found + 1)
        split, count = job.writer.work_table("splits", {**SPLIT, "last_item": "integer"}, capped)
        splits.append(split)
        found += count
        if found > max_rules:
            narrower = "set --max-consequent 1, " if len(splits) > 1 else ""
            raise LimitError(
                f"The {itemsets.count:,} frequent itemsets give more than {max_rules:,} rules. Raise "
                f"--min-confidence or --min-support, lower --max-length, {narrower}or raise --max-rules."
            )
        if count == 0 or len(splits) >= max_consequent:
            break
        select = render("mining/rules/longer_consequents", splits=split, subsets=table, **confident)

    return render("mining/rules/all_splits", splits=splits, itemsets=itemsets, items=one_sided_items)


def rule_layout(evidence: Evidence) -> dict[str, str]:
    """The columns of a SELECT of rules."""
    return SPLIT | {"sample_size": "double"} if evidence.by_rule else SPLIT


def number_rules(job: Job, select: Sql, evidence: Evidence) -> Rules:
    """Makes <run>_rule_keys, which numbers the rules by falling lift."""
    layout = rule_layout(evidence)
    keys = job.writer.table("rule_keys", {"rule": "integer", **layout})
    count = job.db.run("mining/rules/number_rules", keys=keys, select=select, columns=layout, max_itemsets=MAX_ITEMSETS)
    return Rules(keys, count)
