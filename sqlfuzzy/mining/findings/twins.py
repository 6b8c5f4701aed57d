"""Finds columns of numbers that are all but the same thing, such as minutes and their charge."""

from collections.abc import Collection, Iterable
from itertools import combinations
from math import isfinite

from sqlfuzzy.mining.findings.significance import Moments
from sqlfuzzy.model.terms import Item, Term

MIN_CORRELATION = 0.9
COPY_CORRELATION = 0.995  # from which a column tells nothing that its twin does not
_FIRST_NUMBER = 1_000_000_000  # of the items made here, which no run has
_REACH = 4  # how far a level runs beyond a column's break points, in their range
FEW_COLUMNS = 20  # up to which every pair is fetched at once


def level_items(items: Iterable[Item], columns: Collection[int]) -> dict[int, Item]:
    """For each of these columns that has ordered terms, an item whose degree is linear in the value."""
    points: dict[int, list[float]] = {}
    names = {}
    for item in items:
        if item.o in columns:
            points.setdefault(item.o, []).extend(x for x, _ in item.definition.points if isfinite(x))
            names[item.o] = item.column
    levels = {}
    for o, xs in points.items():
        if len(set(xs)) > 1:
            middle, reach = sorted(xs)[len(xs) // 2], _REACH * (max(xs) - min(xs))
            levels[o] = Item(
                _FIRST_NUMBER + o, o, names[o], Term("level", "rising", (middle - reach, middle + reach)), "level"
            )
    return levels


class Twins:
    """The correlations between columns, each fetched when it is first needed."""

    def __init__(self, moments: Moments, levels: dict[int, Item]) -> None:
        self._moments = moments
        self._levels = {o: (item,) for o, item in levels.items()}
        self._known: dict[int, set[int]] = {}
        own = [product for level in self._levels.values() for product in ((level,), (level, level))]
        moments.fetch([*own, *(combinations(self._levels.values(), 2) if len(levels) <= FEW_COLUMNS else ())])

    def of(self, o: int) -> set[int]:
        """The column, its twins, and theirs."""
        if o not in self._known:
            group, waiting = {o}, [o] if o in self._levels else []
            while waiting:
                level = self._levels[waiting.pop()]
                self._moments.fetch((level, each) for each in self._levels.values())
                others = {other: each for other, each in self._levels.items() if other not in group}
                twins = [
                    other
                    for other, each in others.items()
                    if abs(self._moments.correlation(level, each)) >= MIN_CORRELATION
                ]
                group.update(twins)
                waiting += twins
            self._known.update(dict.fromkeys(group, group))
        return self._known[o]

    def likeness(self, o: int, other: int) -> float:
        """The size of the correlation of two columns, or 0 unless they are twins."""
        return abs(self._moments.correlation(self._levels[o], self._levels[other])) if other in self.of(o) else 0.0

    def original(self, o: int) -> int:
        """The first column that this one is all but a copy of, or else itself."""
        for twin in sorted(self.of(o)):
            if twin < o and self.likeness(o, twin) >= COPY_CORRELATION:
                return twin
        return o

    def names(self, o: int) -> list[str]:
        return [self._levels[each][0].column for each in sorted(self.of(o))]
