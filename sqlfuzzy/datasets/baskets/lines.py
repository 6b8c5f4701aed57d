"""Baskets in any shape, as the lines of a long table: one for each basket and item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sqlfuzzy.datasets.baskets.own_columns import MARK, WEEKDAYS
from sqlfuzzy.datasets.table.rows import StoreRows
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError, LimitError, listing
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import as_text
from sqlfuzzy.model.text import counted
from sqlfuzzy.sources.relation import Relation

MAX_FRACTIONS = 200
# What a cell of --one-hot says when its item is absent, or not known to be there.
NOT_HELD = ("", "false", "f", "0", "0.0", "no", "n", "?", "-", "na", "n/a", "nan", "null", "none")
_MAX_CELLS = 200  # in one list of expressions, on an engine that limits its length


def columns_named(relation: Relation, texts: Sequence[str]) -> list[Column]:
    """The columns with these names, which may be joined by commas."""
    known = [column.name for column in relation.columns]
    return [relation.column(name) for name in names.resolve_list("column", texts, known)]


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
    keys: list[Column]  # with none, each row is a basket
    items: list[Column]
    own: list[Column]  # those of --basket-columns
    quantity: Column | None
    weight: Column | None
    one_hot: bool
    separator: str | None  # of the items in a cell

    @classmethod
    def of(cls, db: Database, relation: Relation, selection: Selection) -> Self:
        """Finds the columns that the options name, and checks that they make baskets."""
        keys, items = columns_named(relation, selection.basket), columns_named(relation, selection.item)
        own = columns_named(relation, selection.basket_columns)
        quantity = None if selection.quantity is None else relation.column(selection.quantity)
        weight = None if selection.weight is None else relation.column(selection.weight)
        if selection.one_hot and not items:
            items = [column for column in relation.columns if column not in (*keys, *own, quantity, weight)]
        separator = None if selection.basket_lines else selection.separator_text
        lines = cls(db, relation, keys, items, own, quantity, weight, selection.one_hot, separator)
        lines._check_shape()
        lines._check_columns()
        return lines

    def _check_shape(self) -> None:
        if not self.items:
            raise InputError("Baskets need both --basket and --item, or --item with lists, or --one-hot.")
        if not self.keys and not self.is_packed:
            raise InputError(
                f"Baskets need both --basket and --item when a line has one item. If {self.items[0].name!r} holds "
                "lists, such as `tea, jam`, add --separator."
            )
        if self.quantity and self.is_packed:
            raise InputError("--quantity needs one item on each line: one --item column, and no lists or --one-hot.")
        if self.separator == "":
            raise InputError("--separator cannot be empty.")
        if self.separator is not None and self.one_hot:
            raise InputError("Give --separator or --one-hot, not both.")

    def _check_columns(self) -> None:
        roles = [("basket", column) for column in self.keys] + [("item", column) for column in self.items]
        roles += [(role, column) for role, column in (("quantity", self.quantity), ("weight", self.weight)) if column]
        roles += [("basket-columns", column) for column in self.own if column not in self.keys]
        first_roles: dict[Column, str] = {}
        for role, column in roles:
            if role in ("quantity", "weight") and not column.is_number:
                found = f"holds text, such as {column.example}" if column.example else "is not one"
                raise InputError(column.fault or f"--{role} needs a column of numbers, and {column.name!r} {found}.")
            if column.kind == "other" and role == "item" and not self.one_hot:
                self._check_array(column)
            elif column.kind == "other":
                option = "one-hot" if role == "item" else role
                raise InputError(f"--{option} needs a column of plain values, and {column.name!r} is not one.")
            if (first := first_roles.setdefault(column, role)) != role:
                raise InputError(f"--{first} and --{role} name the same column, {column.name!r}.")

    def _check_array(self, column: Column) -> None:
        render = self.db.render
        cells = render("datasets/baskets/array_cells", relation=self.relation.sql, column=column)
        fault = InputError(
            f"--item needs a column of plain values or of arrays, and {column.name!r} is neither. "
            "Make it one with --query."
        )
        elements = render.sql.elements(cells, [Sql("basket")])
        if not elements:
            raise fault
        try:
            self.db.check(render.sql.subquery(elements))
        except DatabaseError:
            raise fault from None

    @property
    def is_packed(self) -> bool:
        """Whether a row may hold several items. It may then hold none, and still be a basket."""
        return self.one_hot or self.separator is not None or len(self.items) > 1 or self.items[0].kind == "other"

    @property
    def numbers(self) -> list[Sql]:
        """Those of `quantity` and `weight` that the lines have."""
        return [Sql(role) for role, column in (("quantity", self.quantity), ("weight", self.weight)) if column]

    @property
    def columns(self) -> list[Column]:
        """All that are read."""
        return [column for column in (*self.keys, *self.items, *self.own, self.quantity, self.weight) if column]

    @property
    def has_integer_items(self) -> bool:
        return not self.is_packed and not self.own and self.items[0].kind == "integer" and not self.items[0].written

    @cached_property
    def _fractions(self) -> dict[Column, dict[float, str]]:
        named = self.own if self.one_hot else [*self.items, *self.own]
        return {column: fraction_names(self.db, self.relation, column) for column in named}

    def select(self, *, compact: bool = False) -> Sql:
        """A SELECT of basket, item, quantity and weight. With `compact`, an item that is a whole number stays one."""
        render, item = self.db.render, self.items[0]
        if self.is_packed:
            select = self._unpacked()
        else:
            context = {"item": item, "compact": compact, "fractions": self._fractions[item]}
            select = render("datasets/baskets/lines", lines=self, **context)
        if not self.own:
            return select
        context = {"select": select, "fractions": self._fractions, "mark": MARK, "weekdays": WEEKDAYS}
        return render("datasets/baskets/with_own_columns", lines=self, **context)

    def _unpacked(self) -> Sql:
        plain = [column for column in self.items if column.kind != "other"]
        batch_size = len(self.items) if self.db.dialect.has_lists else _MAX_CELLS
        return self.db.render(
            "datasets/baskets/unpacked",
            lines=self,
            arrays=[column for column in self.items if column.kind == "other"],
            texts=plain if self.separator else [],
            batches=[] if self.separator else chunks(plain, batch_size),
            fractions=self._fractions,
            not_held=NOT_HELD,
        )

    def ranked(self, select: Sql, holdout: float | None, *, keep_names: bool) -> Sql:
        """The same lines with each basket numbered by its name, and marked if --holdout sets it aside."""
        return self.db.render(
            "datasets/baskets/ranked",
            lines=select,
            others=[Sql("item"), *self.numbers],
            by_text=len(self.keys) > 1 or any(key.written or not key.is_number for key in self.keys),
            needs_item=not self.is_packed,
            share=holdout,
            keep_names=keep_names,
        )

    def usable(self, lines: Ident | Sql, held: int | None, names: Ident | Sql | None = None) -> Sql:
        """The lines that have a basket and an item or stand for an empty basket, on one side of the holdout."""
        context = {"others": self.numbers, "held": held, "names": names, "needs_item": not self.is_packed}
        return self.db.render("datasets/baskets/usable", lines=lines, **context)

    def over_source(self, holdout: float | None = None) -> Sql:
        """A SELECT of basket, name, quantity and weight over the source, for the baskets that are mined."""
        select = self.ranked(self.select(), holdout, keep_names=True) if holdout else self.select()
        return self.usable(self.db.render.sql.subquery(select), 0 if holdout else None)


class Snapshot:
    """The lines, read once, so that every step sees the same ones."""

    def __init__(self, lines: Lines, selection: Selection, store: StoreRows, note: Callable[[str], None]) -> None:
        self.lines, db, holdout = lines, lines.db, selection.holdout
        for text in lines.relation.notes_for_names(lines.quantity, lines.weight, *lines.own):
            note(text)
        # A column store keeps the source's own types. The others join best on numbers, so they rank the baskets.
        as_they_are = db.dialect.creates_as_select and not db.dialect.needs_indexes
        compact = as_they_are and lines.has_integer_items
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
        context = {"quantity": lines.quantity, "needs_item": not lines.is_packed}
        [counts] = lines.db.query("datasets/baskets/census", lines=self.stored, **context)
        count, unusable, whole, returns, missing, infinite = map(int, counts)
        if not count:
            raise InputError(f"There are no rows to mine in {lines.relation.label}.")
        if not whole:
            keys, items = (listing([repr(each.name) for each in columns]) for columns in (lines.keys, lines.items))
            wanted = f"both a basket, in {keys}, and an item" if lines.keys else "an item"
            raise InputError(f"No line has {wanted}, in {items}.")
        if infinite and lines.quantity:
            raise InputError(
                f"The quantity {lines.quantity.name!r} is infinite in {counted(infinite, 'line')}. See --where."
            )
        if unusable:
            note(f"Left out: {counted(unusable, 'line')} with no basket{'' if lines.is_packed else ' or no item'}.")
        if returns:
            note(
                f"The quantity is 0 or less in {counted(returns, 'line')}. An item's lines in a basket add up, "
                "and the basket holds it only if the sum is above 0. The basket still counts."
            )
        if missing:
            note(f"There is no quantity in {counted(missing, 'line')}. Such a line adds nothing to its basket.")
        return count - unusable
