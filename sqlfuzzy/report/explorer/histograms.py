"""Histograms of number columns, counted by the database."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import NamedTuple

from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report.explorer.bins import Bar, Bins, Span, Tally, by_bin, choose_bins, pooled
from sqlfuzzy.report.explorer.dates import day_number, is_date, on_axis
from sqlfuzzy.store.run import StoredRun

COLUMNS_PER_QUERY = 16


class Histogram(NamedTuple):
    bins: Bins
    bars: list[Bar]
    total: Tally
    missing: Tally  # the rows with no value


def histograms(run: StoredRun, values: Ident | Sql, columns: Mapping[int, Sequence[Item]]) -> dict[int, Histogram]:
    """Returns a histogram of the column x<o> of `values` for each o in `columns`, which has that column's terms."""
    found = {}
    for places in chunks(list(columns), COLUMNS_PER_QUERY):
        [row] = run.db.query("report/extents", values=values, places=places)
        binned = {
            o: _bins(run, columns[o], (float(low), float(high)), whole=not fractions)
            for o, (low, high, fractions) in zip(places, chunks(row, 3), strict=True)
            if low is not None
        }
        if not binned:
            continue
        counts = run.db.query("report/histograms", values=values, weighted=run.weighted, binned=binned)
        for place, (o, bins) in enumerate(binned.items(), 1):
            tallies = {key: Tally(int(rows), float(weight)) for where, key, rows, weight in counts if where == place}
            bars = pooled(by_bin(bins, tallies.items()))
            found[o] = Histogram(bins, bars, sum(tallies.values(), Tally()), tallies.get(None, Tally()))
    return found


def break_points(run: StoredRun, terms: Sequence[Item]) -> list[float]:
    """Returns the places of the curves' finite break points on a chart's axis, in order, or [0] if there are none.

    A term of listed values has none, or else a code such as -9999 would squeeze the curves into a corner.
    """
    places = {x for item in terms for x, _ in on_axis(run, item).definition.points if isfinite(x)}
    return sorted(places) or [0.0]


def _bins(run: StoredRun, terms: Sequence[Item], extent: Span, *, whole: bool) -> Bins:
    dates = is_date(run, terms[0])
    if dates:
        extent = (day_number(extent[0]), day_number(extent[1]))
    return choose_bins(extent, break_points(run, terms), whole=whole, dates=dates)
