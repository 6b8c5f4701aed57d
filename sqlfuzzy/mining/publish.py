"""The parts of a run that are there for people: views in words, the statement log, and advice."""

from itertools import groupby
from math import comb

from sqlfuzzy.counting.level import Level
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.mining.rules import Itemsets, Rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.manifest import Evidence
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import stored_measures

_STATEMENTS = {"seq": "integer", "step": "text", "statement": "document", "n_rows": "bigint", "seconds": "double"}


def publish(
    job: Job,
    data: Materialized,
    first: Level,
    evidence: Evidence,
    itemsets: Itemsets,
    rules: Rules,
    holdout: Ident | None,
) -> None:
    """Makes <run>_items, and the views of degrees, itemsets and rules."""
    render, view = job.db.render, job.writer.view
    with job.db.step("fuzzy materialization"):
        items = data.publish(first.frequent)
    words = view("itemsets", render("mining/rules/itemsets_view", itemsets=itemsets, items=items))
    measures = stored_measures(render, evidence, holdout)
    view("rules", render("mining/rules/rules_view", keys=rules.keys, words=words, measures=measures))
    view("rule_items", render("mining/rules/rule_items_view", keys=rules.keys, itemsets=itemsets))


def weigh_evidence(job: Job, data: Materialized, search: Search, levels: list[Level]) -> Evidence:
    """What the p-values need to know of the data and of the search."""
    tried = 0
    for level in levels:
        max_consequent = min(level.k - 1, search.max_consequent or level.k)
        tried += level.candidate_count * sum(comb(level.k, size) for size in range(1, max_consequent + 1))
    under_product = job.tnorm.name == "product" or data.is_crisp  # on crisp items every t-norm is the product
    by_rule = under_product and job.settings.weight is not None
    return Evidence(data.size.total, data.size.sample_size, float(max(tried, 1)), under_product, by_rule)


def advise(job: Job, search: Search, levels: list[Level], rule_count: int) -> None:
    """Notes the counting plans and, if there are no rules, what to try."""
    counted = (level for level in levels[1:] if level.candidate_count)
    if firsts := [next(group) for _, group in groupby(counted, lambda level: level.plan)]:
        later = "".join(f", then {level.plan} from level {level.k}" for level in firsts[1:])
        job.note(f"Counting plan: {firsts[0].plan}{later}.")
    if rule_count:
        return
    if job.settings.max_length == 1:
        job.note("No rules: a rule needs two items. Raise --max-length.")
    elif len(levels) == 1 or not levels[1].frequent_count:
        what = "no two items occur together" if levels[0].frequent_count else "no item occurs"
        job.note(f"No rules: {what} often enough. Lower --min-support from {search.min_support:.4g}.")
    else:
        job.note("No rules: none is confident enough. Lower --min-confidence, or --min-support.")


def write_statements(job: Job) -> None:
    """Makes <run>_statements from the log."""
    table = job.writer.table("statements", _STATEMENTS)
    rows = [
        (seq, each.step, job.writer.with_real_names(each.sql), each.row_count, each.seconds)
        for seq, each in enumerate(job.db.log, 1)
    ]
    job.db.insert(table, rows)
