"""Stores a model as a run, with the tables that `mine` makes, so that every command can read it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from sqlfuzzy.counting.level import Level
from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.datasets.table.materialize import MaterializedTable
from sqlfuzzy.mining.apriori import new_level
from sqlfuzzy.mining.discovery import Discovered
from sqlfuzzy.mining.publish import weigh_evidence, write_statements
from sqlfuzzy.mining.rules import Itemsets, Rules, number_itemsets, rule_layout
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.manifest import Evidence, Finding, Manifest, Quality, ShortList
from sqlfuzzy.model.terms import Item
from sqlfuzzy.scoring.fitting.design import Fit
from sqlfuzzy.scoring.fitting.outcome import Antecedent, Array, Outcome
from sqlfuzzy.store.job import Job

Itemset = tuple[Item, ...]  # in the order of the items' numbers


def store_model(job: Job, data: MaterializedTable, outcome: Outcome, fit: Fit, quality: Quality | None) -> Manifest:
    """Makes the run's objects. Its itemsets are those of the rules with all their subsets, counted on all the rows."""
    data, outcome, fit = _with_ramps(data, outcome, fit)
    pairs = zip(fit.antecedents, fit.weights[1:], strict=True)
    consequents = {antecedent: _consequent(data, outcome, weights) for antecedent, weights in pairs}
    whole = [_itemset([*antecedent, item]) for antecedent, item in consequents.items()]
    concluded = [item for item in data.table.items if item.side == "consequent" and data.table.sums[item.item]]
    concluded = [item for item in concluded if item.item not in data.rare or item in outcome.items]
    wanted = {*(part for itemset in whole for part in _subsets(itemset)), *((item,) for item in concluded)}
    in_order = sorted(wanted, key=_numbers)
    supports = dict(zip(in_order, data.records.supports(in_order), strict=True))
    totals = {items[0].item: support * data.size.total for items, support in supports.items() if len(items) == 1}
    data = replace(data, table=replace(data.table, sums=data.table.sums | totals))
    fit = _by_importance(fit, supports)

    search = Search(0.0, None, 1, one_sided=True, floor=0.0, is_guided=True)
    levels = _store_levels(job, {items: support for items, support in supports.items() if data.mean_item not in items})
    itemsets = number_itemsets(job, data, search, levels)
    evidence = weigh_evidence(job, data, search, levels)
    sides = [(antecedent, consequents[antecedent]) for antecedent in fit.antecedents]
    rules = _store_rules(job, data, evidence, itemsets, sides, supports)
    found = Discovered(levels, itemsets, rules, evidence)
    found.publish(job, data)
    write_statements(job)
    short_list = ShortList(tuple(Finding(number, None) for number in range(1, rules.count + 1)))
    return replace(found.manifest(job, data, search), short_list=short_list, model=outcome.model(fit.weights, quality))


def _with_ramps(data: MaterializedTable, outcome: Outcome, fit: Fit) -> tuple[MaterializedTable, Outcome, Fit]:
    """Adds the model's ramps to the items, and numbers all the items again, column by column."""
    table = data.table
    old = dict.fromkeys([*table.items, *(item for antecedent in fit.antecedents for item in antecedent)])
    new = {item: replace(item, item=number) for number, item in enumerate(sorted(old, key=lambda item: item.o), 1)}
    numbers = {item.item: renumbered.item for item, renumbered in new.items()}
    sums = {numbers[item.item]: table.sums.get(item.item, 0.0) for item in new}
    rare = {numbers[item.item] for item in table.items if item.item in data.rare}
    classes = tuple(replace(each, item=numbers[each.item]) if each.item else each for each in outcome.classes)
    return (
        replace(data, table=Table(table.rows, list(new.values()), sums), rare=rare),
        replace(outcome, items=tuple(new[item] for item in outcome.items), classes=classes),
        Fit([tuple(new[item] for item in antecedent) for antecedent in fit.antecedents], fit.weights),
    )


def _consequent(data: MaterializedTable, outcome: Outcome, weights: Array) -> Item:
    """The term that a rule does most for. With --target COL=TERM or --mean there is only one to conclude."""
    if outcome.score_count > 1:
        return outcome.items[int(weights[: len(outcome.items)].argmax())]
    opposite = outcome.classes[1].item if outcome.classes else None
    return data.table.items[opposite - 1] if opposite and weights[0] < 0 else outcome.items[0]


def _by_importance(fit: Fit, supports: Mapping[Itemset, float]) -> Fit:
    """The model with those rules first that move its scores most."""
    coverages = np.array([supports[antecedent] for antecedent in fit.antecedents])
    importance = np.round((fit.weights[1:] ** 2).sum(axis=1) * coverages * (1 - coverages), 12)
    order = np.argsort(-importance, kind="stable")
    return Fit([fit.antecedents[place] for place in order], fit.weights[[0, *(order + 1)]])


def _store_levels(job: Job, supports: Mapping[Itemset, float]) -> list[Level]:
    levels = []
    for k in range(1, max(map(len, supports), default=1) + 1):
        rows = [(*_numbers(items), items[-1].o, support) for items, support in supports.items() if len(items) == k]
        level = new_level(job, k)
        job.db.insert(level.candidates, [row[:-1] for row in rows])
        job.db.insert(level.frequent, rows)
        levels.append(replace(level, candidate_count=len(rows), frequent_count=len(rows)))
    return levels


def _store_rules(
    job: Job,
    data: MaterializedTable,
    evidence: Evidence,
    itemsets: Itemsets,
    sides: Sequence[tuple[Antecedent, Item]],
    supports: Mapping[Itemset, float],
) -> Rules:
    """Makes <run>_rule_keys, with the rules numbered in the order given."""
    found = job.db.query("scoring/fitting/itemset_numbers", keys=itemsets.keys, longest=itemsets.longest)
    numbers = {tuple(filter(None, items)): number for number, *items in found}
    sizes = data.records.sample_sizes([antecedent for antecedent, _ in sides]) if evidence.by_rule else []
    rows = []
    for place, (antecedent, item) in enumerate(sides):
        keys = (place + 1, numbers[_numbers(antecedent)], numbers[item.item,])
        counts = (supports[_itemset([*antecedent, item])], supports[antecedent], supports[item,])
        rows.append((*keys, *counts, *sizes[place : place + 1]))
    table = job.writer.table("rule_keys", {"rule": "integer", **rule_layout(evidence)})
    job.db.insert(table, rows)
    return Rules(table, len(rows))


def _itemset(items: Iterable[Item]) -> Itemset:
    return tuple(sorted(items, key=lambda item: item.item))


def _subsets(itemset: Itemset) -> list[Itemset]:
    return [part for k in range(1, len(itemset) + 1) for part in combinations(itemset, k)]


def _numbers(itemset: Itemset) -> tuple[int, ...]:
    return tuple(item.item for item in itemset)
