"""The rows to mine: a table, a query or a file, as something that can follow FROM."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError, listing, unknown
from sqlfuzzy.store.catalog import Catalog

_NAME_PART = re.compile(r'"([^"]+)"|`([^`]+)`|([^.]+)')


@dataclass(frozen=True)
class Relation:
    """The SQL that reads some rows, and their columns."""

    label: str  # for messages
    sql: Sql
    columns: list[Column]
    # It cannot be read once this connection closes, so a run keeps a copy as <run>_source.
    is_temporary: bool = False
    in_order: bool = False  # its rows come in the same order at every reading
    notes: tuple[str, ...] = ()  # how a file was read

    def column(self, name: str) -> Column:
        columns = {column.name: column for column in self.columns}
        return columns[names.resolve("column", name, columns, f"in {self.label}")]

    def notes_for_names(self, *numbers: Column | None) -> list[str]:
        """Returns the notes that still hold when all columns but these are taken as names, whatever their types."""
        others = tuple(f"{each.name}: " for each in self.columns if each not in numbers)
        return [text for text in self.notes if not text.startswith(others)]


def table_relation(db: Database, table: str | None) -> Relation:
    """Returns a table or view by its name, which may be `schema.table` or, if there is only one, left out."""
    schema, tables = db.source_schema, db.visible_tables()
    if table is None:
        table = _only_table(db, tables)
    if names.find(table, tables) is None and "://" in table:
        raise InputError("A URL cannot name a table here: the table must be in SOURCE's own database.")
    qualifiers: list[str] = []
    if names.find(table, tables) is None and (parts := _NAME_PART.findall(table)):
        *qualifiers, table = ("".join(part) for part in parts)
        # On a workspace's source, main is the source's own.
        if qualifiers and not (len(schema) == 1 and qualifiers == ["main"]):
            schema = (*schema[: max(2 - len(qualifiers), 0)], *qualifiers)[-2:]
            tables = db.tables(schema)
    found = names.find(table, tables)
    if found is None:
        raise unknown("table", table, tables, f"in {'.'.join(schema)}" if schema else "")
    name = Ident(found) if not qualifiers and found in db.unqualified_tables() else Ident(*schema, found)
    with _blame_input(f"the table {found}"):
        return Relation(found, db.as_users(name), db.describe_table(name))


def query_relation(db: Database, query: str, over: Relation | None = None) -> Relation:
    """Returns the rows of the user's SELECT. It reads a file or a data frame by that one's label, or as `data`."""
    sql = db.as_users(db.render("sources/query", query=Sql(query.strip().rstrip("; \n\t")), over=over))
    with _blame_input("--query"):
        db.check_user_sql(query)
        columns = db.describe(sql)
    if over is None:
        return Relation("the query", sql, columns)
    text_columns = {(each.name, "text"): each for each in over.columns if each.kind == "text"}
    for at, column in enumerate(columns):
        if original := text_columns.get((column.name, column.kind)):
            columns[at] = replace(column, example=original.example, fault=original.fault)
    # A join or a GROUP BY may give its rows in another order each time.
    return replace(over, label="the query", sql=sql, columns=columns, in_order=False)


def filtered(db: Database, relation: Relation, where: str) -> Relation:
    """Returns the rows that meet the user's condition."""
    sql = db.as_users(db.render("sources/where", relation=relation.sql, condition=Sql(where)))
    with _blame_input("--where"):
        db.check_user_sql(where)
        db.check(sql)
    return replace(relation, sql=sql)


@contextmanager
def _blame_input(what: str) -> Iterator[None]:
    """Reports the database's failure to read something as a fault in the user's input."""
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"The database cannot read {what}: {error}") from None


def _only_table(db: Database, tables: list[str]) -> str:
    """Returns the name of the only table that belongs to no run, or raises."""
    catalog = Catalog(db)
    ours = {each.name for run in catalog.runs() for each in catalog.objects(run)}
    others = sorted({name for name in tables if name.lower() not in ours and not name.startswith("sqlfuzzy_")})
    if len(others) != 1:
        raise InputError(f"Name the table to read: {listing(others)}." if others else "The database has no tables.")
    return others[0]
