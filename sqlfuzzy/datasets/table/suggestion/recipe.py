"""The recipe for automatic terms. docs/terms.md gives the reasons."""

import math
import re
from itertools import pairwise
from typing import NamedTuple

from sqlfuzzy.datasets.degrees import Rows
from sqlfuzzy.datasets.table.suggestion.statistics import MAX_CATEGORIES, Categories, Distribution
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import MAX_EXACT_INTEGER, Attribute, Term, category, category_order

FEW_INTEGERS = 10
FEW_NUMBERS = 3
MANY_CATEGORIES = 1000
SPIKE = 0.3  # the share of the rows at one value from which it gets a term of its own
WIDE_SPREAD = 1e9
ROWS_TO_A_VALUE = 10
# Fewer rows than this may all differ by chance.
ENOUGH_ROWS = 20
_NAMES = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium low", "medium high", "high"),
    5: ("very low", "low", "medium", "high", "very high"),
    6: ("very low", "low", "medium low", "medium high", "high", "very high"),
    7: ("very low", "low", "medium low", "medium", "medium high", "high", "very high"),
}
# Not from `calendar`, whose names follow the locale.
_PART_NAMES = {
    "month": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),  # noqa: SIM905
}
_ID = re.compile(r"(?i:(^|[\W_])(id|key|uuid))$|[a-z](Id|ID)$|^[A-Z]ID$")


class Choice(NamedTuple):
    """What a column gets: these terms, a term for each value, or a reason why it is skipped."""

    terms: tuple[Term, ...] = ()
    categories: bool = False
    skipped: str | None = None


def for_text(found: Categories, rows: Rows) -> Choice:
    """The terms of a column of text."""
    distinct = len(found.by_value)
    if distinct < 2:
        return _too_few(distinct)
    if distinct > MAX_CATEGORIES or (found.row_count >= ENOUGH_ROWS and distinct > 0.5 * found.row_count):
        return Choice(skipped="it looks like an identifier or free text")
    if distinct <= MANY_CATEGORIES:
        return Choice(categories=True)
    common = [value for value, each in found.by_value.items() if each.total >= rows.total / MANY_CATEGORIES]
    if not common:
        return Choice(skipped=f"none of its {distinct:,} values is common")
    return Choice(tuple(map(category, sorted(common, key=category_order))))


def are_long_codes(found: Distribution) -> bool:
    """Whether the values are integers too long for a double, and not so spread out that their last digits are noise."""
    if not found.values or max(-found.values[0], found.values[-1]) < MAX_EXACT_INTEGER:
        return False
    is_spread_out = found.values[-1] - found.values[0] > WIDE_SPREAD and found.distinct > found.row_count / 2
    return not is_spread_out


def for_numbers(attribute: Attribute, found: Distribution, rows: Rows, selection: Selection) -> Choice:
    """The terms of a column of numbers."""
    if found.distinct < 2:
        return _too_few(found.distinct)
    if attribute.part in _PART_NAMES:
        named = _PART_NAMES[attribute.part]
        return Choice(tuple(Term(named[int(value) - 1], "values", (int(value),)) for value in found.values))
    if found.distinct <= (FEW_INTEGERS if found.whole else FEW_NUMBERS):
        return Choice(categories=True)
    if _is_identifier(attribute, found) and not (rows.target and rows.target.column == attribute.name):
        # A shop's number is no quantity, but it is a category.
        repeats = found.distinct <= min(MANY_CATEGORIES, found.row_count / ROWS_TO_A_VALUE)
        return Choice(categories=True) if repeats else Choice(skipped="it looks like an identifier")
    return Choice(_fuzzy_terms(found, selection))


