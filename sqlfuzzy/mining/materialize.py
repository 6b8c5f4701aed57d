"""Fuzzy materialization of a table: its items, the CASE view of their degrees, and each item's sum."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

from sqlfuzzy.chunks import chunks
from sqlfuzzy.fuzzify.items import item_row, make_items
from sqlfuzzy.fuzzify.rows import Rows
from sqlfuzzy.mining.data import ITEMS_LAYOUT, CountingPlan, Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.plans import check_plan, choose_plan
from sqlfuzzy.render import Ident
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.suggestion import choose_terms
from sqlfuzzy.terms import Attribute, Item, forgiving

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

    def frequent_items(self, min_support: float) -> list[Item]:
        least = forgiving(min_support) * self.total
        items = [item for item in self.items if self.counted is None or item.item in self.counted]
        return [item for item in items if self.sums[item.item] >= least and item.side != "none"]

    def plan(self, min_support: float, first: Level) -> CountingPlan:
        return choose_plan(self.job, self, min_support, first)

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
        attributes = [
            {"name": each.name, "source": each.source, "part": each.part, "reads": each.reads}
            for each in self.rows.attributes
        ]
        values_sql, fixes = str(self.rows.over_source), list(self.rows.fixes)
        return {"kind": "table", "attributes": attributes, "values_sql": values_sql, "fixes": fixes}


def materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Table:
    db, owner, settings = job.db, job.owner, job.settings
    check_plan(settings.plan)
    job.progress("reading the rows")
    rows, counted = choose_terms(
        db, relation, spec, settings, lambda layout, select: owner.work("rows", layout, select)[0], job.note
    )
    items = make_items(rows.attributes, settings, rows.target)
    job.progress(f"level 1: {len(items):,} candidates")
    sums = _item_sums(job, rows, items, counted)
    for item in items:
        if not sums[item.item] and item.definition.shape == "values" and spec is not None:
            job.note(f"No row has {item}: nothing in the column matches {list(item.definition.arguments)}.")

    # Past an engine's limit on columns, the view has the commonest items.
    commonest = sorted(items, key=lambda item: -sums[item.item])[: db.dialect.most_columns]
    columns = _degree_columns(sorted(commonest, key=lambda item: item.item), db.dialect.longest_name)
    items_table = owner.table("items", ITEMS_LAYOUT)
    db.insert(items_table, [item_row(item, columns.get(item)) for item in items])
    degrees = db.render("fuzzify/degrees_view", values=rows.over_source, columns=columns)
    owner.view_of_source("degrees", degrees, keep=settings.keep_view)
    return Table(job, rows, items, sums, items_table, _totals_table(job, items, sums))


def _totals_table(job: Job, items: list[Item], sums: dict[int, float]) -> Ident:
    totals, _ = job.owner.work("sums", {"i1": "integer", "o": "integer", "total": "double"})
    job.db.insert(totals, [(item.item, item.o, sums[item.item]) for item in items])
    return totals


def _item_sums(job: Job, rows: Rows, items: list[Item], counted: dict[tuple[str, str], float]) -> dict[int, float]:
    """Categories were summed when they were found; the other items are summed here."""
    sums = {item.item: counted[item.column, item.term] for item in items if (item.column, item.term) in counted}
    others = [item for item in items if item.item not in sums]
    with job.db.step("counting"):
        for batch in chunks(others, job.db.dialect.most_aggregates):
            [totals] = job.db.query("fuzzify/item_sums", rows=rows, items=batch)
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
