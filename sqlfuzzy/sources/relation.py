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

_PART = re.compile(r'"([^"]+)"|`([^`]+)`|([^.]+)')


@dataclass(frozen=True)
class Relation:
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
        """How the file was read, when all columns but these are taken as names, whatever their types."""
        others = tuple(f"{each.name}: " for each in self.columns if each not in numbers)
        return [text for text in self.notes if not text.startswith(others)]


def table_relation(db: Database, table: str | None) -> Relation:
    """A table or view by its name, which may be `schema.table` or, if there is only one, left out."""
    schema, tables = db.source_schema, db.visible_tables()
    if table is None:
        table = _only_table(db, tables)
    if names.find(table, tables) is None and "://" in table:
        raise InputError("A URL cannot name a table here: the table must be in SOURCE's own database.")
    if names.find(table, tables) is None and (parts := _PART.findall(table)):
        *qualifiers, table = ("".join(part) for part in parts)
        if qualifiers and not (schema and qualifiers == ["main"]):  # the source's main, not its workspace's
            schema = (*schema, *qualifiers)[-2:]
            tables = db.tables(schema)
    found = names.find(table, tables)
    if found is None:
        raise unknown("table", table, tables, f"in {'.'.join(schema)}" if schema else "")
    name = Ident(*schema, found)
    with _readable(f"the table {found}"):
        return Relation(found, db.render.spell(name), db.describe_table(name))


def query_relation(db: Database, query: str, over: Relation | None = None) -> Relation:
    """The user's SELECT. It reads a file or a data frame by that one's label, or as `data`."""
    sql = db.render("sources/query", query=Sql(query.strip().rstrip("; \n\t")), over=over)
    with _readable("--query"):
        columns = db.describe(sql)
    if over is None:
        return Relation("the query", sql, columns)
    doubts = {(each.name, "text"): each for each in over.columns if each.kind == "text"}
    for at, column in enumerate(columns):
        if doubt := doubts.get((column.name, column.kind)):
            columns[at] = replace(column, example=doubt.example, fault=doubt.fault)
    return replace(over, label="the query", sql=sql, columns=columns)


def filtered(db: Database, relation: Relation, where: str) -> Relation:
    sql = db.render("sources/where", relation=relation.sql, condition=Sql(where))
    with _readable("--where"):
        db.check(sql)
    return replace(relation, sql=sql)


@contextmanager
def _readable(what: str) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"The database cannot read {what}: {error}") from None


def _only_table(db: Database, tables: list[str]) -> str:
    from sqlfuzzy.store.catalog import Catalog

    catalog = Catalog(db)
    ours = {each.name for run in catalog.runs() for each in catalog.objects(run)}
    theirs = sorted({name for name in tables if name.lower() not in ours and not name.startswith("sqlfuzzy_")})
    if len(theirs) != 1:
        raise InputError(f"Name the table to read: {listing(theirs)}." if theirs else "The database has no tables.")
    return theirs[0]
