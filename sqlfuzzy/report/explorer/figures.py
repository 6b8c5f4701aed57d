"""A figure for each column: its terms over its histogram, or a bar for each of its categories."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item
from sqlfuzzy.model.text import counted, percent
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.histograms import Histogram, Span
from sqlfuzzy.report.explorer.survey import MAX_BARS, Survey, break_points, has_curves, is_presence
from sqlfuzzy.store.run import StoredRun

_SMOOTH = 60  # points along a curve that a hedge bends
_AT_ONCE = 100


class Figure(NamedTuple):
    title: str
    spec: charts.Spec
    lines: list[str]
    curves: bool = False


def label(run: StoredRun, item: Item) -> str:
    return item.column if is_presence(run, item) else str(item)


def figures(run: StoredRun, found: Survey) -> list[Figure]:
    """Curves come first, so that figures of one height stand side by side."""
    curves = [_curves(run, terms, found) for terms in found.columns if has_curves(run, terms)]
    bars = [
        _bars(terms[0].column, {item: item.term for item in terms}, found)
        for terms in found.columns
        if not has_curves(run, terms)
    ]
    return curves + sorted(bars, key=lambda figure: len(figure.spec["data"]["values"]))


def commonest_items(run: StoredRun, found: Survey) -> Figure:
    return _bars("The commonest items", {item: label(run, item) for item in run.itemset(run.frequent_item_rows)}, found)


def _bars(title: str, names: dict[Item, str], found: Survey) -> Figure:
    named = [item for item in names if item.item in found.supports]
    if len(named) > 12:  # fewer keep their own order, as months should
        named = sorted(named, key=lambda item: -found.supports[item.item])[:MAX_BARS]
    bars = [
        {
            "term": names[item],
            "rank": rank,
            "support": (support := found.supports[item.item]),
            "label": percent(support),
        }
        for rank, item in enumerate(named)
    ]
    others = len(names) - len(named)
    return Figure(title, charts.supports(bars), [f"Not shown: {counted(others, 'rarer term')}."] * bool(others))


def _curves(run: StoredRun, terms: list[Item], found: Survey) -> Figure:
    histogram, breaks = found.histograms.get(terms[0].o), break_points(terms)
    shares = list(_shares(histogram)) if histogram else []
    margin = (breaks[-1] - breaks[0]) / 8 or 1
    span = (breaks[0] - margin, breaks[-1] + margin)
    if shares:
        span = (min(breaks[0], shares[0]["x"]), max(breaks[-1], shares[-1]["to"]))
    thresholds = [
        {"w": w, "label": f"w = {w:g}" + _of([item for item in terms if item.definition.threshold == w], terms)}
        for w in sorted({item.definition.threshold or 0 for item in terms} - {0})
    ]
    lines = [f"{item.term}: {found.plain[item]}" for item in terms if item in found.plain]
    for bar in shares:
        if bar["share"] > charts.tallest(shares):
            lines.append(f"The bar for {bar['values']} is cut short: it has {percent(bar['share'])}.")
    if histogram and histogram.missing and not run.of_baskets:
        lines.append(f"No value in {percent(histogram.missing)} of the rows.")
    spec = charts.curves(_points(run, terms, breaks, span), thresholds, span, histogram and histogram.bins, shares)
    return Figure(terms[0].column, spec, lines, curves=True)


def _of(some: list[Item], terms: list[Item]) -> str:
    everywhere = len(some) >= sum(not item.definition.is_crisp for item in terms)
    return "" if everywhere else f" ({', '.join(item.term for item in some)})"


def _points(run: StoredRun, terms: list[Item], breaks: list[float], span: Span) -> list[dict[str, Any]]:
    """The curves before `w`, which is drawn as a line across them."""
    width = span[1] - span[0]
    xs = {*span, *breaks}
    # Just beside each break point, so that an upright edge is drawn upright.
    xs |= {x + side * width / 1e5 for x in breaks for side in (-1, 1)}
    if any(item.definition.hedges for item in terms):
        xs |= {span[0] + width * n / _SMOOTH for n in range(_SMOOTH)}
    inside = sorted(float(x) for x in xs if span[0] <= x <= span[1])
    points = []
    for some in chunks(terms, _AT_ONCE):
        plain = [replace(item.definition, threshold=None) for item in some]
        for batch in chunks(inside, _AT_ONCE):
            points += [
                {"term": item.term, "rank": item.item, "x": x, "degree": round(min(max(degree, 0), 1), 4)}
                for x, *degrees in run.db.query("report/curves", terms=plain, xs=batch)
                for item, degree in zip(some, degrees, strict=True)
            ]
    return [point for item in terms for point in _above_zero([each for each in points if each["rank"] == item.item])]


def _above_zero(curve: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Without its flat ends at 0, where every curve would lie on the others."""
    above = [place for place, point in enumerate(curve) if point["degree"]]
    return curve[max(above[0] - 1, 0) : above[-1] + 2] if above else curve


def _shares(histogram: Histogram) -> Iterator[dict[str, Any]]:
    bins = histogram.bins
    shift = 0.5 * bins.whole  # a whole number stands in the middle of its bar
    for n, share in histogram.shares.items():
        low, high = bins.edge(n), bins.edge(n + 1)
        if n in (-1, bins.count):
            values = f"below {high:,.12g}" if n < 0 else f"{low:,.12g} or more"
        else:
            values = " to ".join(dict.fromkeys([f"{low:,.12g}", f"{high - bins.whole:,.12g}"]))
        yield {"x": low - shift, "to": high - shift, "share": float(f"{share:.4g}"), "values": values}
