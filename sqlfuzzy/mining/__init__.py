"""The method from end to end: fuzzy materialization, frequent itemsets, rules."""

from dataclasses import asdict, replace
from typing import Any

from sqlfuzzy.catalog import Entry
from sqlfuzzy.measures import check_measure
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.data import Data, Level
from sqlfuzzy.mining.holdout import hold_out
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.publish import advise, publish, weigh_evidence, write_statements
from sqlfuzzy.mining.rules import Itemsets, Rules, find_rules, number_itemsets, number_rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.mining.top import keep_top
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.terms import Attribute


def mine(job: Job, relation: Relation, spec: list[Attribute] | None) -> Entry:
    """Makes a whole run or, on any failure, none."""
    try:
        return job.owner.finish(_build(job, relation, spec))
    except BaseException:
        job.owner.abandon()
        raise


def _build(job: Job, relation: Relation, spec: list[Attribute] | None) -> dict[str, Any]:
    """Makes the run's objects, and returns what the catalog keeps about it."""
    if job.settings.top:
        check_measure(job.db.render, job.settings.by)
    with job.db.step("fuzzy materialization"):
        if relation.fleeting:
            copy = job.owner.table_as("source", job.db.render("source/all_rows", relation=relation.sql))
            relation = replace(relation, sql=job.db.render.spell(copy))
        data = _materialize(job, relation, spec)
    search = Search.of(job, data)
    with job.db.step("rules"):
        levels, itemsets, rules = _search(job, data, search)
        evidence = weigh_evidence(job, data, search, levels)
        publish(job, data, evidence, itemsets, rules, hold_out(job, data, levels, itemsets, rules))
    advise(job, search, levels, rules.count)
    write_statements(job)
    return {
        "settings": asdict(job.settings),
        "source": relation.label,
        "relation": {"sql": str(relation.sql), "columns": [asdict(each) for each in relation.columns]},
        "rows": data.row_count,
        "evidence": evidence._asdict(),
        "min_support": search.min_support,
        "min_confidence": search.min_confidence,
        "itemset_count": itemsets.count,
        "rule_count": rules.count,
        "longest": itemsets.longest,
        "levels": [level.summary() for level in levels],
        "seconds": job.seconds,
        "notes": job.notes,
        **data.details(),
    }


def _materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Data:
    if job.settings.of_baskets:
        from sqlfuzzy.baskets.materialize import materialize as baskets

        return baskets(job, relation, spec)
    from sqlfuzzy.mining.materialize import materialize as table

    return table(job, relation, spec)


def _search(job: Job, data: Data, search: Search) -> tuple[list[Level], Itemsets, Rules]:
    while True:
        levels = find_frequent_itemsets(job, data, search)
        itemsets = number_itemsets(job, levels)
        rules, lower = find_rules(job, data, search, itemsets), None
        if job.settings.top:
            rules, lower = keep_top(job, data, search, weigh_evidence(job, data, search, levels), rules)
        if lower is None:
            return levels, itemsets, number_rules(job, rules)
        job.note(f"Searching again for the top {job.settings.top:,}, with support at least {lower:.4g}.")
        job.owner.drop(itemsets.keys, *(table for level in levels for table in (level.candidates, level.frequent)))
        search.min_support = lower
