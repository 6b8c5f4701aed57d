"""Tables that belong to no run, and vanish with the connection."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import DatabaseError


def scratch_table(db: Database, label: str) -> Ident:
    """Returns a free name for a table, on an engine that has scratch space."""
    scratch = db.scratch()
    assert scratch is not None
    return Ident(*scratch, f"{label}_{os.urandom(4).hex()}")


@contextmanager
def read_once(db: Database, select: Sql) -> Iterator[Ident | Sql]:
    """Yields a relation with the rows of a SELECT. It needs no right to write, and no other user can read it.

    It is a copy if the engine has scratch space, so that a file is parsed once, and otherwise a subquery.
    """
    if db.scratch() is None:
        subquery = db.render.sql.subquery(select)
        db.query("engines/statements/no_rows", relation=subquery)
        yield subquery
        return
    copy = scratch_table(db, "copy")
    db.run("engines/statements/create_as", name=copy, select=select)
    try:
        yield copy
    finally:
        with suppress(DatabaseError):
            db.run("engines/statements/drop", name=copy, is_view=False)
