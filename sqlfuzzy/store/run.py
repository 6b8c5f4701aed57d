"""A finished run in an open database: the names of its tables, and its items."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Self

from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.manifest import Manifest, Model
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.catalog import Entry
from sqlfuzzy.store.items import read_item
from sqlfuzzy.store.measures import stored_measures
from sqlfuzzy.store.writer import RunWriter


def _parse_item(row: Row) -> Item:
    *stored, is_group = row
    item = read_item(*stored)
    return replace(item, is_group=True) if is_group else item


class StoredRun:
    """A run's manifest, and what to read its tables by."""

    def __init__(self, db: Database, entry: Entry, table: Callable[[str], Ident] | None = None) -> None:
        self.db = db
        self.entry = entry
        self.table = table or (lambda suffix: db.ident(f"{entry.name}_{suffix}"))
        self.manifest = entry.manifest
        self.settings = self.manifest.settings
        self.longest = self.manifest.longest
        self.evidence = self.manifest.evidence
        self.tnorm = TNorm.parse(self.settings.tnorm)
        self.keys = self.table("itemset_keys")
        self.rule_keys = self.table("rule_keys")
        self._items: dict[int, Item] = {}
        # Format 1 took the connection's zone, and did not store it.
        db.use_timezone(self.settings.timezone if entry.format_version > 1 else None)

    @classmethod
    def unfinished(cls, writer: RunWriter, manifest: Manifest) -> Self:
        """A run whose tables are filled, but do not have their real names yet."""
        return cls(writer.db, replace(writer.entry, details=manifest.to_json()), writer.ident)

    @cached_property
    def measures(self) -> dict[str, Sql]:
        holdout = self.table("holdout") if self.settings.holdout else None
        measures = stored_measures(self.db.render, self.evidence, holdout)
        if model := self.manifest.model:
            measures["weight"] = self.db.render("scoring/rule_weight", weights=self._weights_for_consequents(model))
        return measures

    def _weights_for_consequents(self, model: Model) -> list[float]:
        """What each rule of a model adds to the score of the term that it concludes, or to the number."""
        if len(model.intercepts) > 1:
            own_scores = sum(each.item is not None for each in model.classes)
            return [max(weights[:own_scores]) for weights in model.weights]
        concludes_either = bool(model.classes) and model.classes[1].item is not None
        return [abs(weight) if concludes_either else weight for (weight,) in model.weights]

    @cached_property
    def subsets(self) -> Sql:
        """A SELECT of each itemset, one of its items, and the itemset of the rest."""
        return self.db.render("store/subsets", keys=self.keys, longest=self.longest, items=None)

    @cached_property
    def all_items(self) -> list[Item]:
        return [_parse_item(row) for row in self._item_rows(None)]

    @cached_property
    def frequent_item_rows(self) -> dict[int, Row]:
        """The frequent items' rows of <run>_items, by number. They are parsed only when used."""
        return {row[0]: row for row in self._item_rows(self.table("f1"))}

    def itemset(self, numbers: Iterable[int]) -> tuple[Item, ...]:
        """The frequent items with these numbers. Zeros are padding."""
        return tuple([self._items.get(number) or self._read_item(number) for number in numbers if number])

    def item_supports(self, columns: Container[int]) -> dict[Item, float]:
        """The support of each frequent item of these columns, which are given by their numbers."""
        rows = self.db.query("store/level", table=self.table("f1"), k=1)
        return {self.itemset([number])[0]: float(support) for number, o, support in rows if o in columns}

    def _read_item(self, number: int) -> Item:
        item = self._items[number] = _parse_item(self.frequent_item_rows[number])
        return item

    def _item_rows(self, frequent: Ident | None) -> list[Row]:
        """All that `_parse_item` needs, so that parsing an item never sends a query in the middle of a stream."""
        rows = self.db.query("store/items", items=self.table("items"), frequent=frequent)
        return [(*row, row[2] in self.groups) for row in rows]

    @cached_property
    def groups(self) -> set[str]:
        """The names that stand above others in the taxonomy."""
        if self.settings.taxonomy is None:
            return set()
        return {name for (name,) in self.db.query("store/groups", ancestors=self.table("ancestors"))}

    @property
    def weighted(self) -> bool:
        return self.settings.weight is not None

    @property
    def target_term(self) -> str | None:
        """The term that --target COL=TERM names."""
        if self.settings.target is None:
            return None
        column, term = names.column_and_term(self.settings.target, {item.column for item in self.all_items})
        return term and self.matching(f"{column}={term}")[0].term

    def matching(self, text: str) -> list[Item]:
        """The items that COL or COL=TERM names."""
        column, term = names.column_and_term(text, dict.fromkeys(item.column for item in self.all_items))
        items = {item.term: item for item in self.all_items if item.column == column}
        return list(items.values()) if term is None else [items[names.resolve_term(term, items, column)]]
