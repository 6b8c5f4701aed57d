"""Histograms of number columns, counted by the database. Edges are round numbers, never a row's own value."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks

Span = tuple[float, float]
MAX_BINS = 36
COLUMNS_PER_QUERY = 16
_REACH = 0.75  # how far the bins go past the break points, as a share of their range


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
    """Returns a histogram of the column x<o> of `values` for each o in `breaks`, its terms' sorted break points."""
    found = {}
    for places in chunks(list(breaks), COLUMNS_PER_QUERY):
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
    """Returns round bins over the break points and the values near them, so a long tail cannot squeeze the terms."""
    first, last = breaks[0], breaks[-1]
    reach = _REACH * (last - first) or extent[1] - extent[0]
    low, high = min(first, max(extent[0], first - reach)), max(last, min(extent[1], last + reach))
    min_width = max((high - low) / MAX_BINS, abs(high) * 1e-12, 1.0 if whole else 0.0) or 0.1
    unit = 10.0 ** floor(log10(min_width))
    width = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= min_width)
    start = floor(low / width) * width
    return Bins(start, width, ceil((high - start) / width + 1e-6), whole)
