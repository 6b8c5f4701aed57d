"""The method from end to end: fuzzy materialization, frequent itemsets, rules."""

from dataclasses import replace

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import check_plan
from sqlfuzzy.datasets.materialized import Data
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.holdout import hold_out
from sqlfuzzy.mining.publish import advise, publish, weigh_evidence, write_statements
from sqlfuzzy.mining.rules import Itemsets, Rules, find_rules, number_itemsets, number_rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.mining.top import keep_top
from sqlfuzzy.model.manifest import Manifest, StoredRelation
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.catalog import Entry
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import check_measure


def mine(job: Job, relation: Relation, spec: list[Attribute] | None) -> Entry:
    """Makes a whole run or, on any failure, none."""
    try:
        return job.writer.finish(_build(job, relation, spec))
    except BaseException:
        job.writer.abandon()
        raise


def _build(job: Job, relation: Relation, spec: list[Attribute] | None) -> Manifest:
    """Makes the run's objects, and returns what the catalog keeps about it."""
    check_plan(job.settings.plan, of_baskets=job.settings.of_baskets)
    if job.settings.top:
        check_measure(job.db.render, job.settings.by)
    with job.db.step("fuzzy materialization"):
        if relation.is_temporary:
            copy = job.writer.table_as("source", job.db.render("engines/statements/all_rows", relation=relation.sql))
            relation = replace(relation, sql=job.db.render.spell(copy))
        data = _materialize(job, relation, spec)
    search = Search.of(job, data)
    with job.db.step("rules"):
        levels, itemsets, rules = _search(job, data, search)
        evidence = weigh_evidence(job, data, search, levels)
        publish(job, data, evidence, itemsets, rules, hold_out(job, data, levels, itemsets, rules))
    advise(job, search, levels, rules.count)
    write_statements(job)
    return Manifest(
        settings=job.settings,
        source=relation.label,
        relation=StoredRelation(str(relation.sql), relation.columns),
        rows=data.row_count,
        evidence=evidence,
        min_support=search.min_support,
        min_confidence=search.min_confidence,
        itemset_count=itemsets.count,
        rule_count=rules.count,
        longest=itemsets.longest,
        levels=[level.summary() for level in levels],
        seconds=job.seconds,
        notes=job.notes,
        **data.details(),
    )


def _materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Data:
    if job.settings.of_baskets:
        from sqlfuzzy.datasets.baskets.materialize import materialize as baskets

        return baskets(job, relation, spec)
    from sqlfuzzy.datasets.table.materialize import materialize as table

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
        job.writer.drop(itemsets.keys, *(table for level in levels for table in (level.candidates, level.frequent)))
        search.min_support = lower
