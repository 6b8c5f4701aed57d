"""Defuzzifying: a term as the ranges of the data's values whose degree is at least its w, or a half where w is 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import isfinite
from typing import Any

from sqlfuzzy.datasets.kinds import kind_of, open_dataset
from sqlfuzzy.datasets.table.suggestion.shapes import roundest
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item, as_date, as_text
from sqlfuzzy.store.run import StoredRun

_ITEMS_IN_A_SCAN = 200
_MAX_DIGITS = 6

# Both ends are included. An end is None where the data has no value beyond it.
Range = tuple[float | None, float | None]


@dataclass(frozen=True)
class Plain:
    """An item with no fuzziness left. `str()` gives it in words, such as `age ≥ 46`."""

    item: Item
    ranges: tuple[Range, ...] | None = None  # None for a term that lists its values
    is_presence: bool = False  # a basket's item, with no quantity
    of_dates: bool = False  # the values are read as 20240131
    shown: tuple[Range, ...] = ()  # the ranges as they are put in words, if that differs

    @property
    def negated(self) -> bool:
        return self.item.definition.hedges.count("not") % 2 == 1

    def __str__(self) -> str:
        column = self.item.column
        if self.is_presence or self.item.definition.shape == "missing":
            return str(self.item)
        if self.ranges is not None:
            in_words = [_in_words(column, *each, self.of_dates) for each in self.shown or self.ranges]
            return " or ".join(in_words) or f"no value of {column}"
        values = [as_text(value) for value in self.item.definition.arguments]
        if len(values) == 1:
            return f"{column} {'≠' if self.negated else '='} {values[0]}"
        return f"{column} {'not in' if self.negated else 'in'} ({', '.join(values)})"

    def to_dict(self) -> dict[str, Any]:
        if self.ranges is None:
            return {"text": str(self), "except" if self.negated else "values": list(self.item.definition.arguments)}
        return {"text": str(self), "ranges": [list(each) for each in self.ranges]}


def in_plain_words(side: Iterable[Plain]) -> str:
    side = list(side)
    return " and ".join(f"({each})" if len(side) > 1 and len(each.ranges or ()) > 1 else str(each) for each in side)


def without_ranges(run: StoredRun, items: Iterable[Item]) -> dict[Item, Plain]:
    """The plain form of terms that list their values, which are plain already."""
    dataset = open_dataset(run)
    return {item: Plain(item, None, dataset.is_presence(item)) for item in items}


def ranges_in(run: StoredRun, values: Ident | Sql, items: Iterable[Item]) -> dict[Item, Plain]:
    """The plain form of each item, with the ranges that it has among these values."""
    found = without_ranges(run, items)
    open_below = not kind_of(run.settings).absence_is_a_value
    dates = {o for o, attribute in enumerate(run.manifest.attributes, 1) if attribute.part == "date"}
    curves = sorted((item for item in found if item.definition.points), key=lambda item: item.item)
    # An item makes the statement about as much longer as three sums do.
    for batch in chunks(curves, min(_ITEMS_IN_A_SCAN, run.db.dialect.max_aggregates // 3)):
        stretches: list[list[tuple[float, float, bool]]] = [[] for _ in batch]
        columns = sorted({item.o for item in batch})
        for n, low, high, inside in run.db.query("analysis/ranges", values=values, items=batch, columns=columns):
            stretches[n - 1].append((float(low), float(high), bool(inside)))
        for item, each in zip(batch, stretches, strict=True):
            # A basket that lacks the item is in none of its terms, so "at most 3" would be untrue of it.
            ranges = _merged(sorted(each), open_below=open_below)
            shown = () if item.o in dates else tuple(_readable(exact, each) for exact in ranges)
            found[item] = Plain(item, ranges, of_dates=item.o in dates, shown=shown)
    return found


def _merged(stretches: list[tuple[float, float, bool]], *, open_below: bool) -> tuple[Range, ...]:
    ranges: list[Range] = []
    for inside, group in groupby(stretches, key=lambda stretch: stretch[2]):
        neighbours = list(group)
        low, high = neighbours[0][0], neighbours[-1][1]
        if inside and low == high:
            ranges.append((low, high))
        elif inside:
            lowest, highest = open_below and low == stretches[0][0], high == stretches[-1][1]
            ranges.append((None if lowest else low, None if highest else high))
    return tuple(ranges)


def _readable(exact: Range, stretches: list[tuple[float, float, bool]]) -> Range:
    """The range with shorter ends, where it takes the same values with them."""
    low, high = exact
    if low == high:
        return exact
    if low is not None:
        low = _shortened(low, max((end for _, end, _ in stretches if end < low), default=low))
    if high is not None:
        high = _shortened(high, min((start for start, _, _ in stretches if start > high), default=high))
    return low, high


def _shortened(end: float, outside: float) -> float:
    """A range's end or, if that has many digits, a rounder one that lies before the nearest value outside."""
    if not isfinite(end - outside) or float(f"{end:.{_MAX_DIGITS}g}") == end:
        return end
    return roundest(end, 0.99 * abs(end - outside), min(end, outside), max(end, outside))


def _in_words(column: str, low: float | None, high: float | None, of_dates: bool) -> str:
    spell = as_date if of_dates else as_text
    if low is None:
        return f"{column} has a value" if high is None else f"{column} ≤ {spell(high)}"
    if high is None:
        return f"{column} ≥ {spell(low)}"
    return f"{column} = {spell(low)}" if low == high else f"{spell(low)} ≤ {column} ≤ {spell(high)}"
