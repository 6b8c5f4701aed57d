"""A figure for each column: its terms over its histogram, or a bar for each of its categories."""

from typing import Any, NamedTuple

from sqlfuzzy.model.terms import MEAN, Item
from sqlfuzzy.model.text import counted, percent
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.bins import MIN_ROWS, Bar
from sqlfuzzy.report.explorer.curves import curve_points, span_of
from sqlfuzzy.report.explorer.dates import is_date
from sqlfuzzy.report.explorer.histograms import Histogram, break_points
from sqlfuzzy.report.explorer.survey import MAX_BARS, Survey, has_curves
from sqlfuzzy.report.explorer.wording import is_sparse, term_in_words
from sqlfuzzy.store.run import StoredRun

_MAX_UNSORTED_BARS = 12  # so that months keep their own order


class Figure(NamedTuple):
    title: str
    spec: charts.Spec
    lines: list[str]
    column: str | None = None  # the number column whose curves it has


def figures(run: StoredRun, surveyed: Survey, *, with_commonest: bool) -> list[Figure]:
    """Returns the commonest items if asked, then the curves, then the bars, so that like heights stand together."""
    first, bars = [], []
    if with_commonest:
        names = {item: item.label for item in run.itemset(run.frequent_item_rows)}
        first.append(_bars("The commonest items", names, surveyed))
    for terms in surveyed.columns:
        if has_curves(run, terms):
            first += _curves(run, terms, surveyed)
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


def _curves(run: StoredRun, terms: list[Item], surveyed: Survey) -> list[Figure]:
    """Returns a column's terms over its histogram. Fitted terms overlap the others, so they get a figure apart."""
    column = terms[0].column
    histogram = surveyed.histograms.get(terms[0].o)
    bins, bars = (histogram.bins, histogram.bars) if histogram else (None, [])
    span = span_of(break_points(run, terms), bins, bars)
    axis = charts.value_axis(span, whole=bool(bins and bins.whole), dates=is_date(run, terms[0]))
    shown = [item for item in terms if item.side != MEAN and _may_be_named(item, surveyed)]
    fitted = [item for item in shown if item.definition.fitted and item.definition.points]
    usual = [item for item in shown if item not in fitted]

    shares = [_share(histogram, bar) for bar in histogram.bars] if histogram else []
    thresholds = [
        {"w": w, "label": _threshold_label(w, usual)}
        for w in sorted({item.definition.threshold or 0 for item in usual} - {0})
    ]
    points = curve_points(run, [item for item in usual if item.definition.points], span)
    lines = _in_words(run, usual) + (_histogram_notes(run, histogram, shares) if histogram else [])
    drawn = [Figure(column, charts.curves(points, thresholds, axis, shares), lines, column)]
    if fitted:
        spec = charts.lanes(curve_points(run, fitted, span), axis)
        drawn.append(Figure(f"{column}, fitted to the outcome", spec, _in_words(run, fitted), column))
    return drawn


def _in_words(run: StoredRun, terms: list[Item]) -> list[str]:
    return [f"{item.term}: {term_in_words(run, item)}" for item in terms]


def _may_be_named(item: Item, surveyed: Survey) -> bool:
    """Tells whether a term of a number column is safe to describe: it lists no value, or is frequent."""
    return item.definition.shape != "values" or item.item in surveyed.supports


def _share(histogram: Histogram, bar: Bar) -> dict[str, Any]:
    """Returns a histogram's bar. Its height is its share of the rows, spread over the bins that it pools."""
    start, end = histogram.bins.extent(bar)
    share = float(f"{bar.tally.weight / histogram.total.weight:.4g}")
    height = share / (bar.last - bar.first + 1)
    return {"x": start, "to": end, "share": share, "height": height, "values": histogram.bins.in_words(bar)}


def _histogram_notes(run: StoredRun, histogram: Histogram, shares: list[dict[str, Any]]) -> list[str]:
    notes = [
        f"The bar for {bar['values']} is cut short: it has {percent(bar['share'])}."
        for bar in shares
        if bar["height"] > charts.max_bar_height(shares)
    ]
    missing = histogram.missing
    if missing.rows >= MIN_ROWS and not is_sparse(run):
        notes.append(f"No value in {percent(missing.weight / histogram.total.weight)} of the rows.")
    elif missing.rows and not is_sparse(run):
        notes.append(f"No value in fewer than {MIN_ROWS} rows.")
    return notes


def _threshold_label(w: float, terms: list[Item]) -> str:
    """Returns "w = 0.3", followed by its terms if some fuzzy term has another threshold."""
    names = [item.term for item in terms if item.definition.threshold == w]
    fuzzy_count = sum(not item.definition.is_crisp for item in terms)
    return f"w = {w:g}" if len(names) >= fuzzy_count else f"w = {w:g} ({', '.join(names)})"
