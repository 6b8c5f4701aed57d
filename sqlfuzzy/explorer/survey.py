"""What the page says about the items: which may be named, their supports, plain ranges and histograms."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from math import isfinite

from sqlfuzzy.explain.ranges import Plain, ranges_in
from sqlfuzzy.explain.values import SourceGoneError, reread
from sqlfuzzy.explorer.histograms import Histogram, Span, batches, histograms
from sqlfuzzy.render import Ident, Sql
from sqlfuzzy.run.stored import Stored
from sqlfuzzy.terms import Item

# A rarer category could single out a row, so it is not named unless the run found it frequent.
FEWEST_ROWS = 5
MOST_BARS = 40
MOST_BASKET_CURVES = 24


@dataclass
class Survey:
    supports: dict[int, float]  # by item, of those that may be named
    columns: list[list[Item]]  # the terms of each column that gets a chart
    plain: dict[Item, Plain] = field(default_factory=dict)
    histograms: dict[int, Histogram] = field(default_factory=dict)  # by o
    source_gone: bool = False


def is_baskets(run: Stored) -> bool:
    return bool(run.details["kind"] == "baskets")


def has_curves(terms: Iterable[Item]) -> bool:
    return any(item.definition.points for item in terms)


def break_points(terms: Iterable[Item]) -> list[float]:
    each = ([x for x, _ in item.definition.points] or item.definition.arguments for item in terms)
    return sorted({float(x) for xs in each for x in xs if isfinite(x)}) or [0.0]


def survey(run: Stored, in_rules: Iterable[Item] = (), only: Iterable[Item] = ()) -> Survey:
    """Reads the source once, if it is still there. `in_rules` get plain ranges; `only` chooses the columns."""
    supports = {item: support for item, _, support in run.db.query("run/level", table=run.table("f1"), k=1)}
    found = Survey(supports, _columns(run, supports, {item.o for item in only}))
    curves = {terms[0].o: terms for terms in found.columns if has_curves(terms)}
    categories = [terms for terms in found.columns if len(terms) <= MOST_BARS and not has_curves(terms)]
    rare = [item for terms in categories for item in terms if item.item not in supports]
    fuzzy = [item for item in in_rules if item.definition.points]
    if wanted := [*(terms[0] for terms in curves.values()), *rare, *fuzzy]:
        found.source_gone = True
        with suppress(SourceGoneError), reread(run, wanted) as values:
            spans = {o: _span(break_points(terms)) for o, terms in curves.items()}
            found.histograms = histograms(run.db, values, run.weighted, spans)
            found.plain = ranges_in(run, values, fuzzy)
            supports.update(_common_enough(run, values, rare))
            found.source_gone = False
    return found


def _span(xs: list[float]) -> Span:
    return xs[0], xs[-1]


def _columns(run: Stored, supports: dict[int, float], only: set[int]) -> list[list[Item]]:
    columns: dict[int, list[Item]] = {}
    for item in run.all_items:
        columns.setdefault(item.o, []).append(item)
    if only or not is_baskets(run):
        return [terms for o, terms in columns.items() if o in only or not only]
    commonest = dict.fromkeys(item.o for item in run.itemset(sorted(supports, key=lambda item: -supports[item])))
    return [columns[o] for o in commonest if has_curves(columns[o])][:MOST_BASKET_CURVES]


def _common_enough(run: Stored, values: Ident | Sql, items: list[Item]) -> dict[int, float]:
    found = {}
    for batch in batches(items, run.db.dialect.most_aggregates // 3):
        [row] = run.db.query("explorer/item_rows", rows={"sql": values, "weighted": run.weighted}, items=batch)
        for item, (support, count) in zip(batch, batches(row, 2), strict=True):
            if support and count >= FEWEST_ROWS:
                found[item.item] = float(support)
    return found
