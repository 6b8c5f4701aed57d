"""The parts of a run that are there for people: views in words, the statement log, and advice."""

from itertools import groupby
from math import comb

from sqlfuzzy.counting.level import Level
from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.mining.findings.significance import CHOICES_OF_A_CUT, MAX_CONDITIONS, possible_rules
from sqlfuzzy.mining.rules import Itemsets, Rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.manifest import Evidence, MeanScale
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
    words = view(
        "itemsets", render("mining/rules/itemsets_view", itemsets=itemsets, items=items, is_mean=bool(data.mean_item))
    )
    measures = stored_measures(render, evidence, holdout)
    view(
        "rules", render("mining/rules/rules_view", keys=rules.keys, words=words, measures=measures, mean=data.mean_item)
    )
    view("rule_items", render("mining/rules/rule_items_view", keys=rules.keys, itemsets=itemsets))


def weigh_evidence(job: Job, data: Materialized, search: Search, levels: list[Level]) -> Evidence:
    """What the p-values need to know of the data and of the search."""
    supports = data.supports(search.floor) if search.is_guided else {}
    if search.is_guided:  # it has looked at more than it counted, and might have counted any
        longest = min(len(levels), MAX_CONDITIONS + 1) - (data.mean_item is None)
        tried = sum(possible_rules(supports, length) for length in range(1, longest + 1))
    elif data.mean_item:
        tried = sum(level.candidate_count for level in levels)
    else:
        tried = 0
        for level in levels:
            max_consequent = min(level.k - 1, search.max_consequent or level.k)
            tried += level.candidate_count * sum(comb(level.k, size) for size in range(1, max_consequent + 1))
    if isinstance(data.degrees, Table) and any(item.definition.fitted for item in data.degrees.items):
        tried *= CHOICES_OF_A_CUT
    # On crisp items every t-norm is the product, and a mean is always a product with the degree.
    under_product = job.tnorm.name == "product" or data.is_crisp or data.mean_item is not None
    by_rule = under_product and job.settings.weight is not None
    return Evidence(
        data.size.total, data.size.sample_size, float(max(tried, 1)), under_product, by_rule, _mean_scale(data)
    )


def _mean_scale(data: Materialized) -> MeanScale | None:
    item = data.mean_item
    if item is None:
        return None
    low, high = map(float, item.definition.arguments)
    [(variance, step)] = data.records.spreads({item: data.records.supports([[item]])[0]})
    if not variance:
        raise InputError(
            f"The column {item.column!r} is constant in the mined rows, so its mean is the same in every group."
        )
    return MeanScale(low, high - low, variance, step)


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
