"""A finished run in an open database: the names of its tables, and its items."""

from collections.abc import Iterable
from functools import cached_property

from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.catalog import Entry
from sqlfuzzy.store.items import read_item
from sqlfuzzy.store.measures import stored_measures


class StoredRun:
    def __init__(self, db: Database, entry: Entry) -> None:
        self.db, self.entry, self.manifest = db, entry, entry.manifest
        self.settings, self.longest, self.evidence = (
            self.manifest.settings,
            self.manifest.longest,
            self.manifest.evidence,
        )
        self.tnorm = TNorm.parse(self.settings.tnorm)
        # Format 1 took the connection's zone, and did not store it.
        db.use_timezone(self.settings.timezone if entry.format_version > 1 else None)
        self.keys, self.rule_keys = self.table("itemset_keys"), self.table("rule_keys")
        self._items: dict[int, Item] = {}

    def table(self, suffix: str) -> Ident:
        return self.db.ident(f"{self.entry.name}_{suffix}")

    @cached_property
    def measures(self) -> dict[str, Sql]:
        holdout = self.table("holdout") if self.settings.holdout else None
        return stored_measures(self.db.render, self.evidence, holdout)

    @cached_property
    def subsets(self) -> Sql:
        return self.db.render("store/subsets", keys=self.keys, longest=self.longest, items=None)

    @cached_property
    def all_items(self) -> list[Item]:
        return [read_item(*row) for row in self.db.query("store/items", items=self.table("items"), frequent=None)]

    @cached_property
    def frequent_item_rows(self) -> dict[int, Row]:
        return {
            row[0]: row for row in self.db.query("store/items", items=self.table("items"), frequent=self.table("f1"))
        }

    def itemset(self, numbers: Iterable[int]) -> tuple[Item, ...]:
        """The frequent items with these numbers. Zeros are padding."""
        return tuple([self._items.get(number) or self._read_item(number) for number in numbers if number])

    def _read_item(self, number: int) -> Item:
        item = self._items[number] = read_item(*self.frequent_item_rows[number])
        return item

    @property
    def of_baskets(self) -> bool:
        return self.manifest.kind == "baskets"

    @property
    def weighted(self) -> bool:
        return self.settings.weight is not None

    def matching(self, text: str) -> list[Item]:
        """The items that COL or COL=TERM names."""
        column, term = names.column_and_term(text, dict.fromkeys(item.column for item in self.all_items))
        items = {item.term: item for item in self.all_items if item.column == column}
        return list(items.values()) if term is None else [items[names.resolve("term", term, items, f"of {column}")]]
