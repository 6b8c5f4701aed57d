"""A long table's lines: one for each basket and item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sqlfuzzy.datasets.table.rows import StoreRows
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import as_text
from sqlfuzzy.model.text import counted
from sqlfuzzy.sources.relation import Relation

MAX_FRACTIONS = 200


def fraction_names(db: Database, relation: Relation, column: Column) -> dict[float, str]:
    """The names of the values in a column of items that are numbers, but not whole ones."""
    if column.kind not in ("number", "float") or column.written:
        return {}
    rows = db.query("datasets/baskets/fractions", relation=relation.sql, column=column, limit=MAX_FRACTIONS + 1)
    if len(rows) > MAX_FRACTIONS:
        raise LimitError(
            f"The column {column.name!r} names items by more than {MAX_FRACTIONS} different fractions. If those are "
            "names, make them text with --query."
        )
    return {value: as_text(value) for value in sorted(float(value) for (value,) in rows)}


@dataclass(frozen=True)
class Lines:
    """The source, and which of its columns is which."""

    db: Database
    relation: Relation
    basket: Column
    item: Column
    quantity: Column | None
    weight: Column | None

    @classmethod
    def of(
        cls,
        db: Database,
        relation: Relation,
        baskets: Sequence[str],
        items: Sequence[str],
        quantity: str | None = None,
        weight: str | None = None,
    ) -> Self:
        """Finds the columns by these names, and checks their kinds."""
        if len(baskets) != 1 or len(items) != 1:
            raise InputError("Baskets need both --basket and --item: the columns that name a line's basket and item.")
        asked = {"basket": baskets[0], "item": items[0], "quantity": quantity, "weight": weight}
        columns = {role: relation.column(name) for role, name in asked.items() if name is not None}
        for role, column in columns.items():
            if role in ("quantity", "weight") and not column.is_number:
                found = f"holds text, such as {column.example}" if column.example else "is not one"
                raise InputError(column.fault or f"--{role} needs a column of numbers, and {column.name!r} {found}.")
            if column.kind == "other":
                raise InputError(
                    f"--{role} needs a column of plain values, and {column.name!r} is not one. If it holds lists, "
                    "give each element a line of its own with --query."
                )
            if (first := next(other for other in columns if columns[other] == column)) != role:
                raise InputError(f"--{first} and --{role} name the same column, {column.name!r}.")
        return cls(db, relation, columns["basket"], columns["item"], columns.get("quantity"), columns.get("weight"))

    @property
    def numbers(self) -> list[Sql]:
        """Those of `quantity` and `weight` that the lines have."""
        return [Sql(role) for role, column in (("quantity", self.quantity), ("weight", self.weight)) if column]

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in (self.basket, self.item, self.quantity, self.weight) if column]

    @cached_property
    def _fractions(self) -> dict[float, str]:
        return fraction_names(self.db, self.relation, self.item)

    def select(self, *, compact: bool = False) -> Sql:
        """A SELECT of basket, item, quantity and weight. With `compact`, an item that is a whole number stays one."""
        columns = {"basket": self.basket, "item": self.item, "quantity": self.quantity, "weight": self.weight}
        return self.db.render(
            "datasets/baskets/lines", relation=self.relation.sql, compact=compact, fractions=self._fractions, **columns
        )

    def ranked(self, select: Sql, holdout: float | None, *, keep_names: bool) -> Sql:
        """The same lines with each basket numbered by its name, and marked if --holdout sets it aside."""
        return self.db.render(
            "datasets/baskets/ranked",
            lines=select,
            others=[Sql("item"), *self.numbers],
            by_text=bool(self.basket.written) or not self.basket.is_number,
            share=holdout,
            keep_names=keep_names,
        )

    def usable(self, lines: Ident | Sql, held: int | None, names: Ident | Sql | None = None) -> Sql:
        """The lines that have a basket and an item, on one side of the holdout."""
        return self.db.render("datasets/baskets/usable", lines=lines, others=self.numbers, held=held, names=names)

    def over_source(self, holdout: float | None = None) -> Sql:
        """A SELECT of basket, name, quantity and weight over the source, for the baskets that are mined."""
        select = self.ranked(self.select(), holdout, keep_names=True) if holdout else self.select()
        return self.usable(self.db.render.sql.subquery(select), 0 if holdout else None)


class Snapshot:
    """The lines, read once, so that every step sees the same ones."""

    def __init__(self, lines: Lines, selection: Selection, store: StoreRows, note: Callable[[str], None]) -> None:
        self.lines, db, holdout = lines, lines.db, selection.holdout
        for text in lines.relation.notes_for_names(lines.quantity, lines.weight):
            note(text)
        # A column store keeps the source's own types. The others join best on numbers, so they rank the baskets.
        as_they_are = db.dialect.creates_as_select and not db.dialect.needs_indexes
        compact = as_they_are and lines.item.kind == "integer" and not lines.item.written
        select = lines.select(compact=compact)
        if holdout or not as_they_are:
            select = lines.ranked(select, holdout, keep_names=False)
        layout = {"basket": "bigint", "item": "text", **dict.fromkeys(map(str, lines.numbers), "double")}
        self.stored = store({**layout, "held": "integer"} if holdout else layout, select)
        self.count = self._check_lines(note)
        names = db.render("datasets/baskets/names", lines=self.stored, compact=compact)
        self._names = store({"item": "bigint", "name": "text"}, names) if compact else None
        self.sold = db.render("datasets/baskets/sold", names=self._names or db.render.sql.subquery(names))
        self.mined = self.part(0 if holdout else None)

    def part(self, held: int | None) -> Sql:
        return self.lines.usable(self.stored, held, self._names)

    def _check_lines(self, note: Callable[[str], None]) -> int:
        """Returns the number of usable lines, and refuses or notes the others."""
        lines = self.lines
        [counts] = lines.db.query("datasets/baskets/census", lines=self.stored, quantity=lines.quantity)
        count, unusable, returns, missing, infinite = map(int, counts)
        if not count:
            raise InputError(f"There are no rows to mine in {lines.relation.label}.")
        if unusable == count:
            raise InputError(
                f"No line has both a basket, in {lines.basket.name!r}, and an item, in {lines.item.name!r}."
            )
        if infinite and lines.quantity:
            raise InputError(
                f"The quantity {lines.quantity.name!r} is infinite in {counted(infinite, 'line')}. See --where."
            )
        if unusable:
            note(f"Left out: {counted(unusable, 'line')} with no basket or no item.")
        if returns:
            note(
                f"The quantity is 0 or less in {counted(returns, 'line')}. An item's lines in a basket add up, "
                "and the basket holds it only if the sum is above 0. The basket still counts."
            )
        if missing:
            note(f"There is no quantity in {counted(missing, 'line')}. Such a line adds nothing to its basket.")
        return count - unusable
