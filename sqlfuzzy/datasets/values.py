"""The values that a run mined, read again from its source: a row for each record, with x<o> for the columns asked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql, Text
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.model.terms import Attribute, Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.run import StoredRun

# The columns to read: each one's number o, and its value.
Columns = Mapping[Sql, Sql]


class SourceGoneError(InputError):
    """The rows that a run mined can no longer be read."""


class Label(NamedTuple):
    """A column that tells records apart."""

    column: Sql  # its name in the SELECT
    asked: Columns


class Values(Protocol):
    def value(self, item: Item) -> Sql:
        """What `select` needs to know of the item's column."""

    def labels(self, show: Sequence[str]) -> dict[str, Label]: ...

    def select(self, columns: Columns) -> Sql: ...


def values_of(run: StoredRun) -> Values:
    if run.of_baskets:
        return _BasketValues(run)
    return _TableValues(run) if run.settings.holdout is None else _SplitValues(run)


def place(o: int) -> Sql:
    return Sql(f"{o:d}")


def value_of(db: Database, attribute: Attribute, column: Column) -> Sql:
    return db.render.macros("datasets/table/value").value(attribute, column)


class _TableValues:
    def __init__(self, run: StoredRun) -> None:
        self.run, self.settings, stored = run, run.settings, run.manifest.relation
        self.attributes = run.manifest.attributes
        self.relation = Relation(run.manifest.source, Sql(stored.sql), stored.columns)

    def value(self, item: Item) -> Sql:
        return self._value(self.attributes[item.o - 1])

    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        """By default the first column if it was not mined, as that is where identifiers stand."""
        columns, first = {column.name: column for column in self.relation.columns}, self.relation.columns[0]
        wanted = names.resolve_list("column", show, columns)
        if not wanted and first.kind != "other" and all(each.source != first.name for each in self.attributes):
            wanted = [first.name]
        found = {}
        for o, name in enumerate(wanted, len(self.attributes) + 1):
            column = columns[name]
            attribute = Attribute(name, name, reads="number" if column.is_number and not column.written else "text")
            # As a double, a long identifier would lose digits.
            as_it_is = column.kind == "integer" and not column.written
            value = self.run.db.render.spell(Ident(name)) if as_it_is else self._value(attribute)
            found[name] = Label(Sql(f"x{o:d}"), {place(o): value})
        return found

    def select(self, columns: Columns) -> Sql:
        weight = self.relation.column(self.settings.weight) if self.run.weighted else None
        target = None
        if self.settings.target is not None:
            attributes = {each.name: each for each in self.attributes}
            target = self._value(attributes[names.column_and_term(self.settings.target, attributes)[0]])
        context = {"relation": self.relation.sql, "weight": weight, "target": target}
        return self.run.db.render("datasets/table/table_values", columns=columns, **context)

    def _value(self, attribute: Attribute) -> Sql:
        return value_of(self.run.db, attribute, self.relation.column(attribute.source))


@dataclass
class _SplitValues:
    """Which rows --holdout set aside depends on all their values, so these are read just as the run read them."""

    run: StoredRun

    def value(self, item: Item) -> Sql:
        return Sql(f"x{item.o:d}")

    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        if show:
            raise InputError("--show is not for runs with --holdout, whose rows are known only by their mined values.")
        return {}

    def select(self, columns: Columns) -> Sql:
        mined = Sql(self.run.manifest.values_sql)
        return self.run.db.render(
            "datasets/table/mined_values", columns=columns, select=mined, weighted=self.run.weighted
        )


@dataclass
class _BasketValues:
    run: StoredRun

    def value(self, item: Item) -> Sql:
        return self.run.db.render.spell(Text(item.column))

    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        if show:
            raise InputError("--show is for tables. A basket is shown by its name and the rule's items.")
        return {self.run.settings.basket: Label(Sql("basket"), {})}

    def select(self, columns: Columns) -> Sql:
        return self.run.db.render.macros("datasets/baskets/stored").pivot(self.run, columns)


@contextmanager
def reread(run: StoredRun, items: Iterable[Item], labels: Iterable[Label] = ()) -> Iterator[Ident | Sql]:
    """The values of these items, from the source as it is now."""
    values = values_of(run)
    columns = {place(item.o): values.value(item) for item in items}
    select = values.select(columns | {o: value for label in labels for o, value in label.asked.items()})
    with ExitStack() as stack:
        try:
            relation = stack.enter_context(read_once(run.db, select))
        except (DatabaseError, InputError) as error:
            raise SourceGoneError(f"The source of the run {run.entry.name} can no longer be read: {error}") from None
        yield relation
