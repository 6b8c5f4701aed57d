"""Which runs there are, and which objects each owns. Both tables are logs: rows are only ever added."""

import json
import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import DatabaseError, InputError, listing, unknown
from sqlfuzzy.model.manifest import Manifest

FORMAT_VERSION = 2
# A run only moves forward through these, so its latest entry is the one furthest along.
STATES = ("running", "swapping", "finished", "dropping", "dropped")
_LAYOUTS = {
    names.RUNS: {
        "run_id": "text",
        "name": "text",
        "serial": "integer",
        "entry": "integer",
        "state": "text",
        "format_version": "integer",
        "logged_at": "text",
        "data_file": "document",
        "details": "document",
    },
    names.OBJECTS: {"run_id": "text", "name": "text", "kind": "text", "state": "text", "seq": "integer"},
}
_LONGEST_SUFFIX = len("_itemset_keys")
_ELSEWHERE = "Name a place that you may write to with --schema or, for a file, --workspace."


@dataclass(frozen=True)
class Entry:
    run_id: str
    name: str
    serial: int
    state: str = "running"
    format_version: int = FORMAT_VERSION
    logged_at: str = ""
    data_file: str | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def manifest(self) -> Manifest:
        """What a finished run stored about itself."""
        return Manifest.from_json(self.details)

    @property
    def spare_name(self) -> str:
        """The prefix of all that the run makes until it is whole. No other object has it."""
        return f"sqlfuzzy_{self.run_id}"


class Owned(NamedTuple):
    name: str
    kind: str  # table or view
    seq: int  # a view comes after what it reads


