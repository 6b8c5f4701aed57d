"""The recipe for automatic terms. docs/terms.md gives the reasons."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sqlfuzzy.datasets.degrees import Rows
from sqlfuzzy.datasets.table.suggestion.codes import ENOUGH_ROWS, ROWS_TO_A_VALUE, are_codes, without_codes, words_of
from sqlfuzzy.datasets.table.suggestion.cuts import Style, fitted_terms
from sqlfuzzy.datasets.table.suggestion.shapes import Edges, percentiles, plain, roundest, terms_at
from sqlfuzzy.datasets.table.suggestion.statistics import (
    FEW_INTEGERS,
    MAX_CATEGORIES,
    SPIKE,
    Categories,
    Distribution,
    Outcomes,
)
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute, Term, category, category_order

FEW_NUMBERS = 3
MANY_CATEGORIES = 1000
MAX_COUNTED = 30  # with no more whole numbers than this, a cut between two of them is sharp
# Not from `calendar`, whose names follow the locale.
_PART_NAMES = {
    "month": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),  # noqa: SIM905
}
_TIMES_OF_DAY = (
    Term("night", "points", ((4, 1), (6, 0), (21, 0), (23, 1))),
    Term("morning", "trapezoid", (4, 6, 11, 13)),
    Term("afternoon", "trapezoid", (11, 13, 16, 18)),
    Term("evening", "trapezoid", (16, 18, 21, 23)),
)
_HOUR = re.compile(r"(^|_)(hour|hr)(_of_(the_)?day)?$")
_YEAR = re.compile(r"(^|_)(year|yr)(_|$)")


class Choice(NamedTuple):
    """What a column gets: these terms, perhaps a term for each value too, or else a reason why it has none."""

    terms: tuple[Term, ...] = ()
    categories: bool = False
    skipped: str | None = None
    are_codes: bool = False  # it holds numbers, to be treated as text is


def for_text(found: Categories, rows: Rows) -> Choice:
    """The terms of a column of text, or of codes."""
    distinct = len(found.by_value)
    if distinct < 2:
        return _too_few(distinct, found.row_count, rows)
    if distinct > MAX_CATEGORIES or (found.row_count >= ENOUGH_ROWS and distinct > 0.5 * found.row_count):
        return Choice(skipped="it looks like an identifier or free text")
    if distinct <= MANY_CATEGORIES:
        return Choice(categories=True)
    common = [value for value, each in found.by_value.items() if each.total >= rows.total / MANY_CATEGORIES]
    if not common:
        return Choice(skipped=f"none of its {distinct:,} values is common")
    return Choice(tuple(map(category, sorted(common, key=category_order))))


def for_numbers(
    attribute: Attribute, found: Distribution, rows: Rows, selection: Selection, outcomes: Outcomes
) -> Choice:
    """The terms of a column of numbers."""
    if found.distinct == 1 and attribute.part:  # such as the hour of dates at midnight
        return Choice(skipped="it is constant")
    if found.distinct < 2:
        return _too_few(found.distinct, found.row_count, rows)
    if attribute.part in _PART_NAMES:
        # All of them, so that a spec from six months has a term for the seventh.
        return Choice(tuple(Term(name, "values", (n,)) for n, name in enumerate(_PART_NAMES[attribute.part], 1)))
    if attribute.part == "date":
        periods = fitted_terms(found, outcomes, "date", [], Edges())
        return Choice(tuple(periods), skipped=None if periods else "the outcome does not change with it")

    amounts, edges = without_codes(found)
    name = attribute.part or words_of(attribute.source)
    style = _style(name, amounts, selection)
    if found.distinct <= (FEW_INTEGERS if found.whole else FEW_NUMBERS):
        is_ordered = found.whole and not are_codes(attribute.source, found, Outcomes())
        return Choice(tuple(fitted_terms(amounts, outcomes, style, [], edges) if is_ordered else ()), categories=True)
    if (
        _HOUR.search(name)
        and found.values[0] >= 0
        and found.values[-1] <= 24
        and selection.terms == 3
        and not selection.crisp
    ):
        return Choice(_TIMES_OF_DAY)
    is_target = rows.target and rows.target.column == attribute.name
    if not attribute.part and not is_target and style != "year" and are_codes(attribute.source, found, outcomes):
        repeats = found.distinct <= found.row_count / ROWS_TO_A_VALUE
        return Choice(are_codes=True) if repeats else Choice(skipped="it looks like an identifier")

    terms, points = _usual_terms(amounts, edges, selection)
    terms += fitted_terms(amounts, outcomes, style, points, edges)
    below = [value for value in found.values if value < amounts.values[0]]
    above = [value for value in found.values if value > amounts.values[-1]]
    return Choice((*(category(plain(code)) for code in below), *terms, *(category(plain(code)) for code in above)))


def _style(name: str, found: Distribution, selection: Selection) -> Style:
    if found.whole and _YEAR.search(name) and found.values[0] >= 1000 and found.values[-1] < 3000:
        return "year"
    return "count" if selection.crisp or (found.whole and found.distinct <= MAX_COUNTED) else "about"


def _too_few(distinct: int, row_count: int, rows: Rows) -> Choice:
    if distinct and row_count < rows.count:  # its one value says something, against the rows that have none
        return Choice(categories=True)
    return Choice(skipped="it is constant" if distinct else "it is empty")


def _usual_terms(found: Distribution, edges: Edges, selection: Selection) -> tuple[list[Term], list[float]]:
    """Terms from low to high, which do not depend on the outcome, and their break points."""
    at_bottom, at_top = found.shares[0] >= SPIKE, found.shares[-1] >= SPIKE
    inner = found.values[at_bottom : len(found.values) - at_top]
    shares = percentiles(selection.terms)
    if at_bottom or at_top:
        below, above = found.shares[0] * at_bottom, found.shares[-1] * at_top
        shares = [below + (1 - below - above) * each for each in percentiles(max(2, selection.terms - 1), 0.25, 0.75)]
    points = sorted({min(max(found.quantile(share), inner[0]), inner[-1]) for share in shares})
    for end in (inner[-1], inner[0]):
        if len(points) < len(shares):  # one value fills several percentiles
            points = sorted({*points, end})
    has_tail = selection.terms == 3 and not (at_bottom or at_top) and _has_heavy_tail(found, points[-1])
    points = _rounded([*points, found.quantile(0.99)] if has_tail else points, inner[0], inner[-1])

    # The outer terms end where a spike begins, so that the terms still sum to 1.
    low = (found.values[0], inner[0]) if at_bottom else edges.low
    high = (inner[-1], found.values[-1]) if at_top else edges.high
    edges = Edges(low, high)
    terms = terms_at(points[:-1] if has_tail else points, edges, crisp=selection.crisp, whole=found.whole)
    if has_tail:  # it lies within `high`, which so keeps the highest values
        terms.append(
            replace(terms_at(points[-2:], edges, crisp=selection.crisp, whole=found.whole)[1], name="very high")
        )
    if at_bottom:
        spike = category(plain(found.values[0]))
        terms = [spike, replace(terms[0], name=f"{terms[0].name} but above {spike.name}"), *terms[1:]]
    if at_top:
        spike = category(plain(found.values[-1]))
        terms = [*terms[:-1], replace(terms[-1], name=f"{terms[-1].name} but below {spike.name}"), spike]
    return terms, points


def _has_heavy_tail(found: Distribution, last_point: float) -> bool:
    """Whether the 99th percentile lies far out. Under 100 rows it is just the largest value."""
    q50, q90, q99 = map(found.quantile, (0.5, 0.9, 0.99))
    return found.row_count >= 100 and q99 - q90 > 1.5 * (q90 - q50) and q99 > last_point


def _rounded(points: list[float], low: float, high: float) -> list[float]:
    """Each point as the roundest number in the data's range and within 5% of the way to its nearest neighbour."""
    gaps = [right - left for left, right in pairwise(points)]
    return [roundest(point, 0.05 * min(gaps[max(0, n - 1) : n + 1]), low, high) for n, point in enumerate(points)]
