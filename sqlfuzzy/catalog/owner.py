"""Makes the objects of one run, logging each in the catalog first, so that a broken run can be removed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from sqlfuzzy.catalog import Catalog, Entry, Owned
from sqlfuzzy.database import Database, Layout
from sqlfuzzy.errors import DatabaseError, SqlfuzzyError
from sqlfuzzy.render import Ident, Sql


class Owner:
    def __init__(self, db: Database, name: str | None, replace: bool, data_file: str | None) -> None:
        self.db, self.catalog = db, Catalog(db)
        self._request = (name, replace, data_file)
        self._work: dict[Ident, bool] = {}  # is it in the catalog?
        self._work_made = 0
        self._layouts: dict[Ident, Layout] = {}
        if name is not None:
            self.catalog.free_name(name, replace, self.catalog.runs())  # refuse now, not after reading the rows

    @cached_property
    def _claim(self) -> tuple[Entry, bool]:
        # As late as can be, so that most bad input leaves no trace.
        return self.catalog.claim(*self._request)

    @property
    def entry(self) -> Entry:
        return self._claim[0]

    @property
    def prefix(self) -> str:
        entry, replacing = self._claim
        return entry.spare_name if replacing else entry.name

    def ident(self, suffix: str) -> Ident:
        return self.db.ident(f"{self.prefix}_{suffix}")

    def table(self, suffix: str, layout: Layout) -> Ident:
        """A new, empty table of the run."""
        name = self.ident(suffix)
        self._create(Owned(name.parts[-1], "table"), self.db.render("objects/create_table", name=name, layout=layout))
        return name

    def table_as(self, suffix: str, select: Sql) -> Ident:
        name = self.ident(suffix)
        self._create(Owned(name.parts[-1], "table"), self.db.render("objects/create_as", name=name, select=select))
        return name

    def view(self, suffix: str, select: Sql) -> Ident:
        if not self.db.dialect.has_views:
            return self.table_as(suffix, select)
        name = self.ident(suffix)
        owned = Owned(name.parts[-1], "view", str(select) if self._claim[1] else None)
        self._create(owned, self.db.render("objects/create_view", name=name, select=select))
        return name

    def work(self, label: str, layout: Layout, select: Sql | None = None) -> tuple[Ident, int]:
        """A table that is gone when the run ends, and how many rows the SELECT put in it."""
        self._work_made += 1
        label = f"{label}_{self._work_made}"
        scratch = self.db.scratch()
        name = Ident(*scratch, label) if scratch else self.db.ident(f"{self.entry.spare_name}_{label}")
        at_once = select is not None and self.db.dialect.creates_as_select
        statement = self.db.render.sql.create_work(name, layout, select if at_once else None)
        row_count = self.db.execute(statement) if scratch else self._create(Owned(name.parts[-1], "table"), statement)
        self._work[name] = not scratch
        self._layouts[name] = layout
        if select is not None and not at_once:
            row_count = self.db.run("objects/insert", table=name, select=select)
        if select is not None and self.db.dialect.needs_statistics:
            self.analyze(name)
        return name, row_count

    def index(self, table: Ident, columns: Sequence[Sql]) -> None:
        """Readies a filled table for joins on these columns, on engines that need it."""
        if self.db.dialect.needs_indexes:
            self._work_made += 1
            name = Ident(f"sqlfuzzy_{self.entry.run_id}_i{self._work_made}")
            layout = self._layouts.get(table, {})
            self.db.execute(self.db.render.sql.create_index(name, table, columns, layout))
            self.analyze(table)

    def analyze(self, table: Ident) -> None:
        """Tells the planner what a filled table holds, on engines that do not find out by themselves."""
        if statement := self.db.render.sql.analyze(table):
            with self.db.step(None):
                self.db.execute(statement)

    def drop_work(self, *tables: Ident) -> None:
        logged = []
        for table in tables:
            if self._work.pop(table):
                logged.append(Owned(table.parts[-1], "table"))
            else:
                self.db.run("objects/drop", name=table, is_view=False)
        if logged:
            self.catalog.remove(self.entry, logged)

    def drop_view(self, suffix: str) -> None:
        self.catalog.remove(self.entry, [Owned(f"{self.prefix}_{suffix}", "view")])

    def finish(self, details: dict[str, Any]) -> Entry:
        self.drop_work(*self._work)
        if all(run.run_id != self.entry.run_id or run.state != "running" for run in self.catalog.runs()):
            raise DatabaseError(f"The run {self.entry.name!r} was dropped or replaced while it was being mined.")
        if not self._claim[1]:
            return self.catalog.log(self.entry, "finished", details)
        return self.catalog.swap(self.catalog.log(self.entry, "swapping", details))

    def abandon(self) -> None:
        """Removes what the run made. If that fails too, the catalog still lists it for `drop`."""
        if "_claim" in vars(self):
            with suppress(SqlfuzzyError):
                states = {run.state for run in self.catalog.runs() if run.run_id == self.entry.run_id}
                # Once a swap has begun the old run may be gone, so the next command finishes the swap instead.
                if not states & {"swapping", "finished"}:
                    self.catalog.drop(self.entry)

    def _create(self, owned: Owned, statement: Sql) -> int:
        self.catalog.record(self.entry, [owned], "owned")
        try:
            return self.db.execute(statement)
        except DatabaseError:
            # The name may be somebody else's.
            with suppress(DatabaseError):
                self.catalog.record(self.entry, [owned], "gone")
            raise