class Catalog:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._runs, self._objects = db.ident(names.RUNS), db.ident(names.OBJECTS)
        self._made: set[str] = set()

    def existing(self) -> set[str]:
        found = {name.lower() for name in self.db.tables(self.db.schema)}
        self._made = found & set(_LAYOUTS)
        return found

    def runs(self) -> list[Entry]:
        """The runs that are not dropped, oldest first."""
        if names.RUNS not in (self._made or self.existing()):
            return []
        rows = self._read("store/catalog/runs", names.RUNS, dropped=STATES.index("dropped"))
        latest = {row[0]: row for row in rows}.values()
        return [Entry(*row[:-1], details=json.loads(row[-1])) for row in latest]  # type: ignore[misc]

    def state(self, entry: Entry) -> str:
        return next((run.state for run in self.runs() if run.run_id == entry.run_id), "dropped")

    def objects(self, entry: Entry) -> list[Owned]:
        """The objects that have their real names."""
        return [Owned(*row) for row in self._read("store/catalog/objects", names.OBJECTS, run=entry.run_id)]

    def _read(self, template: str, table: str, **context: Any) -> list[Row]:
        try:
            with self.db.step(None):
                return self.db.query(template, table=self.db.ident(table), **context)
        except DatabaseError as error:
            raise _refusal(error, f"The table {table} is not sqlfuzzy's, or may not be read") from None

    def find(self, name: str | None, data_file: str | None) -> Entry:
        """A finished run: the one named, or else the latest."""
        runs = self.runs()
        runs = [run for run in runs if data_file in (None, run.data_file)] if name is None else self.named(name, runs)
        finished = [run for run in runs if run.state == "finished"]
        if swapping := [run for run in runs[-1:] if run.state == "swapping"]:
            raise InputError(
                f"The run {swapping[0].name!r} is being replaced. If that broke off, the next command of an account "
                "that may write here finishes it, within two minutes."
            )
        if not finished and name is not None:
            raise InputError(f"The run {name!r} is unfinished: it is still going, or it broke off and can be dropped.")
        if not finished:
            raise InputError(f"There is no finished run {f'of {data_file}' if data_file else 'here'}. Mine first.")
        if (version := finished[-1].format_version) > FORMAT_VERSION:
            raise InputError(f"The run {finished[-1].name!r} has format {version}. Upgrade sqlfuzzy to read it.")
        return finished[-1]

    def named(self, name: str, runs: list[Entry]) -> list[Entry]:
        if found := [run for run in runs if run.name == name.lower()]:
            return found
        raise unknown("run", name, [run.name for run in runs])

    def free_name(self, wanted: str | None, replacing: bool) -> tuple[str, list[Entry]]:
        """A name that no run has and whose objects would overwrite nothing, and the runs that there are."""
        existing = self.existing()
        runs = self.runs() if self._made else []
        taken = {run.name for run in runs}
        if wanted is None:
            numbered = (f"fuzzy{n}" for n in count(1))
            return next(name for name in numbered if name not in taken and not names.wanted_by(name, existing)), runs
        name = names.run_name(wanted)
        if len(name) > (most := self.db.dialect.max_name_length - _LONGEST_SUFFIX):
            raise InputError(f"On this database, a run's name has {most} characters at most.")
        if name in taken and not replacing:
            raise InputError(f"There is a run named {name!r} already. Add --replace, or choose another --name.")
        self.make_way(name, [run for run in runs if run.name == name], existing)
        return name, runs

    def make_way(self, name: str, old: list[Entry], existing: set[str]) -> None:
        """Raises unless a run of this name can take the place of the old ones."""
        owned = {each.name for run in old for each in self.removable(run, "replace")}
        if in_the_way := sorted(names.wanted_by(name, existing - owned)):
            raise InputError(
                f"A run named {name!r} would overwrite {listing(in_the_way)}, which it does not own. "
                "Choose another --name."
            )

    def removable(self, entry: Entry, verb: str) -> list[Owned]:
        """The run's objects. It raises if they cannot all be dropped."""
        if entry.format_version > FORMAT_VERSION:
            raise InputError(f"The run {entry.name!r} has format {entry.format_version}. Upgrade sqlfuzzy first.")
        objects = self.objects(entry)
        if objects and (select := self.db.render.sql.dependents(self.db.schema, [each.name for each in objects])):
            with self.db.step(None):
                views = sorted(name.strip() for (name,) in self.db.fetch(select))
            if views:
                raise InputError(f"Cannot {verb} the run {entry.name!r}: {listing(views)} reads it. Drop that first.")
        return objects

    def claim(self, run_id: str, wanted: str | None, replacing: bool, data_file: str | None) -> Entry | None:
        """Starts a run. On an engine with no lock, it may meet a rival for the name, and step back."""
        try:
            with self.db.step(None), self.db.exclusively() as alone:
                name, runs = self.free_name(wanted, replacing)
                serial = max((run.serial for run in runs), default=0) + 1
                entry = Entry(run_id, name, serial, data_file=data_file)
                self._create(entry)
                entry = self.log(entry, "running")
                if alone or {run.run_id for run in self.runs() if run.name == name} <= {
                    run.run_id for run in (entry, *runs)
                }:
                    return entry
                self.log(entry, "dropped")
        except DatabaseError as error:
            raise _refusal(error, "Cannot create the run's tables here") from None
        time.sleep(os.urandom(1)[0] / 1000)  # if both have stepped back, this parts them
        return None

    def _create(self, entry: Entry) -> None:
        if names.OBJECTS in self._made:
            self.objects(entry)  # proves that the table is ours, before any row goes in
        for name in sorted(set(_LAYOUTS) - self._made):
            try:
                self.db.run("engines/statements/create_table", name=self.db.ident(name), layout=_LAYOUTS[name])
            except DatabaseError:
                if self.db.dialect.rolls_back_ddl or name not in self.existing():  # or else a rival has made it
                    raise
        self._made = set(_LAYOUTS)

    def log(self, entry: Entry, state: str, details: dict[str, Any] | None = None) -> Entry:
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")
        entry = replace(entry, state=state, logged_at=now, details=details or {})
        row = (entry.run_id, entry.name, entry.serial, STATES.index(state), state, entry.format_version, now)
        with self.db.step(None):
            self.db.insert(self._runs, [(*row, entry.data_file, json.dumps(entry.details))])
        return entry

    def record(self, entry: Entry, objects: Iterable[Owned], state: str) -> None:
        """Logs objects as `owned`, which must come before making them, or as `gone`."""
        with self.db.step(None):
            self.db.insert(self._objects, [_object_row(entry, each, state) for each in objects])

    def create(self, entry: Entry, owned: Owned, statement: Sql) -> None:
        """Makes an object on an engine that cannot rename, so that a crash leaves it and its entry, or neither."""
        row = self.db.render.row(_object_row(entry, owned, "owned"))
        self.db.execute_together([self.db.render.sql.insert_values(self._objects, [row]), statement])

    def drop(self, entry: Entry) -> None:
        if entry.state == "running":
            # If it is still going, it must learn that it is over, and let go of its tables.
            self.log(entry, "dropping")
            self.db.stop_signed(entry.spare_name)
        with self.db.step(None), self.db.exclusively():
            self.remove(entry)

    def remove(self, entry: Entry) -> None:
        """Drops a run, for a caller that has the catalog to itself."""
        objects, at_once = self.removable(entry, "drop"), self.db.dialect.rolls_back_ddl
        if not at_once:
            self.log(entry, "dropping")
        existing = self.existing()
        for each in reversed(objects):
            # An object that still has its spare name never got its real one, which somebody else may have taken since.
            never_renamed = self.db.dialect.renames_tables and spare_twin(entry, each.name, each.kind) in existing
            if each.name in existing and not never_renamed:
                self.db.run("engines/statements/drop", name=self.db.ident(each.name), is_view=each.kind == "view")
            if not at_once:
                self.record(entry, [each], "gone")
        self.remove_spare(entry, existing)
        self.log(entry, "dropped")

    def remove_spare(self, entry: Entry, existing: set[str]) -> None:
        views = sorted((name for name in existing if name.startswith(f"{entry.spare_name}_v_")), reverse=True)
        tables = sorted(name for name in existing if name.startswith(f"{entry.spare_name}_") and name not in views)
        for name in views + tables:
            self.db.run("engines/statements/drop", name=self.db.ident(name), is_view=name in views)


def _object_row(entry: Entry, owned: Owned, state: str) -> Row:
    return entry.run_id, owned.name, owned.kind, state, owned.seq


def spare_twin(entry: Entry, name: str, kind: str) -> str:
    """What an object is called before it gets its real name. A view's name shows that it is one, to `drop`."""
    return entry.spare_name + "_v" * (kind == "view") + name.removeprefix(entry.name)


def _refusal(error: DatabaseError, what: str) -> Exception:
    """Blames the place that the user chose, unless the machine is at fault."""
    if re.search(r"(?i)was lost|\bfull\b|\bspace\b|I/O|IO error|too large|\block|cancel|interrupt", str(error)):
        return error
    return InputError(f"{what}: {error}\n{_ELSEWHERE}")
