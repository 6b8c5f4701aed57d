"""A server that is only read: its rows are copied to a DuckDB workspace, and mined there."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.scratch import scratch_table
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import PathLike, Source
from sqlfuzzy.sources.workspace import Workspace


class ServerCopy(Workspace):
    """The server runs --query and --where. A column that the run does not need is not fetched, and is NULL."""

    def __init__(self, server: Source, workspace: PathLike, schema: str | None) -> None:
        super().__init__(workspace, schema)
        self._server = server
        self._selection = Selection()
        self._spec: Sequence[Attribute] | None = None

    def choose_columns(self, selection: Selection, spec: Sequence[Attribute] | None) -> None:
        self._selection, self._spec = selection, spec

    def _rows(self, db: Database, table: str | None) -> Relation:
        return self.relation(db, table)

    def relation(self, db: Database, table: str | None, query: str | None = None, where: str | None = None) -> Relation:
        # Not `open`, which would finish an interrupted run of the server's own, and so write to it.
        with closing(self._server._connect(write=False, create=False)) as server:
            server.use_timezone(db.render.timezone)
            relation = self._server.relation(server, table, query, where)
            needed = _needed(relation.columns, self._selection, self._spec)
            copy = scratch_table(db, "server")
            db.run("sources/copy/create", table=copy, columns=needed)
            select = server.render("sources/copy/fetch", relation=relation.sql, columns=needed)
            with closing(server.stream(select)) as batches:
                db.insert(copy, (tuple(map(_as_text, row)) for batch in batches for row in batch))
        columns = [replace(column, has_timezone=False) for column in relation.columns]
        sql = db.render("sources/copy/read", table=copy, columns=relation.columns, needed=needed)
        return Relation(relation.label, sql, columns, is_temporary=True, in_order=True)


def _needed(columns: list[Column], selection: Selection, spec: Sequence[Attribute] | None) -> list[Column]:
    """Returns the columns that the run may read."""
    known = [column.name for column in columns]
    roles = [selection.weight, selection.quantity, selection.mean, getattr(selection, "appended_by", None)]
    named = _named([*filter(None, roles), *selection.basket, *selection.item, *selection.basket_columns], known)
    if selection.of_baskets and not selection.one_hot:
        return [column for column in columns if column.name in named] or columns[:1]
    sources = {attribute.name: attribute.source for attribute in spec or ()}
    mined = set(known) if spec is None or selection.of_baskets else _named(list(sources.values()), known)
    if selection.columns:
        wanted = [*selection.columns, selection.target or "", (selection.target or "").partition("=")[0]]
        wanted += [sources[name] for name in _named(wanted, list(sources))]
        # A name such as day_month may be a part of the column `day`.
        wanted += [
            name.rpartition("_")[0] for text in wanted for name in text.split(",") if not names.find(name, known)
        ]
        mined &= _named(wanted, known)
    mined -= _named(selection.exclude, known)
    plain = [column for column in columns if column.kind != "other"]
    return [column for column in plain if column.name in mined | named] or plain[:1]


def _named(texts: Sequence[str], known: list[str]) -> set[str]:
    """Returns the known names among some that may be joined by commas. The miner refuses the others."""
    found = set()
    for text in texts:
        try:
            found.update(names.resolve_list("column", [text], known))
        except ValueError:
            found.update(filter(None, (names.find(part, known) for part in text.split(","))))
    return found


def _as_text(value: object) -> str | None:
    if isinstance(value, list):
        return json.dumps(value, default=str)
    return None if value is None else str(value)
