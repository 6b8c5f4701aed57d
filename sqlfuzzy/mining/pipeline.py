"""The method from end to end: fuzzy materialization, frequent itemsets, rules and findings."""

from dataclasses import replace

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import check_plan
from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.findings import findings_to_store
from sqlfuzzy.mining.publish import advise, publish, weigh_evidence, write_statements
from sqlfuzzy.mining.recount import measure_holdout, with_sample_sizes
from sqlfuzzy.mining.rules import Itemsets, Rules, find_rules, number_itemsets, number_rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.mining.top import keep_top
from sqlfuzzy.model.manifest import Evidence, Manifest, StoredRelation
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.catalog import Entry
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import check_measure
from sqlfuzzy.store.run import StoredRun


def mine(job: Job, relation: Relation, spec: list[Attribute] | None) -> Entry:
    """Makes a whole run or, on any failure, none."""
    try:
        return job.writer.finish(_build(job, relation, spec))
    except BaseException:
        job.writer.abandon()
        raise


def _build(job: Job, relation: Relation, spec: list[Attribute] | None) -> Manifest:
    """Makes the run's objects, and returns what the catalog keeps about it."""
    db, settings = job.db, job.settings
    check_plan(settings.plan, of_baskets=settings.of_baskets)
    if settings.top:
        check_measure(db.render, settings.by)
    with db.step("fuzzy materialization"):
        data = kind_of(settings).materialize(job, relation, spec)
    search = Search.of(job, data)
    with db.step("rules"):
        levels, itemsets, rules, evidence = _search(job, data, search)
        holdout = measure_holdout(job, data, levels, itemsets, rules) if settings.holdout else None
        publish(job, data, levels[0], evidence, itemsets, rules, holdout)
    advise(job, search, levels, rules.count)
    # An example is a cell of the source, which the run must not store.
    columns = [replace(column, example=None, fault=None) for column in data.relation.columns]
    manifest = Manifest(
        settings=settings,
        source=relation.label,
        relation=StoredRelation(str(data.relation.sql), columns),
        rows=data.size.rows,
        evidence=evidence,
        min_support=search.min_support,
        min_confidence=search.min_confidence,
        itemset_count=itemsets.count,
        rule_count=rules.count,
        longest=itemsets.longest,
        levels=[level.summary() for level in levels],
        seconds=0.0,
        notes=job.notes,
        **data.manifest_fields(),
    )
    with db.step("findings"):
        findings = findings_to_store(StoredRun.unfinished(job.writer, manifest), data.records)
    write_statements(job)
    return replace(manifest, findings=findings, seconds=job.seconds)


def _search(job: Job, data: Materialized, search: Search) -> tuple[list[Level], Itemsets, Rules, Evidence]:
    """Finds the itemsets and the rules. --top may have to do so again, with a lower support."""
    while True:
        levels = find_frequent_itemsets(job, data, search)
        itemsets = number_itemsets(job, levels)
        evidence = weigh_evidence(job, data, search, levels)
        rules = find_rules(job, data, search, itemsets)
        if evidence.by_rule:
            rules = with_sample_sizes(job, data, levels, itemsets, rules)
        lower_support = None
        if job.settings.top:
            rules, lower_support = keep_top(job, data, search, evidence, rules)
        if lower_support is None:
            return levels, itemsets, number_rules(job, rules, evidence), evidence
        job.note(f"Searching again for the top {job.settings.top:,}, with support at least {lower_support:.4g}.")
        job.writer.drop(itemsets.keys, *(table for level in levels for table in (level.candidates, level.frequent)))
        search.min_support = lower_support
