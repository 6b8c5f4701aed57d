"""Picks the itemsets that the guided search counts. It looks at a sample, and the levels then count all the records."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations
from math import log, sqrt

from sqlfuzzy.datasets.items import is_false, worth_concluding
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.findings.significance import MAX_CONDITIONS
from sqlfuzzy.mining.findings.twins import FEW_COLUMNS, Correlations
from sqlfuzzy.mining.guided.beam import BeamSearch, Lead, varied
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.job import Job

Itemset = frozenset[Item]
MAX_OUTCOMES = 12
# The size of the sample, in cells, and its limits in records.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 2_500_000, 10_000, 50_000
JOINED_ROWS, JOINS_OF_A_CELL = 6_000_000, 20  # at one level
KEPT_BY_LENGTH = {1: 120, 2: 100, 3: 60}
MAX_RARE_CAUSES = 20
# Without an outcome.
PAIR_ROWS, MIN_PAIR_SAMPLE, MAX_PAIRS, MAX_TRIPLES = 40_000_000, 500, 500, 200
PARTNERS = 8  # of an item


def promising_itemsets(job: Job, data: Materialized, correlations: Correlations, min_support: float) -> set[Itemset]:
    """The itemsets that should hold the best rules."""
    supports = data.supports(min_support)
    if not job.settings.has_outcome:
        return _associations(job, data, supports)
    leads, outcomes = _leads(job, data, correlations, supports)
    kept = (
        lead for n, count in KEPT_BY_LENGTH.items() for lead in varied((x for x in leads if len(x.items) == n), count)
    )
    return {itemset for lead in kept for itemset in _itemsets(lead, outcomes, supports)}


def rare_causes(
    job: Job, data: Materialized, correlations: Correlations, floor: float, min_support: float
) -> set[Itemset]:
    """The itemsets of clear rules that an exhaustive search with this minimum support would miss."""
    supports = data.supports(floor)
    leads, outcomes = _leads(job, data, correlations, supports)

    def is_rare_and_clear(lead: Lead) -> bool:
        share = 1.0 if data.mean_item else lead.mean if lead.score > 0 else 1 - lead.mean
        # About the most that noise reaches among so many tries, with a margin.
        bar = sqrt(2 * len(lead.items) * log(len(supports) + 1)) + 2
        return lead.coverage * share < 1.2 * min_support and abs(lead.score) > bar and lead.increment > bar - 2

    kept = varied(filter(is_rare_and_clear, leads), MAX_RARE_CAUSES)
    return {itemset for lead in kept for itemset in _itemsets(lead, outcomes, supports)}


def _leads(
    job: Job, data: Materialized, correlations: Correlations, supports: Mapping[Item, float]
) -> tuple[list[Lead], list[Item]]:
    """The antecedents that move an outcome, and the outcomes."""
    conditions = [item for item in supports if item.side == "antecedent"]
    terms = {item: support for item, support in supports.items() if item.side == "consequent"}
    outcomes = sorted(worth_concluding(terms), key=lambda item: -terms[item])[:MAX_OUTCOMES]
    raising_only = not data.mean_item
    if data.mean_item:
        outcomes = [data.mean_item]
    elif len(outcomes) == len(terms) == 2 and outcomes[0].definition.is_crisp:
        outcomes, raising_only = outcomes[1:], False  # what lowers one raises the other
    depth = min(MAX_CONDITIONS, (job.settings.max_length or MAX_CONDITIONS + 1) - 1)
    if not conditions or not outcomes or not depth:
        return [], outcomes
    conditions = _without_copies(correlations, conditions)
    max_rows = int(min(max(SAMPLE_CELLS / data.width, MIN_SAMPLE), MAX_SAMPLE))
    cells = data.cells(conditions, outcomes, max_rows, None if data.mean_item else outcomes[-1])
    search = BeamSearch(job, cells, conditions, min(JOINED_ROWS, JOINS_OF_A_CELL * cells.cell_count))
    leads = search.leads(cells.records, len(outcomes), depth, raising_only=raising_only)
    job.writer.drop(cells.records, cells.cells)
    return leads, outcomes


def _without_copies(correlations: Correlations, items: list[Item]) -> list[Item]:
    """Leaves out columns that copy another, as minutes and their charge do."""
    ordered = dict.fromkeys(item.o for item in items if not item.definition.is_crisp)
    if len(ordered) > FEW_COLUMNS:  # then only those that are known to bear on the outcome
        ordered = dict.fromkeys(item.o for item in items if item.definition.fitted)
    twins = correlations.twins_among(list(ordered)[:FEW_COLUMNS])
    return [item for item in items if twins.original(item.o) == item.o]


def _itemsets(lead: Lead, outcomes: list[Item], supports: Mapping[Item, float]) -> list[Itemset]:
    """The itemsets of a lead's rules. With a mean, a rule is its antecedent alone."""
    outcome = outcomes[lead.outcome]
    if not outcome.is_counted:
        return [frozenset(lead.items)]
    concluded = [outcome] if lead.score > 0 else [item for item in supports if item.o == outcome.o and item != outcome]
    return [frozenset([*lead.items, item]) for item in concluded]


