"""What the database reports about one column."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from sqlfuzzy.datasets.records import Spread
from sqlfuzzy.engines.database import Row
from sqlfuzzy.model.terms import MAX_MAGNITUDE, Item

MAX_CATEGORIES = 100_000
FEW_INTEGERS = 10  # so few values are categories
EXACT_ENDS = 5  # the values at each end of a sketch among which none is skipped
SPIKE = 0.3  # the share of the rows at the lowest or highest value from which it gets a term of its own


class Category(NamedTuple):
    """How common one value is."""

    total: float  # the sum of its rows' weights
    rows: int


class Categories:
    """A column's values, and how many rows have any."""

    def __init__(self, rows: list[Row]) -> None:
        finite = [row for row in rows if isinstance(row[0], str) or abs(row[0]) < MAX_MAGNITUDE]
        self.has_infinity = len(finite) < len(rows)
        self.by_value: dict[str | float, Category] = {value: Category(float(total), n) for value, total, n, _ in finite}
        self.row_count = int(rows[0][3]) if rows else 0


@dataclass(frozen=True)
class Distribution:
    """A sketch of a number column: its lowest and highest few values, and those at even steps through its rows."""

    values: list[float]
    shares: list[float]  # of the rows at exactly each value
    up_to: list[float]  # the share of the rows up to each value, with it
    outcomes: list[list[float]]  # for each outcome, its sum up to each value, over the number of rows
    distinct: int
    row_count: int
    whole: bool  # no value has a fraction

    @classmethod
    def of(cls, rows: list[Row]) -> Self:
        if not rows:
            return cls([], [], [], [], 0, 0, whole=True)
        values, shares, up_to, distinct, row_count, fractions, *sums = (
            list(map(float, column)) for column in zip(*rows, strict=True)
        )
        return cls(values, shares, up_to, sums, int(distinct[0]), int(row_count[0]), whole=not fractions[0])

    def quantile(self, share: float) -> float:
        """The least value that this share of the rows does not exceed."""
        return self.values[min(bisect_left(self.up_to, share - 1e-9), len(self.values) - 1)]

    def without_ends(self, lowest: int, highest: int) -> Self:
        """The sketch of the rows that remain without so many of the lowest and the highest values."""
        if not lowest and not highest:
            return self
        kept = slice(lowest, len(self.values) - highest)
        mass = 1 - sum(self.shares[:lowest]) - sum(self.shares[kept.stop :])

        def rebased(sums: list[float]) -> list[float]:
            start = sums[lowest - 1] if lowest else 0.0
            return [(each - start) / mass for each in sums[kept]]

        return replace(
            self,
            values=self.values[kept],
            shares=[share / mass for share in self.shares[kept]],
            up_to=rebased(self.up_to),
            outcomes=list(map(rebased, self.outcomes)),
            distinct=self.distinct - lowest - highest,
            row_count=round(self.row_count * mass),
        )


class Outcomes(NamedTuple):
    """What break points are fitted to."""

    items: Sequence[Item] = ()
    spreads: Sequence[Spread] = ()
    rows_per_row: float = 1.0  # the effective sample size, over the number of rows
