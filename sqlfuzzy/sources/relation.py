"""The rows to mine: a table, a query or a file, as something that can follow FROM."""

from dataclasses import dataclass, replace

from sqlfuzzy import names
from sqlfuzzy.database import Column, Database
from sqlfuzzy.errors import DatabaseError, InputError, listing, unknown
from sqlfuzzy.render import Ident, Sql


@dataclass(frozen=True)
class Relation:
    label: str  # for messages
    sql: Sql
    columns: list[Column]
    # It cannot be read once this connection closes, so a run keeps a copy as <run>_source.
    fleeting: bool = False

    def column(self, name: str) -> Column:
        columns = {column.name: column for column in self.columns}
        return columns[names.resolve("column", name, columns, f"in {self.label}")]


def table_relation(db: Database, table: str | None, schema: tuple[str, ...] = ()) -> Relation:
    """A table or view by its name, which may be `schema.table` or, if there is only one, left out."""
    tables = db.tables(schema)
    if table is None:
        table = _only_table(db, tables)
    if names.find(table, tables) is None and "." in table:
        *qualifiers, table = (part.strip('"`') for part in table.split("."))
        schema = (*schema, *qualifiers)
        tables = db.tables(schema)
    found = names.find(table, tables)
    if found is None:
        raise unknown("table", table, tables, f"in {'.'.join(schema)}" if schema else "")
    return _described(db, found, db.render.spell(Ident(*schema, found)), f"the table {found}")


def query_relation(db: Database, query: str, over: Relation | None = None) -> Relation:
    """The user's SELECT. It reads a file or a data frame by that one's label, or as `data`."""
    sql = db.render("source/query", query=Sql(query.strip().rstrip("; \n\t")), over=over)
    return replace(_described(db, "the query", sql, "--query"), fleeting=bool(over and over.fleeting))


def filtered(db: Database, relation: Relation, where: str) -> Relation:
    sql = db.render("source/where", relation=relation.sql, condition=Sql(where))
    _described(db, relation.label, sql, "--where")
    return replace(relation, sql=sql)


def _described(db: Database, label: str, sql: Sql, what: str) -> Relation:
    try:
        return Relation(label, sql, db.describe(sql))
    except DatabaseError as error:
        raise InputError(f"The database cannot read {what}: {error}") from None


def _only_table(db: Database, tables: list[str]) -> str:
    from sqlfuzzy.catalog import Catalog

    catalog = Catalog(db)
    ours = {names.RUNS, names.OBJECTS, *(each.name for run in catalog.runs() for each in catalog.objects(run))}
    theirs = sorted(name for name in tables if name.lower() not in ours)
    if len(theirs) != 1:
        raise InputError(f"Name the table to read: {listing(theirs)}." if theirs else "The database has no tables.")
    return theirs[0]
