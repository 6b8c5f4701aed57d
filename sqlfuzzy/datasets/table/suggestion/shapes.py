"""Builds terms from break points."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sqlfuzzy.model.terms import Term

LABELS = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("low", "medium low", "medium high", "high"),
    5: ("very low", "low", "medium", "high", "very high"),
    6: ("very low", "low", "medium low", "medium high", "high", "very high"),
    7: ("very low", "low", "medium low", "medium", "medium high", "high", "very high"),
}


class Edges(NamedTuple):
    """Where the outer terms end, if values beyond have terms of their own. Each is two neighbouring values."""

    low: tuple[float, float] | None = None
    high: tuple[float, float] | None = None


def percentiles(count: int, first: float = 0.1, last: float = 0.9) -> list[float]:
    """The shares of the rows at which this many terms have their break points."""
    return [first + (last - first) * n / (count - 1) for n in range(count)]


def terms_at(points: Sequence[float], edges: Edges, *, crisp: bool, whole: bool) -> list[Term]:
    """Terms from low to high that sum to 1, one at each of these rising points."""
    labels = LABELS[len(points)]
    if not crisp:
        return curves(labels, points, edges)
    # Intervals are cut where the curves would cross.
    middles = [float(f"{(left + right) / 2:.15g}") for left, right in pairwise(points)]
    cuts = [math.floor(middle) if whole else middle for middle in middles]
    starts = [-math.inf, *(cut + 1 if whole else math.nextafter(cut, math.inf) for cut in cuts)]
    return [interval(*each, edges) for each in zip(labels, starts, [*cuts, math.inf], strict=True)]


def curves(labels: Sequence[str], points: Sequence[float], edges: Edges) -> list[Term]:
    shapes = [
        ("trapezoid", [*edges.low, *points[:2]]) if edges.low else ("falling", points[:2]),
        *(("triangle", points[n - 1 : n + 2]) for n in range(1, len(points) - 1)),
        ("trapezoid", [*points[-2:], *edges.high]) if edges.high else ("rising", points[-2:]),
    ]
    return [Term(label, shape, tuple(map(plain, at))) for label, (shape, at) in zip(labels, shapes, strict=True)]


def interval(name: str, low: float, high: float, edges: Edges) -> Term:
    low = max(low, edges.low[1]) if edges.low else low
    high = min(high, edges.high[0]) if edges.high else high
    return Term(name, "between", (plain(low), plain(high)))


def roundest(point: float, slack: float, low: float = -math.inf, high: float = math.inf) -> float:
    """The number with the fewest digits that is within `slack` of the point, and from `low` to `high`."""
    if slack <= 0:
        return point
    coarsest = -math.floor(math.log10(max(abs(point), slack))) - 1
    near = (round(point, digits) for digits in range(coarsest, coarsest + 18))
    return next((value for value in near if abs(value - point) <= slack and low <= value <= high), point)


def plain(value: float) -> float:
    """The number as a spec should spell it: a whole one with no fraction."""
    return int(value) if abs(value) < 1e15 and value == int(value) else value
