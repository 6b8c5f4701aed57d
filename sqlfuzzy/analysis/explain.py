"""Explains one rule, found or not, from what the run stored and from one reading of its source."""

from dataclasses import replace
from decimal import Decimal
from itertools import chain
from math import isclose
from typing import Any

from sqlfuzzy.analysis.explanation import Example, Explanation, Measures, Simpler
from sqlfuzzy.analysis.missed import missed
from sqlfuzzy.analysis.ranges import ranges_in, without_ranges
from sqlfuzzy.analysis.recompute import rule_select
from sqlfuzzy.analysis.truths import row_truths
from sqlfuzzy.datasets.recount import degree_in, means, measures_of
from sqlfuzzy.datasets.values import SourceGoneError, reread, values_of
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import InputError, listing
from sqlfuzzy.model.filters import Question
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.rule_numbers import numbered_rules
from sqlfuzzy.store.run import StoredRun

Items = tuple[Item, ...]
Supports = dict[frozenset[Item], float]


def explain(run: StoredRun, rule: int | Rule | None, question: Question) -> Explanation:
    left, right = _sides(run, rule, question)
    told = Explanation(run.entry.name, None, left, right, str(rule_select(run, left, right)), run.of_baskets)
    # With one condition less, with one alone, and with none. For three conditions, that is every version.
    shorter = [*(tuple(other for other in left if other != item) for item in left), *((item,) for item in left), ()]
    versions = list(dict.fromkeys([left, *shorter]))
    stored, numbers = _stored(run, versions, right)
    told.rule = numbers.get(left)
    labels = values_of(run).labels(question.show)

    now: Supports = {}
    try:
        with reread(run, left + right, labels.values()) as values:
            now = _measure_again(run, values, told, versions, stored)
            told.plain = ranges_in(run, values, left + right)
            shown = {name: label.column for name, label in labels.items()}
            told.rows_for = _examples(run, values, told, shown, question.examples, against=False)
            told.rows_against = _examples(run, values, told, shown, question.examples, against=True)
    except SourceGoneError as error:
        told.source, told.notes = "gone", [str(error), "This shows only what the run stored."]
        told.plain = without_ranges(run, (item for item in left + right if not item.definition.points))

    # The versions are compared with each other, so all come from the run or else all from the source.
    is_frequent = frozenset(left + right) in stored
    supports = stored if is_frequent or not now else now
    known = {each: triple for each in versions if (triple := _triple(supports, each, right))}
    for each, found in zip(known, measures_of(run, list(known.values()), run.evidence), strict=True):
        if each != left:
            told.simpler.append(Simpler(each, numbers.get(each), found["support"], found["confidence"], found["lift"]))
        elif is_frequent:
            told.measures = found if told.rule is None else numbered_rules(run, [told.rule])[0].measures
    _settle_measures(told)
    if told.rule is None:
        told.missed = missed(run, told, is_frequent=is_frequent)
    return told


def _sides(run: StoredRun, rule: int | Rule | None, question: Question) -> tuple[Items, Items]:
    if rule is not None and not question.antecedent and not question.consequent:
        [found] = numbered_rules(run, [rule])
        return found.antecedent, found.consequent
    if rule is not None or not question.antecedent or not question.consequent:
        raise InputError("Name a rule either by its number, or with both --if COL=TERM and --then COL=TERM.")
    left, right = (
        tuple(sorted({_item(run, text) for text in side}, key=lambda item: item.item))
        for side in (question.antecedent, question.consequent)
    )
    if both := [item for item in left if item in right]:
        raise InputError(f"{both[0]} cannot be on both sides of a rule.")
    return left, right


def _item(run: StoredRun, text: str) -> Item:
    items = run.matching(text)
    if len(items) > 1:
        raise InputError(f"Name one term of {items[0].column}, as COL=TERM: {listing(item.term for item in items)}.")
    return items[0]


