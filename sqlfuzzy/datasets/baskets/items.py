"""The items of a basket run: each sold item, and each group above one, is a column of its own."""

import json
from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlfuzzy.datasets.baskets import quantities
from sqlfuzzy.datasets.baskets.lines import Snapshot
from sqlfuzzy.datasets.baskets.taxonomy import ANCESTORS_LAYOUT, read_taxonomy
from sqlfuzzy.datasets.items import make_items
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import PRESENT, Attribute, Item, Target
from sqlfuzzy.store.items import ITEMS_LAYOUT, item_row
from sqlfuzzy.store.job import Job

_MIN_DEGREE = 1e-12


class Items(NamedTuple):
    """The tables that turn lines into degrees."""

    items: Ident
    ancestors: Ident | None = None
    pieces: Ident | None = None
    hedges: tuple[tuple[str, ...], ...] = ()  # a piece names its hedges by their place here, from 1
    is_crisp: bool = True


def write_items(job: Job, snapshot: Snapshot, spec: list[Attribute] | None) -> Items:
    """Numbers the items, and writes the tables that turn lines into their degrees."""
    db, settings = job.db, job.settings
    by_name = (settings.columns, settings.exclude, settings.antecedent_only, settings.consequent_only)
    if (
        spec
        or any(by_name)
        or any(each is not None for each in (settings.target, settings.quantity, settings.taxonomy))
    ):
        items = _chosen_items(job, snapshot, spec)
    else:  # nothing is chosen, so the names need not leave the database
        items = Items(job.writer.work_table("items", ITEMS_LAYOUT)[0])
        term = {"term": PRESENT.name, "definition": json.dumps(PRESENT.definition())}
        db.run("datasets/baskets/items", items=items.items, sold=snapshot.sold, **term)
    index_items(job, items.items)
    return items


def index_items(job: Job, items: Ident) -> None:
    """Readies a table of items for joins by number and by name."""
    job.writer.index(items, [Sql("item")])
    _ready_to_join(job, items, "column_name")


def choose(
    snapshot: Snapshot,
    known: Collection[str],
    spec: list[Attribute] | None,
    selection: Selection,
    note: Callable[[str], None],
) -> tuple[list[Attribute], Target | None]:
    """The items to mine, of those known. Terms that are left to the data are still to be filled in."""
    if snapshot.lines.quantity:
        asked = quantities.asked_for(spec, known, snapshot.lines.quantity, note)
    elif spec:
        raise InputError("For baskets, a spec gives terms over quantities. Add --quantity, or choose with --columns.")
    else:
        asked = [Attribute(name, name, terms=(PRESENT,)) for name in sorted(known)]
    wanted = set(names.resolve_list("item", selection.columns, known))
    unwanted = set(names.resolve_list("item", selection.exclude, known))
    target = Target(*names.column_and_term(selection.target, known)) if selection.target is not None else None
    if wanted and target:
        wanted.add(target.column)
    chosen = [each for each in asked if each.name not in unwanted and (not wanted or each.name in wanted)]
    if target and all(each.name != target.column for each in chosen):
        raise InputError(f"The target {target.column!r} is not among the mined items. Check the spec and --exclude.")
    if not chosen:
        raise InputError("No item is left to mine.")
    return chosen, target


def _chosen_items(job: Job, snapshot: Snapshot, spec: list[Attribute] | None) -> Items:
    db, settings = job.db, job.settings
    known = {name for (name,) in db.fetch(snapshot.sold)}
    ancestors = None
    if settings.taxonomy is not None:
        taxonomy = read_taxonomy(db, settings.taxonomy, known, job.note)
        if loose := sum(name not in taxonomy.ancestors for name in known):
            job.note(f"The taxonomy has no group for {loose:,} of the {len(known):,} items.")
        known |= taxonomy.above(known)
        ancestors = job.writer.table("ancestors", ANCESTORS_LAYOUT)
        db.insert(ancestors, taxonomy.rows())
        _ready_to_join(job, ancestors, "name")
    attributes, target = choose(snapshot, known, spec, settings, job.note)
    if settings.quantity is not None:
        amounts = db.render("datasets/baskets/amounts", lines=snapshot.mined, quantity=True, ancestors=ancestors)
        attributes = quantities.with_terms(db, attributes, amounts, settings)
    items = make_items(attributes, settings, target)
    tables = Items(job.writer.work_table("items", ITEMS_LAYOUT)[0], ancestors)
    with db.step(None):  # the log is stored, and must not name rare items
        db.insert(tables.items, (item_row(item, None) for item in items))
    return tables if settings.quantity is None else _with_pieces(job, tables, items)


def _with_pieces(job: Job, tables: Items, items: list[Item]) -> Items:
    hedges = sorted({item.definition.hedges for item in items} | {()})
    rows = (
        (item.item, *piece, max(item.definition.floor, _MIN_DEGREE), hedges.index(item.definition.hedges))
        for item in items
        for piece in quantities.pieces(item.definition)
    )
    pieces = job.writer.table("pieces", quantities.PIECES_LAYOUT)
    job.db.insert(pieces, rows)
    job.writer.index(pieces, [Sql("item")])
    is_crisp = all(item.definition.is_crisp for item in items)
    return tables._replace(pieces=pieces, hedges=tuple(hedges[1:]), is_crisp=is_crisp)


def _ready_to_join(job: Job, table: Ident, name: str) -> None:
    if job.db.dialect.indexes_text:
        job.writer.index(table, [Sql(name)])
    else:
        job.writer.analyze(table)
