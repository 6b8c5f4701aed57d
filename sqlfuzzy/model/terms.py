"""Terms: named membership functions, and the columns and items that they make."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

# The minimums and w forgive this much rounding, as a share of their own size.
TOLERANCE = 1e-9
# Every number in a term is smaller than this, which keeps the distance between two break points finite.
MAX_MAGNITUDE = 1e300
# From here on, a double cannot tell neighbouring integers apart.
MAX_EXACT_INTEGER = 2**53
HEDGES = ("very", "somewhat", "not")
DATE_PARTS = ("year", "quarter", "month", "day", "weekday", "hour", "minute")
# The degree at each break point. A curve is linear between its break points and level beyond its ends.
CURVES = {"falling": (1, 0), "rising": (0, 1), "triangle": (0, 1, 0), "trapezoid": (0, 1, 1, 0)}
SHAPES = (*CURVES, "points", "between", "values", "degree")

Point = tuple[float, float]


def with_tolerance(minimum: float) -> float:
    """A minimum, lowered by the rounding that it forgives."""
    return minimum * (1 - TOLERANCE)


def as_text(value: object) -> str:
    """A value as a category's name: true or false, a number with no trailing zeros, or the text itself."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_EXACT_INTEGER:
        return str(int(value))
    return str(value)


class Segment(NamedTuple):
    """A straight stretch of a curve. Where x0 == x1 it is an upright edge, whose top belongs to the term."""

    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(frozen=True)
class Term:
    """A named membership function."""

    name: str
    shape: str
    arguments: tuple[Any, ...] = ()
    threshold: float | None = None
    hedges: tuple[str, ...] = ()  # as spoken, so the last applies first

    @property
    def points(self) -> tuple[Point, ...]:
        """The curve before hedges and threshold. Empty for `values`."""
        if self.shape in CURVES:
            return tuple((float(x), float(y)) for x, y in zip(self.arguments, CURVES[self.shape], strict=True))
        if self.shape == "between":
            low, high = map(float, self.arguments)
            return ((low, 0.0), (low, 1.0), (high, 1.0), (high, 0.0))
        if self.shape == "degree":
            return ((0.0, 0.0), (1.0, 1.0))
        return tuple((float(x), float(y)) for x, y in self.arguments) if self.shape == "points" else ()

    @property
    def segments(self) -> list[Segment]:
        return [Segment(*left, *right) for left, right in pairwise(self.points)]

    @property
    def is_crisp(self) -> bool:
        return self.shape in ("values", "between")

    @property
    def floor(self) -> float:
        """Degrees below this count as 0."""
        return with_tolerance(self.threshold or 0.0)

    def definition(self) -> dict[str, Any]:
        """The term as a spec writes it."""
        arguments = [list(each) if self.shape == "points" else each for each in self.arguments]
        written: dict[str, Any] = {self.shape: True if self.shape == "degree" else arguments}
        if self.hedges:
            written["hedge"] = " ".join(self.hedges)
        if self.threshold is not None:
            written["threshold"] = self.threshold
        return written


def category(value: str | float) -> Term:
    """The term that is 1 at this value alone."""
    return Term(as_text(value), "values", (value,))


def category_order(value: str | float) -> tuple[float, str]:
    """Numbers by size, then text by code point: the same on every engine, whatever its collation."""
    try:
        number = float(value)
    except ValueError:
        number = math.inf
    return (math.inf if math.isnan(number) else number, str(value))


@dataclass(frozen=True)
class Attribute:
    """A mined column: where its values come from, and its terms."""

    name: str
    source: str
    part: str | None = None
    terms: tuple[Term, ...] = ()
    mode: Literal["terms", "categories", "auto"] = "terms"
    reads: Literal["number", "text"] = "number"

    @property
    def has_degrees(self) -> bool:
        """Whether a term takes the column's own values as its degrees."""
        return any(term.shape == "degree" for term in self.terms)


@dataclass(frozen=True)
class Item:
    """A (column, term) pair. `o` numbers its original column."""

    item: int
    o: int
    column: str
    definition: Term
    side: str = "any"  # where it may stand in a rule: any, antecedent, consequent or none

    @property
    def term(self) -> str:
        return self.definition.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Item) and (self.item, self.column, self.term) == (other.item, other.column, other.term)

    def __hash__(self) -> int:
        return self.item

    def __str__(self) -> str:
        return f"{self.column} is {self.term}"

    def __repr__(self) -> str:
        return f"<Item {self.item}: {self}>"


class Target(NamedTuple):
    """What --target names: a column, and perhaps one of its terms."""

    column: str
    term: str | None
