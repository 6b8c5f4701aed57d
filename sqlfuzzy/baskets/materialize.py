"""Fuzzy materialization of baskets: a row for each basket and item, and never a column for each item."""

from dataclasses import dataclass
from typing import Any

from sqlfuzzy.baskets.counting import BasketPlan, Holdings, check_plan, slices
from sqlfuzzy.baskets.items import Items, write_items
from sqlfuzzy.baskets.lines import Lines, Snapshot
from sqlfuzzy.errors import InputError
from sqlfuzzy.measures import effective_size
from sqlfuzzy.mining.data import CountingPlan, Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Ident, Sql
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.terms import Attribute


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
        self.item_totals, _ = self.job.owner.work(
            "sums",
            {"i1": "integer", "o": "integer", "total": "double"},
            self.job.db.render("baskets/item_totals", holdings=self.holdings, items=self.items_table),
        )

    def plan(self, min_support: float, first: Level) -> CountingPlan:
        return BasketPlan(self.job, self.holdings, min_support, first, self.job.settings.plan)

    def apart(self) -> Ident | None:
        if self.items.ancestors and not self._apart:
            select = self.job.db.render("baskets/apart", ancestors=self.items.ancestors, items=self.items_table)
            self._apart, _ = self.job.owner.work("apart", {"i1": "integer", "i2": "integer"}, select)
            self.job.owner.index(self._apart, [Sql("i1"), Sql("i2")])
        return self._apart

    def held_out(self, frequent: set[int]) -> "Baskets | None":
        return self.held

    def details(self) -> dict[str, Any]:
        return {"kind": "baskets", "lines_sql": self.lines_sql}


def materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Baskets:
    db, owner, settings = job.db, job.owner, job.settings
    check_plan(settings.plan)
    lines = Lines.of(db, relation, settings.basket, settings.item, settings.quantity, settings.weight)
    job.progress("reading the lines")
    snapshot = Snapshot(lines, settings, lambda layout, select: owner.work("lines", layout, select)[0], job.note)
    items = write_items(job, snapshot, spec)
    live = lines.live(settings.holdout)
    owner.view_of_source("degrees", _degrees(job, items, live, with_degree=True), keep=settings.keep_view)

    baskets = Baskets(job, items, *_holdings(job, snapshot, items, snapshot.mined), str(live))
    if settings.holdout:
        baskets.held = Baskets(job, items, *_holdings(job, snapshot, items, snapshot.part(1)), str(live))
    if isinstance(snapshot.stored, Ident):
        owner.drop(snapshot.stored)
    return baskets


def _degrees(job: Job, items: Items, lines: Sql, *, with_degree: bool) -> Sql:
    amounts = job.db.render("baskets/amounts", lines=lines, quantity=bool(items.pieces), ancestors=items.ancestors)
    return job.db.render("baskets/degrees", amounts=amounts, with_degree=with_degree, **items._asdict())


def _holdings(job: Job, snapshot: Snapshot, items: Items, lines: Sql) -> tuple[Holdings, float]:
    """Numbers the baskets and stores their degrees. Also returns how many baskets the evidence is worth."""
    db, owner = job.db, job.owner
    weighted, fuzzy = snapshot.lines.weight is not None, not items.is_crisp
    weight = {"weight": "double"} if weighted else {}
    in_order = len(slices(job, snapshot.count, snapshot.count)) > 1
    select = db.render("baskets/baskets", lines=lines, weighted=weighted, in_order=in_order)
    baskets, count = owner.work("baskets", {"basket": "bigint", "b": "integer", **weight}, select)
    if not count:
        raise InputError(f"--holdout {job.settings.holdout} leaves no baskets to mine, or none to test on.")
    owner.index(baskets, [Sql("basket")])
    total, sample_size = _weigh(job, baskets) if weighted else (float(count), float(count))

    def of_slice(slice: range | None) -> Sql:
        numbered = db.render("baskets/numbered", lines=lines, baskets=baskets, slice=slice, quantity=items.pieces)
        degrees = _degrees(job, items, numbered, with_degree=False)
        return db.render("baskets/holdings", degrees=degrees, fuzzy=fuzzy, weights=weighted and baskets)

    layout = {"b": "integer", "item": "integer", **({"degree": "double"} if fuzzy else {}), **weight}
    first, *others = slices(job, count, snapshot.count)
    table, size = owner.work("holdings", layout, of_slice(first))
    size += sum(db.run("objects/insert", table=table, select=of_slice(each)) for each in others)
    if others:
        owner.drop(baskets)
    return Holdings(table, size, count, total, fuzzy, weighted), sample_size


def _weigh(job: Job, baskets: Ident) -> tuple[float, float]:
    job.owner.index(baskets, [Sql("b")])
    [(bad, total, squares)] = job.db.query("fuzzify/weights", relation=baskets)
    if bad or not squares:
        fault = f"is empty, negative, infinite or not the same on every line in {bad:,}" if bad else "is 0 in all"
        raise InputError(f"The weight {job.settings.weight!r} {fault} of the baskets.")
    return float(total), effective_size(total, squares)
