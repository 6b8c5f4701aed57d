"""The parts of a run that are there for people: views in words, the statement log, and advice."""

from itertools import groupby
from math import comb

from sqlfuzzy.counting.level import Level
from sqlfuzzy.datasets.materialized import Data
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.mining.rules import Itemsets, Rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.manifest import Evidence
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import stored_measures

_STATEMENTS = {"seq": "integer", "step": "text", "statement": "document", "n_rows": "bigint", "seconds": "double"}


def publish(job: Job, data: Data, evidence: Evidence, itemsets: Itemsets, rules: Rules, holdout: Ident | None) -> None:
    render, view = job.db.render, job.writer.view
    words = view("itemsets", render("mining/rules/itemsets_view", itemsets=itemsets, items=data.items_table))
    view(
        "rules",
        render(
            "mining/rules/rules_view", keys=rules.keys, words=words, measures=stored_measures(render, evidence, holdout)
        ),
    )
    view("rule_items", render("mining/rules/rule_items_view", keys=rules.keys, itemsets=itemsets))


def weigh_evidence(job: Job, data: Data, search: Search, levels: list[Level]) -> Evidence:
    tried = sum(
        level.candidate_count * comb(level.k, size)
        for level in levels
        for size in range(1, min(level.k - 1, search.max_consequent or level.k) + 1)
    )
    # On crisp items every t-norm is the product.
    return Evidence(data.total, data.sample_size, float(max(tried, 1)), job.tnorm.name == "product" or data.is_crisp)


def advise(job: Job, search: Search, levels: list[Level], rule_count: int) -> None:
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
    table = job.writer.table("statements", _STATEMENTS)
    rows = [
        (seq, each.step, job.writer.with_real_names(each.sql), each.row_count, each.seconds)
        for seq, each in enumerate(job.db.log, 1)
    ]
    job.db.insert(table, rows)
