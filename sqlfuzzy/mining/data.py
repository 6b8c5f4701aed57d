"""What the algorithm needs from fuzzified data, be it a table or baskets, and from a counting plan."""

from dataclasses import dataclass
from typing import Any, Protocol

from sqlfuzzy.render import Ident, Sql

ITEMS_LAYOUT = {
    "item": "integer",
    "o": "integer",
    "column_name": "text",
    "term": "text",
    "definition": "document",
    "degree_column": "text",
    "side": "text",
}


@dataclass
class Level:
    """Ck, and Fk once checking has filled it."""

    k: int
    candidates: Ident
    candidate_count: int
    frequent: Ident
    frequent_count: int = 0
    plan: str = "direct"
    seconds: float = 0.0

    def summary(self) -> dict[str, Any]:
        counts = {"candidates": self.candidate_count, "frequent": self.frequent_count}
        return {"k": self.k, **counts, "plan": self.plan, "seconds": self.seconds}


class CountingPlan(Protocol):
    """Every plan gives the sums of the direct plan."""

    @property
    def name(self) -> str:
        """The plan that counted the latest level."""

    def totals(self, level: Level) -> Sql:
        """A SELECT of i1 … ik, o and `total`, the sum of the t-norm over the rows, for the level's candidates.

        It may leave out candidates that are not frequent. Levels come in order, from 2 up.
        """


class Data(Protocol):
    items_table: Ident  # <run>_items
    item_totals: Ident  # i1, o, total: the sum of each item's degrees
    row_count: int
    total: float  # what a sum is divided by: the rows, or their weights
    sample_size: float  # the rows that the evidence is worth
    default_min_support: float
    is_crisp: bool  # every degree is 0 or 1

    def plan(self, min_support: float, first: Level) -> CountingPlan: ...

    def apart(self) -> Ident | None:
        """A table of the pairs (i1 < i2) that may not share an itemset, other than those of one column."""

    def held_out(self, frequent: set[int]) -> "Data | None":
        """The records that --holdout set aside, ready to count itemsets of these items."""

    def details(self) -> dict[str, Any]:
        """What the catalog should keep about the data."""
