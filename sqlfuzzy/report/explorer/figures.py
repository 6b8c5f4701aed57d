"""A figure for each column: its terms over its histogram, or a bar for each of its categories."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item
from sqlfuzzy.model.text import counted, percent
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.histograms import Histogram, Span
from sqlfuzzy.report.explorer.survey import MAX_BARS, Survey, break_points, has_curves, is_presence, is_sparse
from sqlfuzzy.store.run import StoredRun

_HEDGE_POINTS = 60  # points along a curve that a hedge bends
_BATCH_SIZE = 100
_MAX_UNSORTED_BARS = 12  # so that months keep their own order


class Figure(NamedTuple):
    title: str
    spec: charts.Spec
    lines: list[str]
    curves: bool = False


def label(run: StoredRun, item: Item) -> str:
    return item.column if is_presence(run, item) else str(item)


def figures(run: StoredRun, surveyed: Survey, *, with_commonest: bool) -> list[Figure]:
    """Returns the commonest items if asked, then the curves, then the bars, so that like heights stand together."""
    first, bars = [], []
    if with_commonest:
        names = {item: label(run, item) for item in run.itemset(run.frequent_item_rows)}
        first.append(_bars("The commonest items", names, surveyed))
    for terms in surveyed.columns:
        if has_curves(run, terms):
            first.append(_curves(run, terms, surveyed))
        else:
            bars.append(_bars(terms[0].column, {item: item.term for item in terms}, surveyed))
    return first + sorted(bars, key=lambda figure: len(figure.spec["data"]["values"]))


def _bars(title: str, names: dict[Item, str], surveyed: Survey) -> Figure:
    supports = {item: surveyed.supports[item.item] for item in names if item.item in surveyed.supports}
    shown = list(supports)
    if len(shown) > _MAX_UNSORTED_BARS:
        shown = sorted(shown, key=lambda item: -supports[item])[:MAX_BARS]
    bars = [
        {"term": names[item], "rank": rank, "support": supports[item], "label": percent(supports[item])}
        for rank, item in enumerate(shown)
    ]
    hidden = len(names) - len(shown)
    return Figure(title, charts.supports(bars), [f"Not shown: {counted(hidden, 'rarer term')}."] if hidden else [])


def _curves(run: StoredRun, terms: list[Item], surveyed: Survey) -> Figure:
    histogram = surveyed.histograms.get(terms[0].o)
    breaks = break_points(terms)
    shares = list(_shares(histogram)) if histogram else []
    margin = (breaks[-1] - breaks[0]) / 8 or 1
    span = (breaks[0] - margin, breaks[-1] + margin)
    if shares:
        span = (min(breaks[0], shares[0]["x"]), max(breaks[-1], shares[-1]["to"]))
    thresholds = [
        {"w": w, "label": _threshold_label(w, terms)}
        for w in sorted({item.definition.threshold or 0 for item in terms} - {0})
    ]
    lines = [f"{item.term}: {surveyed.plain[item]}" for item in terms if item in surveyed.plain]
    for bar in shares:
        if bar["share"] > charts.max_bar_height(shares):
            lines.append(f"The bar for {bar['values']} is cut short: it has {percent(bar['share'])}.")
    if histogram and histogram.missing and not is_sparse(run):
        lines.append(f"No value in {percent(histogram.missing)} of the rows.")
    spec = charts.curves(_points(run, terms, breaks, span), thresholds, span, histogram and histogram.bins, shares)
    return Figure(terms[0].column, spec, lines, curves=True)


def _threshold_label(w: float, terms: list[Item]) -> str:
    """Returns "w = 0.3", followed by its terms if some fuzzy term has another threshold."""
    names = [item.term for item in terms if item.definition.threshold == w]
    fuzzy_count = sum(not item.definition.is_crisp for item in terms)
    return f"w = {w:g}" if len(names) >= fuzzy_count else f"w = {w:g} ({', '.join(names)})"


def _points(run: StoredRun, terms: list[Item], breaks: list[float], span: Span) -> list[dict[str, Any]]:
    """Returns points along each term's curve, without its threshold, which is drawn as a line."""
    width = span[1] - span[0]
    xs = {*span, *breaks}
    # Just beside each break point, so that an upright edge is drawn upright.
    xs |= {x + side * width / 1e5 for x in breaks for side in (-1, 1)}
    if any(item.definition.hedges for item in terms):
        xs |= {span[0] + width * n / _HEDGE_POINTS for n in range(_HEDGE_POINTS)}
    inside = sorted(float(x) for x in xs if span[0] <= x <= span[1])
    points = []
    for some in chunks(terms, _BATCH_SIZE):
        plain = [replace(item.definition, threshold=None) for item in some]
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


def _shares(histogram: Histogram) -> Iterator[dict[str, Any]]:
    """Yields each bar of a histogram: its edges, its share of the rows, and its values in words."""
    bins = histogram.bins
    shift = 0.5 if bins.whole else 0  # a whole number stands in the middle of its bar
    for n, share in histogram.shares.items():
        low, high = bins.edge(n), bins.edge(n + 1)
        if n in (-1, bins.count):
            values = f"below {high:,.12g}" if n < 0 else f"{low:,.12g} or more"
        else:
            first, last = f"{low:,.12g}", f"{high - 1 if bins.whole else high:,.12g}"
            values = first if first == last else f"{first} to {last}"
        yield {"x": low - shift, "to": high - shift, "share": float(f"{share:.4g}"), "values": values}
