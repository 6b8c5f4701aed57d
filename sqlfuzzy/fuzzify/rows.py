"""The values that terms apply to: one column x1, x2, … for each attribute, as a number or as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sqlfuzzy.database import Database, Layout
from sqlfuzzy.errors import InputError
from sqlfuzzy.fuzzify.attributes import Target
from sqlfuzzy.render import Ident, Sql
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.terms import Attribute

# Stores a SELECT and returns what to read it by.
Keep = Callable[[Layout, Sql], Ident | Sql]


@dataclass(frozen=True)
class Rows:
    sql: Ident | Sql  # follows FROM, and needs an alias
    attributes: list[Attribute]  # x1 is the first
    target: Target | None
    weighted: bool  # it has the column `weight`
    count: int
    total: float
    sample_size: float
    left_out: int  # for having no target

    def with_attributes(self, db: Database, attributes: list[Attribute]) -> "Rows":
        """The same rows with only these attributes, renumbered."""
        places = {attribute.name: o for o, attribute in enumerate(self.attributes, 1)}
        kept = [places[attribute.name] for attribute in attributes]
        sql = self.sql if len(kept) == len(places) else db.render("fuzzify/narrowed", rows=self, kept=kept)
        return replace(self, sql=sql, attributes=attributes)


def values_select(
    db: Database, relation: Relation, attributes: Sequence[Attribute], weight: str | None, target: Target | None = None
) -> Sql:
    """With a target, only the rows that have a value for it."""
    weight_column = relation.column(weight) if weight else None
    if weight_column and not weight_column.is_number:
        raise InputError(f"--weight needs a column of numbers, and {weight_column.name!r} is not one.")
    columns = {column.name: column for column in relation.columns}
    values = [(attribute, columns[attribute.source]) for attribute in attributes]
    select = db.render("fuzzify/values", relation=relation.sql, values=values, weight=weight_column)
    return db.render("fuzzify/with_value", select=select, o=_place(attributes, target)) if target else select


def snapshot(
    db: Database, relation: Relation, attributes: list[Attribute], weight: str | None, target: Target | None, keep: Keep
) -> Rows:
    """Reads the source once, so that every level counts the same rows, and checks what it read."""
    layout = {f"x{o}": "double" if each.reads == "number" else "text" for o, each in enumerate(attributes, 1)}
    sql = keep({**layout, "weight": "double"} if weight else layout, values_select(db, relation, attributes, weight))
    everything = count = db.query("fuzzify/count", relation=sql)[0][0]
    if not count:
        raise InputError(f"There are no rows to mine in {relation.label}.")
    if target:
        select = db.render("source/all_rows", relation=sql)
        present = db.render.sql.subquery(db.render("fuzzify/with_value", select=select, o=_place(attributes, target)))
        count = db.query("fuzzify/count", relation=present)[0][0]
        if not count:
            raise InputError(f"The target {target.column!r} has no value in any row.")
        sql = present if count < everything else sql
    total, sample_size = _weights(db, sql, weight) if weight else (float(count), float(count))
    _check_degrees(db, sql, attributes)
    return Rows(sql, attributes, target, bool(weight), count, total, sample_size, everything - count)


def _place(attributes: Sequence[Attribute], target: Target) -> int:
    return [attribute.name for attribute in attributes].index(target.column) + 1


def _weights(db: Database, sql: Ident | Sql, weight: str) -> tuple[float, float]:
    [(bad, total, squares)] = db.query("fuzzify/weights", relation=sql)
    if bad:
        raise InputError(f"The weight {weight!r} is empty, negative or infinite in {bad:,} rows. See --where.")
    if not total:
        raise InputError(f"The weight {weight!r} is 0 in every row.")
    # Kish's effective size: survey weights must not pass for more evidence.
    return float(total), float(total) ** 2 / float(squares)


def _check_degrees(db: Database, sql: Ident | Sql, attributes: list[Attribute]) -> None:
    for o, attribute in enumerate(attributes, 1):
        if any(term.shape == "degree" for term in attribute.terms):
            [(stray,)] = db.query("fuzzify/stray_degree", relation=sql, o=o)
            if stray is not None:
                raise InputError(
                    f"The column {attribute.source!r} is declared as degrees, but holds {stray!r}, outside 0 to 1."
                )
