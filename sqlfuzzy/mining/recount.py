"""Counts the frequent itemsets again: on held-out rows, under squared weights, or weighted by the number of --mean."""

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import Planner
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.mining.rules import Itemsets, Rules
from sqlfuzzy.mining.search import for_counting
from sqlfuzzy.store.job import Job

_HOLDOUT = {"rule": "integer", "support": "double", "antecedent_support": "double", "consequent_support": "double"}


def find_mean_rules(job: Job, data: Materialized, levels: list[Level], itemsets: Itemsets) -> Sql:
    """A SELECT of the rules of --mean, in no order."""
    return _mean_rules(job, data, levels, itemsets, itemsets.keys)


def measure_holdout(job: Job, data: Materialized, levels: list[Level], itemsets: Itemsets, rules: Rules) -> Ident:
    """Makes <run>_holdout, which has each rule's supports on the records that were set aside."""
    held = data.held_out(_frequent_items(job, levels))
    job.note(f"{held.size.rows:,} more {data.unit}s are held out, to measure the rules on.")
    job.progress("holdout")
    with job.db.step("holdout"):
        # The supports will be near those that were mined, which the planner needs to know before it may subtract.
        [(lowest,)] = job.db.query("mining/lowest_support", keys=itemsets.keys)
        supports = _recount(job, held, levels[: itemsets.longest], itemsets, float(lowest or 0))
        holdout = job.writer.table("holdout", _HOLDOUT)
        if held.mean_item:
            again = _mean_rules(job, held, levels, itemsets, supports)
            job.db.run("mining/rules/mean_holdout", holdout=holdout, keys=rules.keys, again=again)
        else:
            job.db.run("mining/rules/holdout", holdout=holdout, keys=rules.keys, itemsets=itemsets, supports=supports)
        job.writer.index(holdout, [Sql("rule")])
    return holdout


def with_sample_sizes(job: Job, data: Materialized, levels: list[Level], itemsets: Itemsets, rules: Sql) -> Sql:
    """The SELECT of the rules, with the `sample_size` that the weights of each rule's own records are worth."""
    squared = data.with_squared_weights(_frequent_items(job, levels))
    longest_side = itemsets.longest if data.mean_item else itemsets.longest - 1
    supports = _recount(job, squared, levels[:longest_side], itemsets)
    return job.db.render(
        "mining/rules/with_sample_sizes", rules=rules, squared=supports, size=data.size, is_mean=bool(data.mean_item)
    )


def _frequent_items(job: Job, levels: list[Level]) -> set[int]:
    return {item for item, *_ in job.db.query("store/level", table=levels[0].frequent, k=1)}


def _recount(job: Job, data: Materialized, levels: list[Level], itemsets: Itemsets, lowest: float = 0.0) -> Ident:
    """A table of itemset numbers, with their supports in other data. It lacks itemsets that never occur there."""
    db = job.db
    supports, _ = job.writer.work_table("supports", {"itemset": "integer", "support": "double"})
    planner = None
    if len(levels) > 1:
        planner = Planner(for_counting(job), data.degrees, lowest, levels[0], itemsets.are_exhaustive, keeps_all=True)
    for level in levels:
        if planner and level.k > 1:
            totals = planner.totals(Level(level.k, level.frequent, level.frequent_count, level.frequent))
        else:
            totals = db.render("engines/statements/all_rows", relation=data.item_totals)
        db.run("mining/recount", supports=supports, totals=totals, total=data.size.total, keys=itemsets.keys, k=level.k)
    job.writer.index(supports, [Sql("itemset")])
    return supports


def _mean_rules(job: Job, data: Materialized, levels: list[Level], itemsets: Itemsets, coverages: Ident) -> Sql:
    """A SELECT with a rule for each itemset, whose support is the sum of its degree times the scaled number."""
    assert data.mean_item is not None
    by_number = data.weighted_by(data.mean_item, _frequent_items(job, levels))
    sums = _recount(job, by_number, levels[: itemsets.longest], itemsets)
    [base] = data.records.supports([[data.mean_item]])
    return job.db.render("mining/rules/mean_rules", keys=itemsets.keys, coverages=coverages, sums=sums, base=base)
