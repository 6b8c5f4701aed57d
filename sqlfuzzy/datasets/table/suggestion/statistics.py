"""What the database reports about one column."""

from typing import NamedTuple

from sqlfuzzy.engines.database import Row
from sqlfuzzy.model.terms import MAX_MAGNITUDE

GRID = 1000
MAX_CATEGORIES = 100_000


class Category(NamedTuple):
    """How common one value is."""

    total: float  # the sum of its rows' weights
    rows: int


class Categories:
    """A column's values, and how many rows have any."""

    def __init__(self, rows: list[Row]) -> None:
        finite = [row for row in rows if isinstance(row[0], str) or abs(row[0]) < MAX_MAGNITUDE]
        self.has_infinity = len(finite) < len(rows)
        self.by_value: dict[str | float, Category] = {value: Category(float(total), n) for value, total, n in finite}
        self.row_count = sum(count for *_, count in rows)


class Distribution:
    """A sketch of a number column: its two lowest and highest values, and those at each 1/GRID of its rows."""

    def __init__(self, rows: list[Row]) -> None:
        self.values = [float(row[0]) for row in rows]
        self.shares = [float(row[1]) for row in rows]  # of the rows at exactly this value
        self._up_to = [float(row[2]) for row in rows]
        self.distinct, self.row_count, fractions = map(int, rows[0][3:]) if rows else (0, 0, 0)
        self.whole = not fractions

    def quantile(self, share: float) -> float:
        """The least value that this share of the rows does not exceed."""
        pairs = zip(self.values, self._up_to, strict=True)
        return next((value for value, up_to in pairs if up_to >= share - 1e-9), self.values[-1])
