"""Fuzzy materialization of a table: its items, the CASE view of their degrees, and each item's sum."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

from sqlfuzzy.datasets import degrees
from sqlfuzzy.datasets.items import make_items
from sqlfuzzy.datasets.suggestion.choice import choose_terms
from sqlfuzzy.datasets.table.rows import Rows
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Attribute, Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.items import ITEMS_LAYOUT, item_row
from sqlfuzzy.store.job import Job

_SIGNS = {ord("<"): "_lt_", ord(">"): "_gt_", ord("="): "_eq_"}


@dataclass
class Table:
    """A fuzzified table, as the algorithm and the counting plans see it."""

    job: Job
    rows: Rows
    items: list[Item]  # item n is at n - 1
    sums: dict[int, float]  # by item
    items_table: Ident
    item_totals: Ident
    counted: set[int] | None = None  # the only items that may be frequent

    def __post_init__(self) -> None:
        self.row_count, self.total, self.sample_size = self.rows.count, self.rows.total, self.rows.sample_size
        self.default_min_support = 0.05
        self.is_crisp = all(item.definition.is_crisp for item in self.items)

    @property
    def degrees(self) -> degrees.Table:
        return degrees.Table(self.rows, self.items, self.sums, self.counted)

    def held_out(self, frequent: set[int]) -> "Table | None":
        if self.rows.held is None:
            return None
        items = [item for item in self.items if item.item in frequent]
        sums = dict.fromkeys(self.sums, 0.0) | _item_sums(self.job, self.rows.held, items, {})
        totals = _totals_table(self.job, items, sums)
        return replace(self, rows=self.rows.held, sums=sums, item_totals=totals, counted=frequent)

    def apart(self) -> None:
        return None

    def details(self) -> dict[str, Any]:
        attributes = tuple(replace(each, terms=(), mode="terms") for each in self.rows.attributes)
        values_sql, fixes = str(self.rows.over_source), tuple(self.rows.fixes)
        return {"kind": "table", "attributes": attributes, "values_sql": values_sql, "fixes": fixes}


def materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Table:
    db, writer, settings = job.db, job.writer, job.settings
    job.progress("reading the rows")
    rows, counted = choose_terms(
        db, relation, spec, settings, lambda layout, select: writer.work_table("rows", layout, select)[0], job.note
    )
    items = make_items(rows.attributes, settings, rows.target)
    job.progress(f"level 1: {len(items):,} candidates")
    sums = _item_sums(job, rows, items, counted)
    for item in items:
        if not sums[item.item] and item.definition.shape == "values" and spec is not None:
            job.note(f"No row has {item}: nothing in the column matches {list(item.definition.arguments)}.")

    # Past an engine's limit on columns, the view has the commonest items.
    commonest = sorted(items, key=lambda item: -sums[item.item])[: db.dialect.max_columns]
    columns = _degree_columns(sorted(commonest, key=lambda item: item.item), db.dialect.max_name_length)
    items_table = writer.table("items", ITEMS_LAYOUT)
    db.insert(items_table, [item_row(item, columns.get(item)) for item in items])
    view = db.render("datasets/table/degrees_view", values=rows.over_source, columns=columns)
    writer.view_of_source("degrees", view, keep=settings.keep_view)
    return Table(job, rows, items, sums, items_table, _totals_table(job, items, sums))


def _totals_table(job: Job, items: list[Item], sums: dict[int, float]) -> Ident:
    totals, _ = job.writer.work_table("sums", {"i1": "integer", "o": "integer", "total": "double"})
    job.db.insert(totals, [(item.item, item.o, sums[item.item]) for item in items])
    return totals


def _item_sums(job: Job, rows: Rows, items: list[Item], counted: dict[tuple[str, str], float]) -> dict[int, float]:
    """Categories were summed when they were found; the other items are summed here."""
    sums = {item.item: counted[item.column, item.term] for item in items if (item.column, item.term) in counted}
    others = [item for item in items if item.item not in sums]
    with job.db.step("counting"):
        for batch in chunks(others, job.db.dialect.max_aggregates):
            [totals] = job.db.query("datasets/table/item_sums", rows=rows, items=batch)
            sums.update((item.item, float(total)) for item, total in zip(batch, totals, strict=True))
    return sums


def _degree_columns(items: list[Item], longest: int) -> dict[Item, str]:
    """Readable names, such as age_old, that need no quotes and differ on every engine."""
    columns: dict[Item, str] = {}
    taken = set()
    for item in items:
        plain = unicodedata.normalize("NFKD", f"{item.column}_{item.term}".translate(_SIGNS)).lower()
        name = "_".join(re.findall(r"[a-z0-9]+", re.sub(r"[\u0300-\u036f]", "", plain)))[: longest - 10].rstrip("_")
        if not name[:1].isalpha():
            name = f"d_{name}".rstrip("_")
        # No other name has a double underscore.
        columns[item] = f"{name}__{item.item}" if name in taken else name
        taken.add(name)
    return columns
