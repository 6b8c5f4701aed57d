"""Makes the objects of one run: in scratch space or under spare names, and under their real ones once it is whole."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlfuzzy.engines.database import Database, Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import DatabaseError, SqlfuzzyError
from sqlfuzzy.model.manifest import Manifest
from sqlfuzzy.store.catalog import Catalog, Entry, spare_twin
from sqlfuzzy.store.swap import Move, dropped_meanwhile, finish_swap, swap_in


@dataclass
class _Made:
    suffix: str | None  # a work table has none
    layout: Layout | None = None
    view: Sql | None = None
    indexes: list[Sequence[Sql]] = field(default_factory=list)


class RunWriter:
    def __init__(self, db: Database, name: str | None, replace: bool, data_file: str | None) -> None:
        self.db, self.catalog = db, Catalog(db)
        self._request = (name, replace, data_file)
        self._run_id = os.urandom(4).hex()
        self._claiming = False
        self._made: dict[Ident, _Made] = {}
        self._suffixes: dict[str, str] = {}  # by the spelling of the spare name
        self._count = 0
        if name is not None:
            self.catalog.free_name(name, replace)  # refuse now, not after reading the rows

    @cached_property
    def entry(self) -> Entry:
        # As late as can be, so that most bad input leaves no trace.
        self._claiming = True
        while (entry := self.catalog.claim(self._run_id, *self._request)) is None:
            self._run_id = os.urandom(4).hex()
        self.db.sign(entry.spare_name)
        return entry

    @property
    def prefix(self) -> str:
        return self.entry.spare_name

    def ident(self, suffix: str) -> Ident:
        """The name of an object of the run, until the run is whole."""
        return Ident(*(self.db.scratch() or self.db.schema), f"{self.prefix}_{suffix}")

    def table(self, suffix: str, layout: Layout) -> Ident:
        """A new, empty table of the run."""
        name = self._add(_Made(suffix, layout))
        self.db.run("engines/statements/create_table", name=name, layout=layout)
        return name

    def table_as(self, suffix: str, select: Sql) -> Ident:
        name = self._add(_Made(suffix))
        self.db.run("engines/statements/create_as", name=name, select=select)
        return name

    def view(self, suffix: str, select: Sql) -> Ident:
        """It is made when the run is whole, so until then only another view may read it."""
        if not self.db.dialect.has_views:
            return self.table_as(suffix, select)
        name = self._add(_Made(suffix, view=select))
        self.db.log_ahead(self.db.render("engines/statements/create_view", name=name, select=select))
        return name

    def view_of_source(self, suffix: str, select: Sql, *, keep: bool) -> None:
        """Where it would stop the user from changing their table, it is only logged, unless they ask to keep it."""
        if keep or not self.db.dialect.views_block_changes:
            self.view(suffix, select)
        else:
            self.db.log_ahead(self.db.render("engines/statements/create_view", name=self._real(suffix), select=select))

    def _add(self, made: _Made) -> Ident:
        assert made.suffix is not None
        name = self.ident(made.suffix if made.view is None else f"v_{self._next():04}")
        self._made[name] = made
        self._suffixes[str(self.db.render.spell(name))] = made.suffix
        return name

    def work_table(self, label: str, layout: Layout, select: Sql | None = None) -> tuple[Ident, int]:
        """A table that is gone when the run ends, and how many rows the SELECT put in it."""
        db, label = self.db, f"{label}_{self._next()}"
        if scratch := db.scratch():
            name = Ident(*scratch, f"{label}_{self._run_id}")
        else:
            name = self.ident(label[len(self.prefix) + 1 - db.dialect.max_name_length :])
        at_once = select is not None and db.dialect.creates_as_select
        row_count = db.execute(db.render.sql.create_work(name, layout, select if at_once else None))
        self._made[name] = _Made(None, layout)
        if select is not None and not at_once:
            row_count = db.run("engines/statements/insert", table=name, select=select)
        if select is not None and db.dialect.needs_statistics:
            self.analyze(name)
        return name, row_count

    def index(self, table: Ident, columns: Sequence[Sql]) -> None:
        """Readies a filled table for joins on these columns, on engines that need it."""
        made = self._made.get(table, _Made(None))
        if self.db.dialect.needs_indexes and columns not in made.indexes:
            made.indexes.append(columns)
            self.db.execute(self._index(table, columns, made))
            self.analyze(table)

    def _index(self, table: Ident, columns: Sequence[Sql], made: _Made) -> Sql:
        name = Ident(f"{self.prefix}_i{self._next()}")
        return self.db.render.sql.create_index(name, table, columns, made.layout or {})

    def analyze(self, table: Ident) -> None:
        """Tells the planner what a filled table holds, on engines that do not find out by themselves."""
        if statement := self.db.render.sql.analyze(table):
            with self.db.step(None):
                self.db.execute(statement)

    def drop(self, *tables: Ident) -> None:
        for name in tables:
            del self._made[name]
            with self.db.step(None):
                self.db.run("engines/statements/drop", name=name, is_view=False)

    def with_real_names(self, sql: str) -> str:
        def real(spare: re.Match[str]) -> str:
            suffix = self._suffixes.get(spare[0])
            return spare[0] if suffix is None else str(self.db.render.spell(self._real(suffix)))

        return self._spare_names.sub(real, str(sql))

    @cached_property
    def _spare_names(self) -> re.Pattern[str]:
        before, _, after = str(self.db.render.spell(self.ident("any"))).rpartition("any")
        return re.compile(rf"{re.escape(before)}\w+{re.escape(after)}")

    def finish(self, manifest: Manifest) -> Entry:
        with self.db.step(None):
            if not self.db.scratch():
                self.drop(*[name for name, made in self._made.items() if made.suffix is None])
            kept = sorted(self._made.items(), key=lambda pair: pair[1].view is not None)
            if self._request[1] and not self.db.dialect.rolls_back_ddl:
                self._try_views([(name, made.view) for name, made in kept if made.view])
            moves = [self._move(name, made, made.suffix) for name, made in kept if made.suffix]
            details = json.loads(json.dumps(manifest.to_json()), object_hook=self._renamed)
            return swap_in(self.catalog, self.entry, moves, details)

    def _renamed(self, values: dict[str, Any]) -> dict[str, Any]:
        mentions = {key: value for key, value in values.items() if isinstance(value, str) and self.prefix in value}
        return values | {key: self.with_real_names(value) for key, value in mentions.items()}

    def _try_views(self, views: list[tuple[Ident, Sql]]) -> None:
        """A view that the engine refuses must fail while the old run is still whole."""
        for name, select in views:
            self.db.run("engines/statements/create_view", name=name, select=select)
        for name, _ in reversed(views):
            self.db.run("engines/statements/drop", name=name, is_view=True)

    def _move(self, spare: Ident, made: _Made, suffix: str) -> Move:
        db, name = self.db, self._real(suffix)
        if made.view is not None:
            return self._move_view(name, Sql(self.with_real_names(made.view)))
        rows = db.render("engines/statements/all_rows", relation=spare)
        if db.dialect.renames_tables and not db.scratch():
            statements = [db.render.sql.rename(spare, name, is_view=False)]
        elif made.layout is None or db.dialect.creates_as_select:
            statements = [db.render("engines/statements/create_as", name=name, select=rows)]
        else:
            statements = [
                db.render("engines/statements/create_table", name=name, layout=made.layout),
                db.render("engines/statements/insert", table=name, select=rows),
                *(self._index(name, columns, made) for columns in made.indexes),
            ]
        if not db.dialect.renames_tables:
            statements.append(db.render("engines/statements/drop", name=spare, is_view=False))
        return Move(name.parts[-1], "table", list(map(str, statements)))

    def _move_view(self, name: Ident, select: Sql) -> Move:
        db = self.db
        if db.dialect.rolls_back_ddl or not db.dialect.renames_tables:
            statements = [db.render("engines/statements/create_view", name=name, select=select)]
        else:
            twin = db.ident(spare_twin(self.entry, name.parts[-1], "view"))
            statements = [
                db.render("engines/statements/create_view", name=twin, select=select),
                db.render.sql.rename(twin, name, is_view=True),
            ]
        return Move(name.parts[-1], "view", list(map(str, statements)))

    def _real(self, suffix: str) -> Ident:
        return self.db.ident(f"{self.entry.name}_{suffix}")

    def _next(self) -> int:
        self._count += 1
        return self._count

    def abandon(self) -> None:
        """Removes what the run made. If that fails too, the catalog still lists it for `drop`."""
        failure, entry = sys.exception(), vars(self).get("entry")
        with suppress(SqlfuzzyError), self.db.step(None):
            if scratch := self.db.scratch():
                for table in self.db.tables(scratch):
                    if self._run_id in table:
                        self.db.run("engines/statements/drop", name=Ident(*scratch, table), is_view=False)
        if not self._claiming:
            return
        try:
            existing = self.catalog.existing()
            logged = next((run for run in self.catalog.runs() if run.run_id == self._run_id), None)
            if logged is None:
                if entry is not None:
                    self.catalog.remove_spare(entry, existing)
            elif logged.state == "swapping":
                finish_swap(self.catalog, logged, patience=0)  # the old run is no longer whole
            elif logged.state != "finished":
                self.catalog.drop(logged)
        except SqlfuzzyError:
            if entry is not None and isinstance(failure, DatabaseError):
                raise DatabaseError(f"{failure}\nThe run {entry.name!r} is unfinished. `drop` removes it.") from None
            return
        if entry is not None and isinstance(failure, DatabaseError) and (logged is None or logged.state == "dropping"):
            raise dropped_meanwhile(entry) from None
