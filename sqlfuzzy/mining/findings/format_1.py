"""A short list from stored supports alone, chosen as release 0.1.0 did.

A run of format 1 stored no list, and must open with the same one, even if its source is gone. A run that put off its
findings has only this way to them once its source has changed.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import prod
from typing import NamedTuple

from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.datasets.records import Records
from sqlfuzzy.model.manifest import Finding
from sqlfuzzy.store.measures import RuleCounts, measures_of
from sqlfuzzy.store.run import StoredRun

SIGNIFICANT = 0.05
MAX_CONDITIONS = 3
STANDARD_ERRORS = 3
MIN_GAIN = 0.2
MAX_OVERLAP = 0.6
# What is left of a rule's score for each time that the list already has one of its columns.
REPEATED = 0.7
REPEATED_TARGET = 0.85

Items = frozenset[int]
Supports = dict[Items, float]


class Contender(NamedTuple):
    rule: int
    left: Items
    right: int

    @property
    def items(self) -> Items:
        return self.left | {self.right}

    def simpler(self) -> Iterator[Items]:
        """The antecedents of its simpler versions, down to none."""
        sizes = reversed(range(len(self.left)))
        return (frozenset(part) for size in sizes for part in combinations(self.left, size))


def find(run: StoredRun, length: int) -> tuple[Finding, ...]:
    """Rules that are no accident, beat their simpler versions, and cover different rows."""
    contenders, supports = _contenders(run)
    p_values: dict[int, float | None] = {}
    if not run.evidence.under_product and (likely := _choose(run, contenders, supports, 2 * length)):
        # Other t-norms make independent columns look related, so the likeliest rules are judged again under product.
        versions = {(left, each.right) for each in likely for left in (each.left, *each.simpler())}
        contenders = [each for each in contenders if (each.left, each.right) in versions]
        with open_dataset(run).read_unchanged(
            run.itemset({item for each in contenders for item in each.items})
        ) as records:
            supports, p_values = _under_product(run, records, contenders, supports)
        contenders = [each for each in contenders if (p_values[each.rule] or 0) <= SIGNIFICANT]
    return tuple(Finding(each.rule, p_values.get(each.rule)) for each in _choose(run, contenders, supports, length))


def _contenders(run: StoredRun) -> tuple[list[Contender], Supports]:
    widest = min(MAX_CONDITIONS, run.longest)
    max_p = SIGNIFICANT if run.evidence.under_product else None
    rows = run.db.query(
        "mining/findings/format_1/contenders", run=run, widest=widest, max_p=max_p, each=100, limit=1500
    )
    contenders = [Contender(rule, frozenset(left) - {0}, right) for rule, _, right, *left in rows]
    supports: Supports = {each.items: row[1] for each, row in zip(contenders, rows, strict=True)}
    if items := sorted({item for each in contenders for item in each.items}):
        found = run.db.query("mining/findings/format_1/supports", run=run, widest=widest, items=items)
        supports.update((frozenset(row[1:]) - {0}, row[0]) for row in found)
    return contenders, supports | {frozenset(): 1.0}


def _under_product(
    run: StoredRun, records: Records, contenders: list[Contender], supports: Supports
) -> tuple[Supports, dict[int, float | None]]:
    """The supports of the contenders and their simpler versions under product, and the contenders' p-values."""
    lefts = [(left, each.right) for each in contenders for left in (each.left, *each.simpler())]
    needed = list({items for left, right in lefts for items in (left, left | {right}, frozenset([right])) if items})
    itemsets = [run.itemset(sorted(items)) for items in needed]
    supports = supports | dict(zip(needed, records.supports(itemsets), strict=True))
    sizes = dict(zip(needed, records.sample_sizes(itemsets), strict=True))
    counts = []
    for each in contenders:
        right = frozenset([each.right])
        size = min(sizes[each.left], sizes[right])
        counts.append(RuleCounts(supports[each.items], supports[each.left], supports[right], size))
    measures = measures_of(run.db, replace(run.evidence, under_product=True), counts)
    return supports, {each.rule: found["p_value"] for each, found in zip(contenders, measures, strict=True)}


def _choose(run: StoredRun, contenders: list[Contender], supports: Supports, length: int) -> list[Contender]:
    """Greedy. A score only falls as the list grows, so only the one on top needs scoring again."""
    chooser = _Chooser(run, supports)
    merits = {each: chooser.merit(each) for each in contenders if chooser.earns_its_place(each)}
    heap = [(-merit, each) for each, merit in merits.items()]
    heapq.heapify(heap)
    while heap and len(chooser.chosen) < length:
        _, best = heapq.heappop(heap)
        score = merits[best] * chooser.novelty(best)
        if score > 0 and heap and (-score, best) > heap[0]:
            heapq.heappush(heap, (-score, best))
        elif score > 0:
            chooser.add(best)
    return chooser.chosen


class _Chooser:
    def __init__(self, run: StoredRun, supports: Supports) -> None:
        self.supports, self.sample_size = supports, run.evidence.sample_size
        self.column = {number: row[2] for number, row in run.frequent_item_rows.items()}
        self.fixed = [set(pair) for pair in run.manifest.fixes]
        self.targeted = run.settings.target is not None
        self.chosen: list[Contender] = []
        self.uses: Counter[object] = Counter()

    def add(self, rule: Contender) -> None:
        self.chosen.append(rule)
        columns = {self.column[item] for item in rule.items}
        self.uses.update(columns.union(*(pair for pair in self.fixed if pair & columns)))
        self.uses[rule.right] += 1

    def confidence(self, left: Items, right: int) -> float:
        return self.supports[left | {right}] / self.supports[left]

    def merit(self, rule: Contender) -> float:
        """Rounded, so that the last digits of a parallel sum cannot reorder the list."""
        gain = self.confidence(rule.left, rule.right) - self.confidence(frozenset(), rule.right)
        return round(float(self.supports[rule.left] ** 0.25 * gain), 9)

    def earns_its_place(self, rule: Contender) -> bool:
        among = rule.left if self.targeted else rule.items
        if any(pair <= {self.column[item] for item in among} for pair in self.fixed):
            return False
        confidence, coverage = self.confidence(rule.left, rule.right), self.supports[rule.left]
        for left in rule.simpler():
            base = self.confidence(left, rule.right)
            variance = base * (1 - base) * (1 - coverage / self.supports[left]) / (coverage * self.sample_size)
            margin = max(MIN_GAIN * min(base, 1 - base), STANDARD_ERRORS * max(variance, 0) ** 0.5, 1e-9)
            if confidence - base < margin:
                return False
        return True

    def novelty(self, rule: Contender) -> float:
        if any(rule.items <= other.items for other in self.chosen):
            return 0
        overlap = max((self.overlap(rule, other) for other in self.chosen if other.right == rule.right), default=0)
        if overlap > MAX_OVERLAP:
            return 0
        repeats = sum(self.uses[self.column[item]] for item in rule.left)
        if self.targeted:
            return (1 - overlap) * REPEATED**repeats * REPEATED_TARGET ** self.uses[rule.right]
        return (1 - overlap) * REPEATED ** (repeats + 2 * self.uses[self.column[rule.right]])

    def overlap(self, rule: Contender, other: Contender) -> float:
        """The share of the rule's rows that the other covers, estimated from the supports of pairs."""
        return prod(
            max(
                self.supports.get(frozenset([theirs, ours]), 0) / self.supports[frozenset([ours])] for ours in rule.left
            )
            for theirs in other.left - rule.left
        )