def _fuzzy_terms(found: Distribution, selection: Selection) -> tuple[Term, ...]:
    at_bottom, at_top = found.shares[0] >= SPIKE, found.shares[-1] >= SPIKE
    inner = found.values[at_bottom : len(found.values) - at_top]
    shares = percentiles(selection.terms)
    if at_bottom or at_top:
        below, above = found.shares[0] * at_bottom, found.shares[-1] * at_top
        shares = [below + (1 - below - above) * share for share in _spread(0.25, 0.75, max(2, selection.terms - 1))]
    points = sorted({min(max(found.quantile(share), inner[0]), inner[-1]) for share in shares})
    for end in (inner[-1], inner[0]):
        if len(points) < len(shares):  # one value fills several percentiles
            points = sorted({*points, end})
    labels = _NAMES[len(points)]
    if selection.terms == 3 and not (at_bottom or at_top) and (tail := _heavy_tail(found)) > points[-1]:
        points, labels = [*points, tail], (*labels, "very high")
    points = _rounded(points, inner[0], inner[-1])

    # The outer terms end where a spike begins, so that the terms still sum to 1.
    low = (found.values[0], inner[0]) if at_bottom else None
    high = (inner[-1], found.values[-1]) if at_top else None
    terms = (
        _intervals(labels, points, low, high, found.whole) if selection.crisp else _curves(labels, points, low, high)
    )
    bottom, top = (category(_plain(found.values[end])) for end in (0, -1))
    return (*([bottom] if at_bottom else []), *terms, *([top] if at_top else []))


def _heavy_tail(found: Distribution) -> float:
    """The 99th percentile if it lies far out. Under 100 rows it is just the largest value."""
    q50, q90, q99 = map(found.quantile, (0.5, 0.9, 0.99))
    return q99 if found.row_count >= 100 and q99 - q90 > 1.5 * (q90 - q50) else -math.inf


def percentiles(count: int) -> list[float]:
    """The shares of the rows at which this many terms have their break points."""
    return _spread(0.1, 0.9, count)


def terms_at(points: list[float], *, crisp: bool, whole: bool) -> tuple[Term, ...]:
    """Terms that sum to 1, one at each of these rising points."""
    labels = _NAMES[len(points)]
    return tuple(_intervals(labels, points, None, None, whole) if crisp else _curves(labels, points, None, None))


def _too_few(distinct: int) -> Choice:
    return Choice(skipped="it is constant" if distinct else "it is empty")


def _is_identifier(attribute: Attribute, found: Distribution) -> bool:
    if not found.whole or attribute.part or found.row_count < ENOUGH_ROWS:
        return False
    counts_up = found.distinct == found.row_count and found.values[-1] - found.values[0] < 1.2 * found.row_count
    return counts_up or bool(_ID.search(attribute.source))


def _spread(first: float, last: float, count: int) -> list[float]:
    return [first + (last - first) * n / (count - 1) for n in range(count)]


def _rounded(points: list[float], low: float, high: float) -> list[float]:
    """Each point as the roundest number in the data's range and within 5% of the way to its nearest neighbour."""
    gaps = [right - left for left, right in pairwise(points)]
    rounded = []
    for n, point in enumerate(points):
        slack = 0.05 * min(gaps[max(0, n - 1) : n + 1])
        coarsest = -math.floor(math.log10(max(abs(point), slack))) - 1
        near = (round(point, digits) for digits in range(coarsest, coarsest + 18))
        rounded.append(next((value for value in near if abs(value - point) <= slack and low <= value <= high), point))
    return rounded


def _plain(value: float) -> float:
    return int(value) if abs(value) < 1e15 and value == int(value) else value


Edge = tuple[float, float] | None


def _curves(labels: tuple[str, ...], points: list[float], low: Edge, high: Edge) -> list[Term]:
    shapes = [
        ("trapezoid", [*low, *points[:2]]) if low else ("falling", points[:2]),
        *(("triangle", points[n - 1 : n + 2]) for n in range(1, len(points) - 1)),
        ("trapezoid", [*points[-2:], *high]) if high else ("rising", points[-2:]),
    ]
    return [Term(label, shape, tuple(map(_plain, at))) for label, (shape, at) in zip(labels, shapes, strict=True)]


def _intervals(labels: tuple[str, ...], points: list[float], low: Edge, high: Edge, whole: bool) -> list[Term]:
    """Cuts where the fuzzy terms would cross."""
    middles = [float(f"{(left + right) / 2:.15g}") for left, right in pairwise(points)]
    cuts = [math.floor(middle) if whole else middle for middle in middles]
    starts = [low[1] if low else -math.inf, *(cut + 1 if whole else math.nextafter(cut, math.inf) for cut in cuts)]
    ends = [*cuts, high[0] if high else math.inf]
    return [Term(label, "between", (_plain(a), _plain(b))) for label, a, b in zip(labels, starts, ends, strict=True)]
