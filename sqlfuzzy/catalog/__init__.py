"""Which runs there are, and which objects each owns. Both tables are logs: rows are only ever added."""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple

from sqlfuzzy import names
from sqlfuzzy.database import Database
from sqlfuzzy.errors import DatabaseError, InputError, listing, unknown
from sqlfuzzy.render import Sql

FORMAT_VERSION = 1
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
    names.OBJECTS: {"run_id": "text", "name": "text", "kind": "text", "state": "text", "definition": "document"},
}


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

    @property
    def spare_name(self) -> str:
        """The prefix of work tables, and of a run that is built to replace another."""
        return f"sqlfuzzy_{self.run_id}"


class Owned(NamedTuple):
    name: str
    kind: str  # table or view
    definition: str | None = None  # a view's SELECT, where a swap will need it


class Catalog:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._runs, self._objects = db.ident(names.RUNS), db.ident(names.OBJECTS)
        self._exists = False

    def existing(self) -> set[str]:
        return {name.lower() for name in self.db.tables(self.db.schema)}

    def runs(self) -> list[Entry]:
        """The runs that are not dropped, oldest first."""
        self._exists = self._exists or self.existing() >= set(_LAYOUTS)
        if not self._exists:
            return []
        with self.db.step(None):
            rows = self.db.query("catalog/runs", runs=self._runs, dropped=STATES.index("dropped"))
        return list({row[0]: Entry(*row[:-1], details=json.loads(row[-1])) for row in rows}.values())  # type: ignore[misc]

    def find(self, name: str | None, data_file: str | None) -> Entry:
        """A finished run: the one named, or else the latest."""
        runs = self.runs()
        runs = [run for run in runs if data_file in (None, run.data_file)] if name is None else self.named(name, runs)
        finished = [run for run in runs if run.state == "finished"]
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

    def free_name(self, wanted: str | None, replacing: bool, runs: list[Entry]) -> str:
        """A name that no run has and whose objects would overwrite nothing."""
        existing, taken = self.existing(), {run.name for run in runs}
        if wanted is None:
            numbered = (f"fuzzy{n}" for n in count(1))
            return next(name for name in numbered if name not in taken and not names.wanted_by(name, existing))
        name = names.run_name(wanted)
        if name in taken and not replacing:
            raise InputError(f"There is a run named {name!r} already. Add --replace, or choose another --name.")
        owned = {each.name for run in runs if run.name == name for each in self.objects(run)}
        if in_the_way := sorted(names.wanted_by(name, existing - owned)):
            raise InputError(
                f"A run named {name!r} would overwrite {listing(in_the_way)}, which it does not own. "
                "Choose another --name."
            )
        return name

    def claim(self, wanted: str | None, replacing: bool, data_file: str | None) -> tuple[Entry, bool]:
        """Starts a run, and says whether another has its name. It needs no lock and no unique key."""
        self._create()
        while True:
            runs = self.runs()
            name = self.free_name(wanted, replacing, runs)
            serial = max((run.serial for run in runs), default=0) + 1
            entry = self.log(Entry(os.urandom(4).hex(), name, serial, data_file=data_file), "running")
            rivals = {run.run_id for run in self.runs() if run.name == name} - {entry.run_id}
            if rivals <= {run.run_id for run in runs}:
                return entry, bool(rivals)
            # Whoever sees a newcomer steps back. If both do, a random pause parts them.
            self.log(entry, "dropped")
            time.sleep(os.urandom(1)[0] / 1000)

    def log(self, entry: Entry, state: str, details: dict[str, Any] | None = None) -> Entry:
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")
        entry = replace(entry, state=state, logged_at=now, details=details or {})
        row = (entry.run_id, entry.name, entry.serial, STATES.index(state), state, entry.format_version, now)
        with self.db.step(None):
            self.db.insert(self._runs, [(*row, entry.data_file, json.dumps(entry.details))])
        return entry

    def objects(self, entry: Entry) -> list[Owned]:
        with self.db.step(None):
            return [Owned(*row) for row in self.db.query("catalog/objects", objects=self._objects, run=entry.run_id)]

    def record(self, entry: Entry, objects: Iterable[Owned], state: str) -> None:
        """Logs objects as `owned`, which must come before making them, or as `gone`."""
        with self.db.step(None):
            self.db.insert(self._objects, [(entry.run_id, *each[:2], state, each.definition) for each in objects])

    def remove(self, entry: Entry, objects: list[Owned]) -> None:
        existing = self.existing()
        removed = []
        try:
            for each in _in_order(objects)[::-1]:
                if each.name in existing:
                    self.db.run("objects/drop", name=self.db.ident(each.name), is_view=each.kind == "view")
                removed.append(each)
        finally:
            self.record(entry, removed, "gone")

    def drop(self, entry: Entry) -> None:
        if entry.format_version > FORMAT_VERSION:
            raise InputError(f"The run {entry.name!r} has format {entry.format_version}. Upgrade sqlfuzzy to drop it.")
        self.log(entry, "dropping")
        self.remove(entry, self.objects(entry))
        self.log(entry, "dropped")

    def swap(self, entry: Entry) -> Entry:
        """Gives a whole run, built under its spare name, its real one. Safe to repeat after a crash."""
        for old in self.runs():
            if old.name == entry.name and old.run_id != entry.run_id:
                self.drop(old)
        spare = [each for each in _in_order(self.objects(entry)) if each.name.startswith(entry.spare_name)]
        final = [Owned(each.name.replace(entry.spare_name, entry.name), each.kind) for each in spare]
        self.record(entry, final, "owned")
        existing = self.existing()
        for old_view in reversed(spare):
            if old_view.kind == "view" and old_view.name in existing:
                self.db.run("objects/drop", name=self.db.ident(old_view.name), is_view=True)
        for before, after in zip(spare, final, strict=True):
            if before.kind == "table" and before.name in existing:
                self.db.execute(self.db.render.sql.rename(self.db.ident(before.name), self.db.ident(after.name)))
            elif before.definition and after.name not in existing:
                select = Sql(before.definition.replace(entry.spare_name, entry.name))
                self.db.run("objects/create_view", name=self.db.ident(after.name), select=select)
        self.record(entry, spare, "gone")
        details = json.loads(json.dumps(entry.details).replace(entry.spare_name, entry.name))
        return self.log(entry, "finished", details)

    def pending_swaps(self) -> list[Entry]:
        return [run for run in self.runs() if run.state == "swapping"]

    def _create(self) -> None:
        for name in sorted(set(_LAYOUTS) - self.existing()):
            try:
                with self.db.step(None):
                    self.db.run("objects/create_table", name=self.db.ident(name), layout=_LAYOUTS[name])
            except DatabaseError as error:
                if name not in self.existing():  # or else another run has just made it
                    raise InputError(
                        f"Cannot create the run's tables here: {error}\n"
                        "Name a place that you may write to with --schema or, for a file, --workspace."
                    ) from None


def _in_order(objects: list[Owned]) -> list[Owned]:
    """Tables before views. `<run>_itemsets` sorts before the one view that reads it, `<run>_rules`."""
    return sorted(objects, key=lambda each: (each.kind == "view", each.name))
