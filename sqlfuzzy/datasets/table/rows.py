"""The values that terms apply to: one column x1, x2, … for each attribute, as a number or as text."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlfuzzy.datasets.degrees import Rows
from sqlfuzzy.datasets.records import Size
from sqlfuzzy.engines.database import Database, Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute, Target
from sqlfuzzy.sources.relation import Relation

# Stores a SELECT, and returns what to read it by.
StoreRows = Callable[[Layout, Sql], Ident | Sql]


class Snapshot:
    """The source, read once, so that every level counts the same rows."""

    def __init__(
        self,
        db: Database,
        relation: Relation,
        attributes: list[Attribute],
        selection: Selection,
        target: Target | None,
        store: StoreRows,
    ) -> None:
        self.db, self.relation, self.selection, self.target = db, relation, selection, target
        self._store = store
        self.read(attributes)

    def read(self, attributes: list[Attribute]) -> None:
        """Stores the values of these attributes, in the place of any that were read before."""
        self.attributes = attributes
        self._numbers = _numbers(attributes)
        layout = {f"x{o}": "double" if each.reads == "number" else "text" for o, each in enumerate(attributes, 1)}
        if self.selection.weight:
            layout["weight"] = "double"
        self._select = self._values(attributes, self.relation)
        if share := self.selection.holdout:
            context = {"layout": layout, "share": share, "in_order": self.relation.in_order}
            self._select = self.db.render("datasets/table/split", select=self._select, **context)
            layout["held"] = "integer"
        self._stored = self._store(layout, self._select)
        counts = self._count()
        check_degrees(self.db, self._stored, attributes)
        self._sizes = {held: self._size(held, count) for held, count in counts.items()}

    def rows(self, attributes: list[Attribute]) -> Rows:
        """The rows to mine, with some or all of the attributes, renumbered."""
        if self.selection.holdout:
            return replace(self._part(attributes, 0), held=self._part(attributes, 1))
        return self._part(attributes, None)

    def unstored(self, relation: Relation, size: Size) -> Rows:
        """The same values of another relation, whose size is known. They are read from it each time."""
        subquery = self.db.render.sql.subquery
        select = self._values(self.attributes, relation)
        if self.target:
            select = self._narrowed(subquery(select), self.attributes, self._numbers, None)
        return Rows(subquery(select), self.attributes, self.target, bool(self.selection.weight), size, select)

    def extent(self, name: str) -> tuple[float, float]:
        """The least and the greatest value of an attribute, in held rows too."""
        [(low, high)] = self.db.query("datasets/table/extent", relation=self._stored, o=self._numbers[name])
        return float(low), float(high)

    def _part(self, attributes: list[Attribute], held: int | None) -> Rows:
        subquery = self.db.render.sql.subquery
        if held is not None:
            over_source = self._narrowed(subquery(self._select), attributes, self._numbers, held)
        else:  # it must not depend on columns that were skipped
            over_source = self._values(attributes, self.relation)
            if self.target:
                over_source = self._narrowed(subquery(over_source), attributes, _numbers(attributes), None)
        weighted = bool(self.selection.weight)
        return Rows(self._from(attributes, held), attributes, self.target, weighted, self._sizes[held], over_source)

    def _values(self, attributes: list[Attribute], relation: Relation) -> Sql:
        weight = relation.column(self.selection.weight) if self.selection.weight else None
        if weight and not weight.is_number:
            raise InputError(weight.fault or f"--weight needs a column of numbers, not {weight.name!r}.")
        values = [(attribute, relation.column(attribute.source)) for attribute in attributes]
        return self.db.render("datasets/table/values", relation=relation.sql, values=values, weight=weight)

    def _from(self, attributes: list[Attribute], held: int | None) -> Ident | Sql:
        if held is None and not self.left_out and _numbers(attributes) == self._numbers:
            return self._stored
        return self.db.render.sql.subquery(self._narrowed(self._stored, attributes, self._numbers, held))

    def _narrowed(self, rows: object, attributes: list[Attribute], numbers: dict[str, int], held: int | None) -> Sql:
        return self.db.render(
            "datasets/table/narrowed",
            relation=rows,
            kept=[numbers[attribute.name] for attribute in attributes],
            weighted=bool(self.selection.weight),
            target=self.target and numbers[self.target.column],
            held=held,
        )

    def _count(self) -> dict[int | None, int]:
        """The number of rows that have a target: by the value of `held`, or under None where nothing is held out."""
        target, share = self.target and self._numbers[self.target.column], self.selection.holdout
        [counts] = self.db.query("datasets/table/count", relation=self._stored, target=target, split=share)
        everything, present, held = counts
        if not everything:
            raise InputError(f"There are no rows to mine in {self.relation.label}.")
        if self.target and not present:
            raise InputError(f"The target {self.target.column!r} has no value in any row.")
        if share and held in (0, present):
            raise InputError(f"--holdout {share} of {present:,} rows leaves none to {'mine' if held else 'test on'}.")
        self.left_out: int = everything - present  # for having no target
        return {0: present - held, 1: held} if share else {None: present}

    def _size(self, held: int | None, count: int) -> Size:
        weight = self.selection.weight
        if weight is None:
            return Size.unweighted(count)
        [(bad, total, squares)] = self.db.query("datasets/weights", relation=self._from(self.attributes, held))
        if bad:
            raise InputError(f"The weight {weight!r} is empty, negative or infinite in {bad:,} rows. See --where.")
        if not squares:
            raise InputError(f"The weight {weight!r} is 0 in every row.")
        return Size(count, float(total), float(squares))


def _numbers(attributes: list[Attribute]) -> dict[str, int]:
    return {attribute.name: o for o, attribute in enumerate(attributes, 1)}


def check_degrees(db: Database, relation: Ident | Sql, attributes: Sequence[Attribute]) -> None:
    """Raises if a column that is declared as degrees has a value outside 0 to 1."""
    for o, attribute in enumerate(attributes, 1):
        if attribute.has_degrees:
            [(stray,)] = db.query("datasets/table/stray_degree", relation=relation, o=o)
            if stray is not None:
                raise InputError(
                    f"The column {attribute.source!r} is declared as degrees, but holds {stray!r}, outside 0 to 1."
                )
