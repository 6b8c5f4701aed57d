"""Terms that only a model has: ramps between a column's percentiles, whose ends the fit moves to where they help."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import inf
from typing import NamedTuple

from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.datasets.table.suggestion.codes import are_codes, without_codes
from sqlfuzzy.datasets.table.suggestion.shapes import Edges, curves, interval, roundest
from sqlfuzzy.datasets.table.suggestion.statistics import FEW_INTEGERS, Distribution, Outcomes
from sqlfuzzy.model.terms import Attribute, Item, as_text

KNOT_SHARES = (0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.99)
# The ramps that the search starts from, by the places of their ends among those shares.
FIRST_RAMPS = ((0, 2), (2, 4), (4, 8), (8, 10), (10, 12), (0, 6), (6, 12), (0, 12))
SLACK = 0.15  # how far a knot may move to be a round number, as a share of the way to its neighbour
UNORDERED_PARTS = ("month", "weekday", "date")


class Ramp(NamedTuple):
    o: int
    low: float
    high: float
    rises: bool


class _Scale(NamedTuple):
    """Where a column's ramps may end."""

    name: str
    knots: list[float]
    edges: Edges  # where codes such as -9999 begin
    whole: bool


class Ramps:
    """Makes ramps as items, numbered after the table's own."""

    def __init__(self, table: Table, sketches: Mapping[str, Distribution]) -> None:
        """Only the columns that have a sketch get ramps."""
        self._next_number = len(table.items) + 1
        self._by_name = {(item.o, item.term): item for item in table.items}
        self._ramps: dict[Item, Ramp] = {}
        self._scales: dict[int, _Scale] = {}
        self.first: list[Item] = []
        conditions = {item.o for item in table.items if item.side == "antecedent"}
        for o, attribute in enumerate(table.rows.attributes, 1):
            found = sketches.get(attribute.name)
            if not (found and o in conditions and _may_be_ordered(attribute)):
                continue
            has_curves = any(term.points for term in attribute.terms)
            if found.distinct > 2 and (has_curves or not are_codes(attribute.source, found, Outcomes())):
                self._add_column(o, attribute.name, found)
        for item in table.items:
            if item.o in self._scales and item.definition.shape in ("rising", "falling"):
                low, high = item.definition.arguments
                self._ramps[item] = Ramp(item.o, low, high, item.definition.shape == "rising")

    def neighbours(self, item: Item, reach: int) -> Iterator[Item]:
        """The ramps that differ from an item in one end, by `reach` knots. An item that is no ramp has none."""
        ramp = self._ramps.get(item)
        if ramp is None:
            return
        knots = self._scales[ramp.o].knots

        def moved(end: float) -> tuple[float, float]:
            below, above = bisect_left(knots, end) - reach, bisect_right(knots, end) + reach - 1
            return knots[max(below, 0)], knots[min(above, len(knots) - 1)]

        others = [ramp._replace(low=end) for end in moved(ramp.low)]
        others += [ramp._replace(high=end) for end in moved(ramp.high)]
        yield from (self._item(other) for other in others if other.low < other.high and other != ramp)

    def _add_column(self, o: int, name: str, found: Distribution) -> None:
        amounts, edges = without_codes(found)
        at_shares = _at_shares(amounts)
        knots = sorted({*at_shares, *_at_shares(_without_spikes(amounts))})
        rounded = dict(zip(knots, _rounded(knots, amounts), strict=True))
        self._scales[o] = _Scale(name, sorted(set(rounded.values())), edges, amounts.whole)
        if len(set(at_shares)) < len(knots):  # one value fills several shares
            at_shares = [knots[round(n * (len(knots) - 1) / (len(KNOT_SHARES) - 1))] for n in range(len(KNOT_SHARES))]
        ends = dict.fromkeys((rounded[at_shares[low]], rounded[at_shares[high]]) for low, high in FIRST_RAMPS)
        self.first += [
            self._item(Ramp(o, *pair, rises)) for pair in ends if pair[0] < pair[1] for rises in (True, False)
        ]

    def _item(self, ramp: Ramp) -> Item:
        scale, low, high = self._scales[ramp.o], as_text(ramp.low), as_text(ramp.high)
        if scale.whole and ramp.high - ramp.low == 1 and float(ramp.low).is_integer():
            below = interval(f"{low} or less", -inf, ramp.low, scale.edges)
            above = interval(f"{high} or more", ramp.high, inf, scale.edges)
        else:
            names = [f"low ({high} to {low})", f"high ({low} to {high})"]
            below, above = curves(names, [ramp.low, ramp.high], scale.edges)
        term = above if ramp.rises else below
        if (ramp.o, term.name) not in self._by_name:
            item = self._by_name[ramp.o, term.name] = Item(self._next_number, ramp.o, scale.name, term, "antecedent")
            self._ramps[item] = ramp
            self._next_number += 1
        return self._by_name[ramp.o, term.name]


def _may_be_ordered(attribute: Attribute) -> bool:
    """Whether a column holds amounts, or so few numbers that each has a term although they may have an order."""
    if attribute.reads != "number" or attribute.part in UNORDERED_PARTS:
        return False
    listed = sum(term.shape == "values" for term in attribute.terms)
    return any(term.points for term in attribute.terms) or 2 < listed <= FEW_INTEGERS


def _at_shares(found: Distribution) -> list[float]:
    return [found.quantile(share) for share in KNOT_SHARES]


def _without_spikes(found: Distribution) -> Distribution:
    """The sketch without an end value that most rows have, which would take up most of the knots."""
    return found.without_ends(int(found.shares[0] > 0.5), int(found.shares[-1] > 0.5))


def _rounded(knots: list[float], found: Distribution) -> list[float]:
    """Each knot as the roundest number near it."""
    gaps = [right - left for left, right in pairwise(knots)] or [0.0]
    slacks = [SLACK * min(gaps[max(0, n - 1) : n + 1]) for n in range(len(knots))]
    return [roundest(knot, slack, found.values[0], found.values[-1]) for knot, slack in zip(knots, slacks, strict=True)]
