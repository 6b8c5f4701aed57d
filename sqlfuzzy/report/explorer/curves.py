"""Points along terms' curves, which the database works out with the SQL that mined them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report.explorer.bins import Bar, Bins, Span
from sqlfuzzy.report.explorer.dates import on_axis
from sqlfuzzy.report.explorer.histograms import break_points
from sqlfuzzy.store.run import StoredRun

_HEDGE_POINTS = 60  # points along a curve that a hedge bends
_BATCH_SIZE = 100


def span_of(breaks: Sequence[float], bins: Bins | None, bars: Sequence[Bar]) -> Span:
    """Returns the ends of an axis that has these break points and bars."""
    if bins and bars:
        return min(breaks[0], bins.extent(bars[0])[0]), max(breaks[-1], bins.extent(bars[-1])[1])
    margin = (breaks[-1] - breaks[0]) / 8 or 1
    return breaks[0] - margin, breaks[-1] + margin


def curve_points(run: StoredRun, terms: Sequence[Item], span: Span) -> list[dict[str, Any]]:
    """Returns points along each term's curve, without its threshold, which is drawn as a line."""
    breaks = break_points(run, terms)
    width = span[1] - span[0]
    xs = {*span, *breaks}
    # Just beside each break point, so that an upright edge is drawn upright.
    xs |= {x + side * width / 1e5 for x in breaks for side in (-1, 1)}
    if any(item.definition.hedges for item in terms):
        xs |= {span[0] + width * n / _HEDGE_POINTS for n in range(_HEDGE_POINTS)}
    inside = sorted(float(x) for x in xs if span[0] <= x <= span[1])
    points = []
    for some in chunks(terms, _BATCH_SIZE):
        plain = [replace(on_axis(run, item).definition, threshold=None) for item in some]
        for batch in chunks(inside, _BATCH_SIZE):
            points += [
                {"term": item.term, "rank": item.item, "x": x, "degree": round(min(max(degree, 0), 1), 4)}
                for x, *degrees in run.db.query("report/curves", terms=plain, xs=batch)
                for item, degree in zip(some, degrees, strict=True)
            ]
    return [point for item in terms for point in _above_zero([each for each in points if each["rank"] == item.item])]


def _above_zero(curve: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Trims a curve's flat ends at 0, where every curve would lie on the others."""
    above = [place for place, point in enumerate(curve) if point["degree"]]
    return curve[max(above[0] - 1, 0) : above[-1] + 2] if above else curve
