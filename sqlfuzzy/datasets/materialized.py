"""What the algorithm needs from fuzzified data, be it a table or baskets, and from a counting plan."""

from typing import Any, Protocol

from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.engines.render import Ident


class Data(Protocol):
    items_table: Ident  # <run>_items
    item_totals: Ident  # i1, o, total: the sum of each item's degrees
    row_count: int
    total: float  # what a sum is divided by: the rows, or their weights
    sample_size: float  # the rows that the evidence is worth
    default_min_support: float
    is_crisp: bool  # every degree is 0 or 1

    @property
    def degrees(self) -> Table | Holdings: ...

    def apart(self) -> Ident | None:
        """A table of the pairs (i1 < i2) that may not share an itemset, other than those of one column."""

    def held_out(self, frequent: set[int]) -> "Data | None":
        """The records that --holdout set aside, ready to count itemsets of these items."""

    def details(self) -> dict[str, Any]:
        """What the catalog should keep about the data."""
