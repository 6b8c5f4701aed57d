"""Other rows than those mined, read as the run's saved terms need them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sqlfuzzy.datasets.baskets.stored import basket_values
from sqlfuzzy.datasets.table.attributes import reading
from sqlfuzzy.datasets.values import value_of
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Item
from sqlfuzzy.sources.basket_file import is_like, rows_to_mine
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Source
from sqlfuzzy.sources.workspace import Workspace
from sqlfuzzy.store.run import StoredRun

T = TypeVar("T")


def with_rows(
    run: StoredRun, source: Source, table: object, query: str | None, where: str | None, work: Callable[[Relation], T]
) -> T:
    """Does the work on TABLE, which is a table beside the run or, on DuckDB, a data file or a data frame."""
    db, settings = run.db, run.settings

    def read(rows: Source) -> T:
        lines = settings.basket_lines and is_like(rows, run.entry.data_file or "")
        selection = Selection(query=query, where=where, basket_lines=lines, separator=settings.separator)
        return rows.attempt(lambda: work(rows_to_mine(rows, db, None, selection)))

    if table is None and query is None:
        raise InputError("Name the rows to score: a TABLE, or --query.")
    if table is None:
        return read(source)
    if isinstance(table, str) and not _is_file(source, db, table):
        # A workspace would take the name for a sheet of the file that was mined.
        return work(Source.relation(source, db, table, query, where))
    other = locate(table)
    if db.dialect.name != "duckdb" or not isinstance(other, Workspace):
        raise InputError(
            "The rows to score must be in the run's own database. With DuckDB they may be a data file or a data frame."
        )
    return read(other)


def _is_file(source: Source, db: Database, table: str) -> bool:
    if names.find(table, db.visible_tables()):
        return False
    # Beside a data file, a name with a dot is taken for a file, so that a mistyped one is reported as missing.
    return Path(table).expanduser().is_file() or (isinstance(source, Workspace) and "." in table)


class NewValues:
    """A SELECT with a row for each record: `record_key`, and x<o> for the items' columns."""

    def __init__(self, run: StoredRun, relation: Relation, key: Column, items: Sequence[Item]) -> None:
        self.items = {item: item for item in items}  # each as it must be matched in these rows
        self.attributes = list(run.manifest.attributes)
        places, source = sorted({item.o for item in items}), relation.sql
        if run.of_baskets:
            source = run.db.render.sql.subquery(basket_values(run, items, relation, key))
            key = replace(key, name="basket", written=key.written and "basket")
            columns = {o: Sql(f"x{o:d}") for o in places}
        else:
            columns = {o: self._value(run.db, relation, o) for o in places}
        self.select = run.db.render("scoring/new_values", key=key, columns=columns, relation=source)

    def _value(self, db: Database, relation: Relation, o: int) -> Sql:
        items = [item for item in self.items if item.o == o]
        attribute = self.attributes[o - 1] = replace(self.attributes[o - 1], terms=tuple(i.definition for i in items))
        column = relation.column(attribute.source)
        if attribute.reads == "number" and column.kind == "text":
            found = db.query("scoring/any_value", relation=relation.sql, column=column)
            if not found:  # a file's empty column has no type
                return db.render.sql.to_double(None)
            held = "dates or times" if attribute.part else "numbers"
            raise InputError(
                column.fault
                or f"The run's terms need {held} in {column.name!r}, but in {relation.label} it holds text, "
                f"such as {column.example or repr(found[0][0])}."
            )
        if reading(attribute, column) == "text" and attribute.reads == "number" and not column.is_number:
            raise InputError(f"The run's terms need numbers in {column.name!r}, but in {relation.label} it has none.")
        # Whole numbers turn into fractions once one is missing, and 1.0 is still the category 1.
        whole = all(_is_whole(value) for item in items for value in item.definition.arguments)
        if attribute.reads == "text" and column.kind in ("number", "float") and whole:
            attribute = replace(attribute, reads="number")
            self.items.update((item, _with_numbers(item)) for item in items)
        return value_of(db, attribute, column)


def _is_whole(value: object) -> bool:
    text = str(value)
    return text.removeprefix("-").isdecimal() and len(text) < 16 and str(int(text)) == text


def _with_numbers(item: Item) -> Item:
    return replace(item, definition=replace(item.definition, arguments=tuple(map(float, item.definition.arguments))))
