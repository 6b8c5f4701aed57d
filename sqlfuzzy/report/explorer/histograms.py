"""Histograms of number columns, counted by the database. Edges are round numbers, never a row's own value."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks

Span = tuple[float, float]
MAX_BINS = 36
COLUMNS_AT_ONCE = 16


class Bins(NamedTuple):
    start: float
    width: float
    count: int  # type: ignore[assignment]
    whole: bool  # the values have no fractions

    @property
    def end(self) -> float:
        return self.edge(self.count)

    def edge(self, n: int) -> float:
        return self.start + n * self.width


class Histogram(NamedTuple):
    bins: Bins
    shares: dict[int, float]  # by bin; -1 and `bins.count` are the tails
    missing: float


def histograms(
    db: Database, values: Ident | Sql, weighted: bool, breaks: Mapping[int, Sequence[float]]
) -> dict[int, Histogram]:
    """`values` has the column x<o> for each o in `breaks`, which gives its terms' break points, in order."""
    found = {}
    for places in chunks(list(breaks), COLUMNS_AT_ONCE):
        [row] = db.query("report/extents", values=values, places=places)
        binned = {
            o: choose_bins((float(low), float(high)), breaks[o], whole=not fractions)
            for o, (low, high, fractions) in zip(places, chunks(row, 3), strict=True)
            if low is not None
        }
        counts = db.query("report/histograms", values=values, weighted=weighted, binned=binned) if binned else []
        for place, (o, bins) in enumerate(binned.items(), 1):
            weights = {bin: float(weight) for where, bin, weight in counts if where == place}
            total = sum(weights.values()) or 1.0
            missing = weights.pop(None, 0.0) / total
            found[o] = Histogram(bins, {int(bin): weights[bin] / total for bin in sorted(weights)}, missing)
    return found


def choose_bins(extent: Span, breaks: Sequence[float], *, whole: bool) -> Bins:
    """They cover the break points, and the values near them: a long tail must not squeeze the terms into a corner."""
    first, last = breaks[0], breaks[-1]
    reach = 0.75 * (last - first) or extent[1] - extent[0]
    low, high = min(first, max(extent[0], first - reach)), max(last, min(extent[1], last + reach))
    least = max((high - low) / MAX_BINS, abs(high) * 1e-12, 1.0 if whole else 0.0) or 0.1
    unit = 10.0 ** floor(log10(least))
    width = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    start = floor(low / width) * width
    return Bins(start, width, ceil((high - start) / width + 1e-6), whole)