def _associations(job: Job, data: Materialized, supports: Mapping[Item, float]) -> set[Itemset]:
    """With no outcome: the pairs that go together most clearly, and triples of an item with two of its partners."""
    db, writer = job.db, job.writer
    items = [item for item in supports if not is_false(item) and not item.term.startswith("medium")]
    if len(items) < 2 or job.settings.max_length == 1:
        return set()
    cells = data.cells(items, [], int(min(max(PAIR_ROWS / data.width**2, MIN_PAIR_SAMPLE), MAX_SAMPLE)), None)
    # Where the cost allows only some items as prefixes, each column's last and commonest come first.
    prefixes: list[Item] = []
    cost = 0.0
    last_terms = {item.o: item for item in items}
    for item in sorted(items, key=lambda item: (last_terms[item.o] != item, -round(supports[item], 9), item.item)):
        cost += supports[item] * cells.cell_count
        if cost <= PAIR_ROWS or not prefixes:
            prefixes.append(item)
    root = db.render.sql.subquery(db.render("mining/guided/root", records=cells.records, outcomes=0))
    search = BeamSearch(job, cells, items, PAIR_ROWS)
    rows = search.prefix_rows(root, [(0, item) for item in prefixes], 0)
    layout = {"item": "integer", "mass": "double", "squares": "double"}
    singles, _ = writer.work_table("singles", layout, db.render("mining/guided/singles", rows=root, cells=cells))
    writer.index(singles, [Sql("item")])
    [(_, total, _)] = db.query("datasets/size", values=cells.records, weighted=True)
    context = {"rows": rows, "cells": cells, "singles": singles, "total": float(total or 1), "limit": PARTNERS}
    pairs: dict[Itemset, float] = {}
    for prefix, number, score in db.query(
        "mining/guided/associations", min_mass=2 * float(total or 1) / max(cells.record_count, 1), **context
    ):
        if prefixes[prefix].o != search.items[number].o:
            pairs[frozenset([prefixes[prefix], search.items[number]])] = round(float(score), 9)
    writer.drop(rows, cells.records, cells.cells)

    best = sorted(pairs, key=lambda pair: (-pairs[pair], sorted(item.item for item in pair)))[:MAX_PAIRS]
    partners: dict[Item, list[Item]] = defaultdict(list)
    for first, second in (sorted(pair, key=lambda item: item.item) for pair in best):
        partners[first].append(second)
        partners[second].append(first)
    triples = [
        frozenset([item, first, second])
        for item, its in partners.items()
        for first, second in combinations(its[:3], 2)
        if first.o != second.o
    ]
    return {*best, *(triples[:MAX_TRIPLES] if job.settings.max_length != 2 else ())}
