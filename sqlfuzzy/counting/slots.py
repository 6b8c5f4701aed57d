"""Packs an itemset, or the terms that a row has, into one integer.

A column's terms are dealt into slots, so that those in one slot never overlap. Each slot has a few bits of the
integer, for the number of one of its items.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Sql, numbered
from sqlfuzzy.model.terms import Item, Term

MAX_BITS = 62
# Subtraction leaves an error of a fixed size, which must stay far below the rounding that a minimum forgives.
MIN_SUPPORT_FOR_SUBTRACTION = 1e-3

# An end of a range: a value, and whether the end is just below it (-1), at it (0) or just above it (1).
_End = tuple[float, int]


@dataclass(frozen=True, eq=False)
class Slot:
    items: Sequence[Item]
    shift: int
    density: float  # about the share of rows where it is above 0
    missing: bool  # "has no value" is one more term of the slot

    @cached_property
    def codes(self) -> list[int]:
        return [digit << self.shift for digit in range(1, len(self.items) + self.missing + 1)]

    @cached_property
    def width(self) -> int:
        return len(self.codes).bit_length()

    @cached_property
    def mask(self) -> int:
        return (1 << self.width) - 1 << self.shift

    @cached_property
    def name(self) -> Sql:
        return numbered("s", [self.shift])[0]

    @property
    def degrees(self) -> list[Sql]:
        return numbered("d", [item.item for item in self.items]) + numbered("missing", [self.shift] * self.missing)


@dataclass(frozen=True, eq=False)
class Column:
    o: int
    slots: Sequence[Slot]
    is_crisp: bool
    cells: float  # about how many ways a row can fill the slots
    rest: Item | None  # the term that is 1 minus all the others, and has no slot

    @cached_property
    def mask(self) -> int:
        return sum(slot.mask for slot in self.slots)

    @cached_property
    def width(self) -> int:
        return sum(slot.width for slot in self.slots)

    @cached_property
    def item_count(self) -> int:
        return sum(len(slot.codes) for slot in self.slots)

    def codes(self) -> Iterator[tuple[int, int, int]]:
        """Each item as a sum of codes: (item, code, factor). The code 0 is the constant 1."""
        for slot in self.slots:
            yield from ((item.item, code, 1) for item, code in zip(slot.items, slot.codes, strict=False))
            if self.rest:
                yield from ((self.rest.item, code, -1) for code in slot.codes)
        if self.rest:
            yield self.rest.item, 0, 1


def lay_out(task: Task) -> list[Column]:
    """The columns of the frequent items."""
    subtracts = task.form.kind == "product" and task.min_support >= MIN_SUPPORT_FOR_SUBTRACTION
    every = {o: list(items) for o, items in groupby(task.table.items, lambda item: item.o)}
    columns, shift = [], 0
    for o, frequent in groupby(task.items, lambda item: item.o):
        dealt, rest, missing = deal(frequent), None, False
        is_crisp = all(item.definition.is_crisp for items in dealt for item in items)
        if subtracts and len(dealt) == 2 and sums_to_one([item.definition for item in every[o]]):
            *others, shortest = sorted(deal(every[o]), key=len, reverse=True)
            if len(others) == len(shortest) == 1:
                dealt, rest, missing = others, shortest[0], _has_gaps(task, every[o])
        slots = []
        for items in dealt:
            slots.append(Slot(items, shift, min(1.0, sum(map(task.density, items))), missing))
            shift += slots[-1].width
        cells = sum(_spread(task, slot) if is_crisp else len(slot.codes) for slot in slots) - len(slots) + 1
        columns.append(Column(o, slots, is_crisp, cells, rest))
    return columns


def deal(items: Iterable[Item]) -> list[list[Item]]:
    """Groups one column's items so that no value is above 0 in two of a group."""
    listed: list[tuple[list[Item], set[object]]] = []
    ranged: list[tuple[tuple[_End, _End], Item]] = []
    for item in items:
        term = item.definition
        if term.shape != "values" or "not" in term.hedges:
            ranged.append((_reach(term), item))
            continue
        values = {value if isinstance(value, str) else float(value) for value in term.arguments}
        if not (group := next((group for group in listed if group[1].isdisjoint(values)), None)):
            listed.append(group := ([], set()))
        group[0].append(item)
        group[1].update(values)

    groups: list[list[Item]] = []
    ends: list[_End] = []
    for (start, end), item in sorted(ranged, key=lambda each: each[0]):
        at = next((at for at, taken in enumerate(ends) if taken < start), len(ends))
        if at == len(ends):
            groups.append([])
        groups[at].append(item)
        ends[at : at + 1] = [end]
    return groups + [group for group, _ in listed]


def sums_to_one(terms: Sequence[Term]) -> bool:
    """Do the degrees of every value add up to 1? Straight lines do if they do at the break points."""
    for term in terms:
        if term.is_crisp or term.hedges or term.floor or any(line.x0 == line.x1 for line in term.segments):
            return False
    breaks = {x for term in terms for x, _ in term.points}
    return all(abs(sum(_degree(term, x) for term in terms) - 1) < 1e-15 for x in breaks)


def _degree(term: Term, x: float) -> float:
    for x0, y0, x1, y1 in term.segments:
        if x0 <= x < x1:
            return y0 + (x - x0) / (x1 - x0) * (y1 - y0)
    return term.points[0 if x < term.points[0][0] else -1][1]


def _reach(term: Term) -> tuple[_End, _End]:
    """A range outside which the term is 0."""
    start, end, points = (-math.inf, 0), (math.inf, 0), term.points
    above = [at for at, (_, y) in enumerate(points) if y]
    if "not" in term.hedges or not above:
        return start, end
    first, last = above[0], above[-1]
    if first > 0:
        start = (points[first - 1][0], int(points[first - 1][0] != points[first][0]))
    if last < len(points) - 1:
        end = (points[last + 1][0], -int(points[last + 1][0] != points[last][0]))
    return start, end


def _has_gaps(task: Task, items: Sequence[Item]) -> bool:
    """Terms that sum to 1 fall short of the total only by the rows with no value."""
    short = task.table.total - sum(task.table.sums[item.item] for item in items)
    return short > (1e-14 * task.table.total if task.rows.weighted else 0.5)


def _spread(task: Task, slot: Slot) -> float:
    """How many equally common values would be as varied as those of a crisp slot."""
    shares = [task.support(item) for item in slot.items]
    return math.exp(-sum(share * math.log(share) for share in (*shares, 1 - sum(shares)) if share > 0))
