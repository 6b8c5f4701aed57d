"""A finished run in an open database: the names of its tables, and its items."""

from collections.abc import Iterable
from functools import cached_property

from sqlfuzzy import names
from sqlfuzzy.catalog import Entry
from sqlfuzzy.database import Database, Row
from sqlfuzzy.fuzzify.items import read_item
from sqlfuzzy.measures import Evidence, stored_measures
from sqlfuzzy.render import Ident, Sql
from sqlfuzzy.settings import TNorm
from sqlfuzzy.terms import Item


class Stored:
    def __init__(self, db: Database, entry: Entry) -> None:
        self.db, self.entry, self.details = db, entry, entry.details
        self.longest: int = self.details["longest"]
        self.evidence = Evidence(**self.details["evidence"])
        self.tnorm = TNorm.parse(self.details["settings"]["tnorm"])
        self.keys, self.rule_keys = self.table("itemset_keys"), self.table("rule_keys")
        self._items: dict[int, Item] = {}

    def table(self, suffix: str) -> Ident:
        return self.db.ident(f"{self.entry.name}_{suffix}")

    @cached_property
    def measures(self) -> dict[str, Sql]:
        holdout = self.table("holdout") if self.details["settings"]["holdout"] else None
        return stored_measures(self.db.render, self.evidence, holdout)

    @cached_property
    def subsets(self) -> Sql:
        return self.db.render("rules/subsets", keys=self.keys, longest=self.longest, items=None)

    @cached_property
    def all_items(self) -> list[Item]:
        return [read_item(*row) for row in self.db.query("run/items", items=self.table("items"), frequent=None)]

    @cached_property
    def frequent_item_rows(self) -> dict[int, Row]:
        return {row[0]: row for row in self.db.query("run/items", items=self.table("items"), frequent=self.table("f1"))}

    def itemset(self, numbers: Iterable[int]) -> tuple[Item, ...]:
        """The frequent items with these numbers. Zeros are padding."""
        return tuple([self._items.get(number) or self._read_item(number) for number in numbers if number])

    def _read_item(self, number: int) -> Item:
        item = self._items[number] = read_item(*self.frequent_item_rows[number])
        return item

    @property
    def of_baskets(self) -> bool:
        return bool(self.details["kind"] == "baskets")

    @property
    def weighted(self) -> bool:
        return self.details["settings"]["weight"] is not None

    def matching(self, text: str) -> list[Item]:
        """The items that COL or COL=TERM names."""
        column, term = names.column_and_term(text, dict.fromkeys(item.column for item in self.all_items))
        items = {item.term: item for item in self.all_items if item.column == column}
        return list(items.values()) if term is None else [items[names.resolve("term", term, items, f"of {column}")]]
