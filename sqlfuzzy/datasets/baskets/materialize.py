"""Fuzzy materialization of baskets: a row for each basket and item, and never a column for each item."""

from dataclasses import dataclass
from typing import Any

from sqlfuzzy.datasets.baskets.items import Items, write_items
from sqlfuzzy.datasets.baskets.lines import Lines, Snapshot
from sqlfuzzy.datasets.degrees import Holdings, slices
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.measures import effective_size


@dataclass
class Baskets:
    """Fuzzified baskets, as the algorithm sees them."""

    job: Job
    items: Items
    holdings: Holdings
    sample_size: float
    lines_sql: str
    held: "Baskets | None" = None

    def __post_init__(self) -> None:
        self.items_table, self.is_crisp = self.items.items, self.items.is_crisp
        self.row_count, self.total = self.holdings.basket_count, self.holdings.total
        self.default_min_support = 0.005
        self._apart: Ident | None = None
        self.item_totals, _ = self.job.writer.work_table(
            "sums",
            {"i1": "integer", "o": "integer", "total": "double"},
            self.job.db.render("datasets/baskets/item_totals", holdings=self.holdings, items=self.items_table),
        )

    @property
    def degrees(self) -> Holdings:
        return self.holdings

    def apart(self) -> Ident | None:
        if self.items.ancestors and not self._apart:
            select = self.job.db.render(
                "datasets/baskets/apart", ancestors=self.items.ancestors, items=self.items_table
            )
            self._apart, _ = self.job.writer.work_table("apart", {"i1": "integer", "i2": "integer"}, select)
            self.job.writer.index(self._apart, [Sql("i1"), Sql("i2")])
        return self._apart

    def held_out(self, frequent: set[int]) -> "Baskets | None":
        return self.held

    def details(self) -> dict[str, Any]:
        return {"kind": "baskets", "lines_sql": self.lines_sql}


def materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Baskets:
    db, writer, settings = job.db, job.writer, job.settings
    lines = Lines.of(db, relation, settings.basket, settings.item, settings.quantity, settings.weight)
    job.progress("reading the lines")
    snapshot = Snapshot(lines, settings, lambda layout, select: writer.work_table("lines", layout, select)[0], job.note)
    items = write_items(job, snapshot, spec)
    live = lines.live(settings.holdout)
    writer.view_of_source("degrees", _degrees(job, items, live, with_degree=True), keep=settings.keep_view)

    baskets = Baskets(job, items, *_holdings(job, snapshot, items, snapshot.mined), str(live))
    if settings.holdout:
        baskets.held = Baskets(job, items, *_holdings(job, snapshot, items, snapshot.part(1)), str(live))
    if isinstance(snapshot.stored, Ident):
        writer.drop(snapshot.stored)
    return baskets


def _degrees(job: Job, items: Items, lines: Sql, *, with_degree: bool) -> Sql:
    amounts = job.db.render(
        "datasets/baskets/amounts", lines=lines, quantity=bool(items.pieces), ancestors=items.ancestors
    )
    return job.db.render("datasets/baskets/degrees", amounts=amounts, with_degree=with_degree, **items._asdict())


def _holdings(job: Job, snapshot: Snapshot, items: Items, lines: Sql) -> tuple[Holdings, float]:
    """Numbers the baskets and stores their degrees. Also returns how many baskets the evidence is worth."""
    db, writer = job.db, job.writer
    weighted, fuzzy = snapshot.lines.weight is not None, not items.is_crisp
    weight = {"weight": "double"} if weighted else {}
    in_order = len(slices(job, snapshot.count, snapshot.count)) > 1
    select = db.render("datasets/baskets/baskets", lines=lines, weighted=weighted, in_order=in_order)
    baskets, count = writer.work_table("baskets", {"basket": "bigint", "b": "integer", **weight}, select)
    if not count:
        raise InputError(f"--holdout {job.settings.holdout} leaves no baskets to mine, or none to test on.")
    writer.index(baskets, [Sql("basket")])
    total, sample_size = _weigh(job, baskets) if weighted else (float(count), float(count))

    def of_slice(slice: range | None) -> Sql:
        numbered = db.render(
            "datasets/baskets/numbered", lines=lines, baskets=baskets, slice=slice, quantity=items.pieces
        )
        degrees = _degrees(job, items, numbered, with_degree=False)
        return db.render("datasets/baskets/holdings", degrees=degrees, fuzzy=fuzzy, weights=weighted and baskets)

    layout = {"b": "integer", "item": "integer", **({"degree": "double"} if fuzzy else {}), **weight}
    first, *others = slices(job, count, snapshot.count)
    table, size = writer.work_table("holdings", layout, of_slice(first))
    size += sum(db.run("engines/statements/insert", table=table, select=of_slice(each)) for each in others)
    if others:
        writer.drop(baskets)
    return Holdings(table, size, count, total, fuzzy, weighted), sample_size


def _weigh(job: Job, baskets: Ident) -> tuple[float, float]:
    job.writer.index(baskets, [Sql("b")])
    [(bad, total, squares)] = job.db.query("datasets/weights", relation=baskets)
    if bad or not squares:
        fault = f"is empty, negative, infinite or not the same on every line in {bad:,}" if bad else "is 0 in all"
        raise InputError(f"The weight {job.settings.weight!r} {fault} of the baskets.")
    return float(total), effective_size(total, squares)
