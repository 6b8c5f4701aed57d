"""The terms that `mine` would choose for each item's quantities, as a spec."""

from dataclasses import replace

from sqlfuzzy.datasets.baskets import quantities
from sqlfuzzy.datasets.baskets.items import choose
from sqlfuzzy.datasets.baskets.lines import Lines, Snapshot
from sqlfuzzy.datasets.baskets.taxonomy import read_taxonomy
from sqlfuzzy.datasets.table.suggestion.wording import write_spec
from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation


def suggested_spec(db: Database, relation: Relation, spec: list[Attribute] | None, selection: Selection) -> str:
    lines = Lines.of(db, relation, replace(selection, weight=None, basket_columns=()))
    if lines.quantity is None:
        raise InputError("Without --quantity, every item has the one term `present`, and there is nothing to suggest.")
    notes = [f"Terms for each item's {lines.quantity.name} in {relation.label}. Edit them, then mine with --spec."]
    snapshot = Snapshot(lines, selection, lambda _, select: db.render.sql.subquery(select), notes.append)
    sold = {name for (name,) in db.fetch(snapshot.sold)}
    # Summing a group takes a table of its items, and this command writes none. So its terms stay automatic.
    groups: set[str] = set()
    at_level = None
    if selection.taxonomy is not None:
        taxonomy = read_taxonomy(db, selection.taxonomy, sold, notes.append)
        groups, at_level = taxonomy.above(sold), taxonomy.at_level(selection.level, sold)
    asked, _ = choose(snapshot, sold | groups, spec, selection, notes.append, at_level=at_level)
    amounts = db.render("datasets/baskets/amounts", lines=snapshot.mined, quantity=True, ancestors=None)
    chosen = quantities.with_terms(db, asked, amounts, selection)
    return write_spec(
        [left if left.name in groups else filled for left, filled in zip(asked, chosen, strict=True)], {}, notes
    )