def _stored(run: StoredRun, versions: list[Items], right: Items) -> tuple[Supports, dict[Items, int]]:
    """The supports that the run has of the rule's subsets, and the numbers of the versions that it has as rules."""
    items = {item.item: item for item in versions[0] + right}
    rows = run.db.query("analysis/subsets", run=run, items=list(items))
    itemsets = {frozenset(items[n] for n in row[2:] if n): row for row in rows}
    supports = {frozenset[Item](): 1.0} | {itemset: float(row[1]) for itemset, row in itemsets.items()}
    antecedents = {itemsets[frozenset(each)][0]: each for each in versions if frozenset(each) in itemsets}
    if not antecedents or frozenset(right) not in itemsets:
        return supports, {}
    consequent = itemsets[frozenset(right)][0]
    found = run.db.query("analysis/rule_numbers", run=run, antecedents=list(antecedents), consequent=consequent)
    return supports, {antecedents[antecedent]: number for antecedent, number in found}


def _triple(supports: Supports, left: Items, right: Items) -> tuple[float, float, float] | None:
    both, x, y = (supports.get(frozenset(items)) for items in (left + right, left, right))
    return None if both is None or x is None or y is None else (both, x, y)


def _measure_again(
    run: StoredRun, values: Ident | Sql, told: Explanation, versions: list[Items], stored: Supports
) -> Supports:
    """One scan gives the supports under the run's t-norm, under product and defuzzified, and the truths."""
    left, right, render = told.antecedent, told.consequent, run.db.render
    sides, product, sharp = (left + right, left, right), TNorm("product"), render.macros("analysis/macros").sharp
    itemsets = list(dict.fromkeys(items for each in versions for items in (each, each + right) if items))
    truths = row_truths(run, left, right)
    groups = [
        [degree_in(run, items) for items in itemsets],
        [degree_in(run, items, product) for items in sides],
        [render.tnorm(product, [sharp(item, degree_in(run, [item])) for item in items]) for items in sides],
        list(truths.values()),
    ]
    scan = means(run, values, left + right, list(chain(*groups)))
    found = iter(scan.means)
    fuzzy, by_product, crisp, true = ([next(found) for _ in group] for group in groups)
    now = {frozenset[Item](): 1.0} | dict(zip(map(frozenset, itemsets), fuzzy, strict=True))

    evidence = replace(run.evidence, total=scan.total, sample_size=scan.sample_size, under_product=True)
    triples: list[Any] = [[now[frozenset(items)] for items in sides], by_product, crisp]
    measures, tested, told.crisp_measures = measures_of(run, triples, evidence)
    told.measures_now = measures | {"p_value": tested["p_value"]}
    told.truths = {name.removeprefix("truth_"): truth for name, truth in zip(truths, true, strict=True)}

    same = all(isclose(now[items], stored[items], abs_tol=1e-9) for items in now.keys() & stored.keys())
    if scan.rows != run.manifest.rows or not same or not isclose(scan.total, run.evidence.total):
        rows = f"it had {run.manifest.rows:,} {told.noun}s and has {scan.rows:,}"
        told.source = "changed"
        told.notes.append(
            f"The source has changed since the run: {rows if scan.rows != run.manifest.rows else 'values differ'}. "
            "Ranges, truths, rows and any measures that the run did not store are from the source as it is now."
        )
    return now


def _settle_measures(told: Explanation) -> None:
    """The run's own measures come first. Those counted now fill their gaps, or stand beside them after a change."""
    now: Measures = told.measures_now
    if not told.measures:
        told.measures, told.measures_now = now, {}
    elif told.source == "same":
        told.measures, told.measures_now = {**told.measures, "p_value": now["p_value"]}, {}


def _examples(
    run: StoredRun, values: Ident | Sql, told: Explanation, labels: dict[str, Sql], most: int, *, against: bool
) -> list[Example]:
    if not most:
        return []
    shown = labels | {item.column: Sql(f"x{item.o:d}") for item in told.antecedent + told.consequent}
    context = {"left": told.antecedent, "right": told.consequent, "shown": list(shown.values())}
    rows = run.db.query("analysis/examples", run=run, values=values, against=against, most=most, **context)
    return [Example(dict(zip(shown, map(_plain, cells), strict=True)), float(p), float(q)) for p, q, *cells in rows]


def _plain(cell: object) -> object:
    """Only whole numbers are read in their own type, and some drivers give those as decimals."""
    return int(cell) if isinstance(cell, Decimal) else cell
