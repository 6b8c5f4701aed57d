"""Records, be they rows or baskets, over which the database sums expressions of the items' degrees."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item

PRODUCT = TNorm("product")
Itemset = Sequence[Item]


class Size(NamedTuple):
    """How many records there are, and what they weigh."""

    rows: int
    total: float  # the sum of the weights
    squares: float  # the sum of their squares

    @property
    def sample_size(self) -> float:
        """Kish's effective sample size: how many records of equal weight these are worth as evidence."""
        return self.total**2 / self.squares

    @classmethod
    def unweighted(cls, rows: int) -> "Size":
        return cls(rows, float(rows), float(rows))


class Records(ABC):
    """Sums over records. An expression names an item's degree as d<item>."""

    def __init__(self, db: Database, weighted: bool, size: Size) -> None:
        self.db = db
        self.weighted = weighted
        self.size = size

    @abstractmethod
    def degrees(self, items: Sequence[Item]) -> Sql:
        """A SELECT of each d<item>, and `weight` if there is one. It may lack records whose degrees are all 0."""

    def degree(self, itemset: Iterable[Item], tnorm: TNorm = PRODUCT) -> Sql:
        """The expression for a record's degree in an itemset."""
        return self.db.render.tnorm(tnorm, [Sql(f"d{item.item:d}") for item in itemset])

    def sums(self, items: Iterable[Item], expressions: Sequence[Sql]) -> list[float]:
        """The weighted sum of each expression over these items' degrees. One scan serves many expressions."""
        degrees = self.degrees(list(dict.fromkeys(items))) if expressions else None
        statements = [
            self.db.render("datasets/sums", degrees=degrees, weighted=self.weighted, expressions=batch)
            for batch in chunks(expressions, self.db.dialect.max_aggregates)
        ]
        return [float(total or 0) for [row] in self.db.fetch_all(statements) for total in row]

    def means(self, items: Iterable[Item], expressions: Sequence[Sql]) -> list[float]:
        return [total / self.size.total for total in self.sums(items, expressions)]

    def supports(self, itemsets: Sequence[Itemset], tnorm: TNorm = PRODUCT) -> list[float]:
        items = (item for itemset in itemsets for item in itemset)
        return self.means(items, [self.degree(itemset, tnorm) for itemset in itemsets])

    def sample_sizes(self, itemsets: Sequence[Itemset]) -> list[float]:
        """The effective sample size of each itemset, by the weights of its own records."""
        if not self.weighted:
            return [self.size.sample_size] * len(itemsets)
        macros = self.db.render.macros("store/sample_size")
        items = [item for itemset in itemsets for item in itemset]
        sizes = []
        for batch in chunks(itemsets, self.db.dialect.max_aggregates // 6):
            select = macros.of_degrees(self.degrees(list(dict.fromkeys(items))), map(self.degree, batch), self.size)
            sizes += [float(size) for size in self.db.fetch(select)[0]]
        return sizes


class ValueRecords(Records):
    """Records given as a relation that has the values x<o> of the items' columns."""

    def __init__(self, db: Database, values: Ident | Sql, weighted: bool, size: Size | None = None) -> None:
        if size is None:
            [(rows, total, squares)] = db.query("datasets/size", values=values, weighted=weighted)
            size = Size(int(rows), float(total or 0), float(squares or 0))
        super().__init__(db, weighted, size)
        self.values = values

    def degrees(self, items: Sequence[Item]) -> Sql:
        return self.db.render("datasets/degrees", rows={"sql": self.values, "weighted": self.weighted}, items=items)
