"""The method from end to end: fuzzy materialization, frequent itemsets, rules and findings."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import MakePlanner, Planner, check_plan
from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.datasets.records import Records
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.findings.short_list import find_while_mining
from sqlfuzzy.mining.publish import advise, publish, weigh_evidence, write_statements
from sqlfuzzy.mining.recount import find_mean_rules, measure_holdout, with_sample_sizes
from sqlfuzzy.mining.rules import Itemsets, Rules, find_rules, number_itemsets, number_rules
from sqlfuzzy.mining.search import Search, for_counting
from sqlfuzzy.mining.top import keep_top
from sqlfuzzy.model.manifest import Appended, Evidence, Manifest, StoredRelation
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.model.text import counted
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.catalog import Entry
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import check_measure
from sqlfuzzy.store.run import StoredRun

if TYPE_CHECKING:
    from sqlfuzzy.counting.ledger import Ledger
    from sqlfuzzy.mining.earlier import Earlier


# Adds weights for the findings to a run's manifest. It comes from the layer above.
Weigh = Callable[[StoredRun, Records], Manifest]


def mine(
    job: Job,
    relation: Relation,
    spec: list[Attribute] | None,
    earlier: "Earlier | None" = None,
    weigh: Weigh | None = None,
) -> Entry:
    """Makes a whole run or, on any failure, none. `earlier` is the run that it refreshes."""
    try:
        return job.writer.finish(_build(job, relation, spec, earlier, weigh))
    except BaseException:
        job.writer.abandon()
        raise


def _build(
    job: Job, relation: Relation, spec: list[Attribute] | None, earlier: "Earlier | None", weigh: Weigh | None
) -> Manifest:
    """Makes the run's objects, and returns what the catalog keeps about it."""
    db, settings = job.db, job.settings
    check_plan(settings.plan, of_baskets=settings.of_baskets)
    if settings.top:
        check_measure(db.render, settings.by)
    ledger = census = None
    with db.step("fuzzy materialization"):
        if settings.appended_by is None:
            data = kind_of(settings).materialize(job, relation, spec)
        else:
            from sqlfuzzy.mining import appended

            census = (earlier and earlier.census) or appended.take_census(db, relation, spec, settings, None)
            data, ledger = appended.materialize(job, relation, spec, census, earlier.run if earlier else None)
    standing = _standing(earlier, data, ledger)
    search = Search.of(job, data)
    with db.step("rules"):
        levels, itemsets, rules, evidence = _search(job, data, search, ledger, earlier)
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
        search="guided" if search.is_guided else "exhaustive",
        notes=job.notes,
        table=job.table,
        spec=tuple(spec) if spec and settings.of_baskets else None,
        **data.manifest_fields(),
    )
    if earlier:
        manifest = earlier.carried_over(manifest)
    if standing and (short_list := standing.short_list(job, StoredRun.unfinished(job.writer, manifest))):
        manifest = replace(manifest, short_list=short_list)
    elif census or not job.defer_short_list:  # findings that are put off need the source unchanged
        job.progress("findings")
        with db.step("findings"):
            run = StoredRun.unfinished(job.writer, manifest)
            incumbents = earlier.contenders(run) if earlier else []
            manifest = replace(manifest, short_list=find_while_mining(job, run, data, incumbents))
            if weigh and settings.has_outcome and not settings.of_baskets:
                manifest = weigh(StoredRun.unfinished(job.writer, manifest), data.records)
    if census and ledger:
        rows_at_findings = standing.rows_at_findings if standing else data.size.rows
        bound = data.size.total if search.is_guided else ledger.bound
        progress = Appended(census.mark, census.rows, census.checksums, ledger.levels, bound, rows_at_findings)
        manifest = replace(manifest, appended=progress)
    write_statements(job)
    return replace(manifest, seconds=job.seconds)


def _standing(earlier: "Earlier | None", data: Materialized, ledger: "Ledger | None") -> "Earlier | None":
    """The earlier run, if it has gained so few records that it keeps the choices which take a reading of them all."""
    return earlier if earlier and ledger and ledger.increment and earlier.choices_stand(data) else None


def _levels(
    job: Job, data: Materialized, search: Search, ledger: "Ledger | None", earlier: "Earlier | None"
) -> list[Level]:
    """Ck and Fk: from Apriori for as long as the search is exhaustive, and then of the promising itemsets."""
    make_planner: MakePlanner = ledger.planner if ledger else Planner
    if ledger and not search.is_guided:
        from sqlfuzzy.mining.appended import fill_ledger

        fill_ledger(for_counting(job), data, search, ledger)
    levels = find_frequent_itemsets(for_counting(job), data, search, make_planner)
    # A rule that is too rare for the default support needs some records more than the floor to be clear.
    may_miss_rare_causes = search.is_free and job.settings.has_outcome and search.min_support > 2 * search.floor
    if not search.is_guided and not may_miss_rare_causes:
        return levels
    from sqlfuzzy.mining.guided.levels import add_itemsets
    from sqlfuzzy.mining.guided.promising import promising_itemsets, rare_causes

    standing = _standing(earlier, data, ledger)
    with job.db.step("guided search"):
        if standing and search.is_guided == (standing.run.manifest.search == "guided"):
            itemsets = standing.guided_itemsets(data)
        elif search.is_guided:
            itemsets = promising_itemsets(job, data, search.floor)
        else:
            itemsets = rare_causes(job, data, search.floor, search.min_support)
        if earlier:
            itemsets |= earlier.finding_itemsets(data, search.floor)
    added = add_itemsets(for_counting(job), data, levels, itemsets, search.min_support, search.floor, make_planner)
    if added and not search.is_guided:
        job.note(f"The run also has {counted(added, 'itemset')} below that minimum, for rare causes that stand out.")
    return levels


def _search(
    job: Job, data: Materialized, search: Search, ledger: "Ledger | None", earlier: "Earlier | None"
) -> tuple[list[Level], Itemsets, Rules, Evidence]:
    """Finds the itemsets and the rules. --top may have to do so again, with a lower support."""
    while True:
        levels = _levels(job, data, search, ledger, earlier)
        itemsets = number_itemsets(job, data, search, levels)
        evidence = weigh_evidence(job, data, search, levels)
        rules = (
            find_mean_rules(job, data, levels, itemsets) if data.mean_item else find_rules(job, data, search, itemsets)
        )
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
