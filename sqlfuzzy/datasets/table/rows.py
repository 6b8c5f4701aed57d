"""The values that terms apply to: one column x1, x2, … for each attribute, as a number or as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlfuzzy.datasets.table.attributes import Target
from sqlfuzzy.engines.database import Database, Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.measures import effective_size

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
    over_source: Sql  # a SELECT of the same rows that outlives the snapshot
    held: "Rows | None" = None  # the rows set aside by --holdout
    fixes: Sequence[tuple[str, str]] = ()  # a column, and one whose value it fixes


def values_select(db: Database, relation: Relation, attributes: Sequence[Attribute], weight: str | None) -> Sql:
    weight_column = relation.column(weight) if weight else None
    if weight_column and not weight_column.is_number:
        raise InputError(weight_column.fault or f"--weight needs a column of numbers, not {weight_column.name!r}.")
    values = [(attribute, relation.column(attribute.source)) for attribute in attributes]
    return db.render("datasets/table/values", relation=relation.sql, values=values, weight=weight_column)


class Snapshot:
    """The source, read once, so that every level counts the same rows."""

    def __init__(
        self,
        db: Database,
        relation: Relation,
        attributes: list[Attribute],
        selection: Selection,
        target: Target | None,
        keep: Keep,
    ) -> None:
        self.db, self.relation, self.selection, self.target = db, relation, selection, target
        self._places = {attribute.name: o for o, attribute in enumerate(attributes, 1)}
        layout = {f"x{o}": "double" if each.reads == "number" else "text" for o, each in enumerate(attributes, 1)}
        layout |= {"weight": "double"} if selection.weight else {}
        self._select = values_select(db, relation, attributes, selection.weight)
        if selection.holdout:
            self._select = db.render(
                "datasets/table/split",
                select=self._select,
                layout=layout,
                share=selection.holdout,
                in_order=relation.in_order,
            )
            layout |= {"held": "integer"}
        self._stored = keep(layout, self._select)
        self._count()
        check_degrees(db, self._stored, attributes)
        self._sizes = {held: self._size(attributes, held) for held in self._counts}

    def rows(self, attributes: list[Attribute]) -> Rows:
        """The rows to mine, with some or all of the attributes, renumbered."""
        return (
            self._rows(attributes, 0, self._rows(attributes, 1)) if self.selection.holdout else self._rows(attributes)
        )

    def _rows(self, attributes: list[Attribute], held: int | None = None, beside: Rows | None = None) -> Rows:
        subquery, weight = self.db.render.sql.subquery, self.selection.weight
        if held is not None:
            live = self._narrowed(subquery(self._select), attributes, self._places, held)
        else:  # it must not depend on columns that were skipped
            live = values_select(self.db, self.relation, attributes, weight)
            places = {attribute.name: o for o, attribute in enumerate(attributes, 1)}
            live = self._narrowed(subquery(live), attributes, places, None) if self.target else live
        sql, count = self._from(attributes, held), self._counts[held]
        return Rows(sql, attributes, self.target, bool(weight), count, *self._sizes[held], live, beside)

    def _from(self, attributes: list[Attribute], held: int | None) -> Ident | Sql:
        if held is None and not self.left_out and len(attributes) == len(self._places):
            return self._stored
        return self.db.render.sql.subquery(self._narrowed(self._stored, attributes, self._places, held))

    def _narrowed(self, relation: object, attributes: list[Attribute], places: dict[str, int], held: int | None) -> Sql:
        return self.db.render(
            "datasets/table/narrowed",
            relation=relation,
            kept=[places[attribute.name] for attribute in attributes],
            weighted=bool(self.selection.weight),
            target=self.target and places[self.target.column],
            held=held,
        )

    def _count(self) -> None:
        target, share = self.target and self._places[self.target.column], self.selection.holdout
        [(everything, present, held)] = self.db.query(
            "datasets/table/count", relation=self._stored, target=target, split=share
        )
        if not everything:
            raise InputError(f"There are no rows to mine in {self.relation.label}.")
        if self.target and not present:
            raise InputError(f"The target {self.target.column!r} has no value in any row.")
        if share and held in (0, present):
            raise InputError(f"--holdout {share} of {present:,} rows leaves none to {'mine' if held else 'test on'}.")
        self.left_out: int = everything - present  # for having no target
        self._counts: dict[int | None, int] = {0: present - held, 1: held} if share else {None: present}

    def _size(self, attributes: list[Attribute], held: int | None) -> tuple[float, float]:
        """What sums are divided by, and how many rows the evidence is worth."""
        if (weight := self.selection.weight) is None:
            return float(self._counts[held]), float(self._counts[held])
        [(bad, total, squares)] = self.db.query("datasets/weights", relation=self._from(attributes, held))
        if bad:
            raise InputError(f"The weight {weight!r} is empty, negative or infinite in {bad:,} rows. See --where.")
        if not squares:
            raise InputError(f"The weight {weight!r} is 0 in every row.")
        return float(total), effective_size(total, squares)


def check_degrees(db: Database, relation: Ident | Sql, attributes: Sequence[Attribute]) -> None:
    for o, attribute in enumerate(attributes, 1):
        if any(term.shape == "degree" for term in attribute.terms):
            [(stray,)] = db.query("datasets/table/stray_degree", relation=relation, o=o)
            if stray is not None:
                raise InputError(
                    f"The column {attribute.source!r} is declared as degrees, but holds {stray!r}, outside 0 to 1."
                )
