"""A corner of a database, with a catalog of its own, so that the user's runs are neither read nor written."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from sqlfuzzy.engines.database import Database, Layout, Row
from sqlfuzzy.engines.render import Sql, literal
from sqlfuzzy.model import names
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.errors import SqlfuzzyError
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Source
from sqlfuzzy.store.catalog import Catalog


class Sandbox(Source):
    """A source whose tables, runs and catalog all have names that start with `prefix`."""

    def __init__(self, outer: Source) -> None:
        super().__init__(None)
        self._outer = outer
        self.prefix = f"selftest_{os.urandom(3).hex()}_"  # short, as a run's name may have only 18 characters
        self._numbers = count(1)

    def _connect(self, *, write: bool, create: bool) -> Database:
        # Not `open`, which would finish an interrupted run of the user's.
        db = self._outer._connect(write=True, create=True)
        db.aliases = {names.RUNS: f"{self.prefix}runs", names.OBJECTS: f"{self.prefix}objects"}
        return db

    @property
    def db(self) -> Database:
        assert self._db is not None
        return self._db

    def relation(self, db: Database, table: str | None, query: str | None = None, where: str | None = None) -> Relation:
        """Here TABLE is one of our own, so it is in the runs' schema and need not be looked for."""
        if table is None:
            return super().relation(db, table, query, where)
        return Relation(table, db.render.spell(db.ident(table)), db.describe_table(db.ident(table)))

    def new_name(self) -> str:
        return f"{self.prefix}{next(self._numbers)}"

    def table(self, layout: Layout, rows: Iterable[Row]) -> str:
        """Creates and fills a table, and returns its name."""
        name = self.new_name()
        self.db.run("engines/statements/create_table", name=self.db.ident(name), layout=layout)
        self.insert(name, rows)
        return name

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        """Inserts rows whose values may be SQL too."""
        render = self.db.render
        spelled = [render.join(value if isinstance(value, Sql) else literal(value) for value in row) for row in rows]
        for batch in chunks(spelled, self.db.dialect.max_values):
            self.db.execute(render.sql.insert_values(self.db.ident(table), batch))

    def objects(self, prefixes: str | tuple[str, ...]) -> list[str]:
        return sorted(name for name in Catalog(self.db).existing() if name.startswith(prefixes))

    def clear(self) -> list[str]:
        """Removes all that was made, and returns the names of what could not be removed."""
        with self.open(write=True) as db:
            catalog, entries = Catalog(db), []
            with suppress(SqlfuzzyError):
                entries = catalog.runs()
            for entry in entries:
                with suppress(SqlfuzzyError):
                    catalog.drop(entry)
            ours = (self.prefix, *(f"{entry.staging_prefix}_" for entry in entries))
            for is_view in (False, True, False):  # a table may have to wait for a view that reads it
                for name in self.objects(ours):
                    with suppress(SqlfuzzyError):
                        db.run("engines/statements/drop", name=db.ident(name), is_view=is_view)
            return self.objects(ours)
