"""Gives the objects of a whole run their real names, in the place of any run that it replaces."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlfuzzy.catalog import Catalog, Entry, Owned, spare_twin
from sqlfuzzy.database import Database
from sqlfuzzy.errors import DatabaseError, InputError, SqlfuzzyError
from sqlfuzzy.render import Sql

# On an engine with no lock, a swap counts as broken after this many seconds.
PATIENCE = 120


class Move(NamedTuple):
    name: str
    kind: str
    statements: list[str]  # they rename or copy a table, or create a view


def swap_in(catalog: Catalog, entry: Entry, moves: list[Move], details: dict[str, Any]) -> Entry:
    db = catalog.db
    with db.exclusively() as alone:
        existing = catalog.existing()
        runs = catalog.runs()
        if not any(run.run_id == entry.run_id and run.state == "running" for run in runs):
            raise dropped_meanwhile(entry)
        old = _holders(catalog, entry, runs)
        catalog.make_way(entry.name, old, existing)
        if old and not db.dialect.rolls_back_ddl:
            # From here on the old run is not whole, so whoever comes next must be able to finish.
            plan = {"moves": moves, "details": details, "schema": db.schema}
            swapping = catalog.log(entry, "swapping", plan)
            if not alone and any(run.run_id != entry.run_id for run in _swapping(catalog, entry.name)):
                catalog.remove(swapping)
                raise InputError(f"Another run is replacing {entry.name!r} right now. Mine again when it is done.")
            finished = _resume(catalog, swapping)
        else:
            for run in old:
                catalog.remove(run)
            _move(catalog, entry, moves)
            finished = catalog.log(entry, "finished", details)
        earlier = _end_earlier_attempts(catalog, entry) if len(runs) > 1 else []
    for run in earlier:
        with suppress(SqlfuzzyError):  # `drop` can still remove it
            catalog.drop(run)
    return finished


def _end_earlier_attempts(catalog: Catalog, entry: Entry) -> list[Entry]:
    """Before the lock is let go: or else one could still take this run's place, and then be dropped itself."""
    same_name = [run for run in catalog.runs() if run.name == entry.name and run.serial < entry.serial]
    earlier = [run for run in same_name if run.state in ("running", "dropping")]
    for run in earlier:
        catalog.log(run, "dropping")
    return earlier


def finish_broken_swaps(db: Database) -> None:
    """An account that may not write goes on without, and can read every other run."""
    if not db.dialect.rolls_back_ddl:
        catalog = Catalog(db)
        with suppress(SqlfuzzyError):
            for entry in catalog.runs():
                if entry.state == "swapping" and tuple(entry.details["schema"]) == db.schema:
                    finish_swap(catalog, entry, PATIENCE)


def finish_swap(catalog: Catalog, entry: Entry, patience: float) -> None:
    age = datetime.now(UTC) - datetime.fromisoformat(entry.logged_at).replace(tzinfo=UTC)
    with catalog.db.exclusively() as alone:
        if (alone or age.total_seconds() >= patience) and catalog.state(entry) == "swapping":
            _resume(catalog, entry)


def dropped_meanwhile(entry: Entry) -> DatabaseError:
    return DatabaseError(f"The run {entry.name!r} was dropped or replaced while it was being mined.")


def _swapping(catalog: Catalog, name: str) -> list[Entry]:
    return [run for run in catalog.runs() if (run.name, run.state) == (name, "swapping")]


def _holders(catalog: Catalog, entry: Entry, runs: list[Entry]) -> list[Entry]:
    """The other runs whose objects have the names that this one needs."""
    return [run for run in runs if run.name == entry.name and run.run_id != entry.run_id and catalog.objects(run)]


def _resume(catalog: Catalog, entry: Entry) -> Entry:
    """Safe to repeat after a crash at any point."""
    for run in catalog.runs():
        if run.name == entry.name and run.run_id != entry.run_id and run.state != "running":
            catalog.remove(run)
    for run in _holders(catalog, entry, catalog.runs()):
        catalog.remove(run)
    existing, owned = catalog.existing(), {each.name for each in catalog.objects(entry)}
    moves = [Move(*move) for move in entry.details["moves"]]
    begun = {move.name for move in moves} & existing & owned
    half_copied = {name for name in begun if spare_twin(entry, name) in existing}
    for name in half_copied if not catalog.db.dialect.renames_tables else ():
        catalog.db.run("objects/drop", name=catalog.db.ident(name), is_view=False)
    _move(catalog, entry, moves, done=begun - half_copied)
    return catalog.log(entry, "finished", entry.details["details"])


def _move(catalog: Catalog, entry: Entry, moves: list[Move], done: set[str] | None = None) -> None:
    db = catalog.db
    owned = [Owned(move.name, move.kind, seq) for seq, move in enumerate(moves)]
    # A name is logged as it is taken, unless a rollback or a spare twin will show that it never was.
    late = [each for each in owned if each.kind == "view" or not db.dialect.renames_tables]
    late = [] if db.dialect.rolls_back_ddl else late
    catalog.record(entry, [each for each in owned if each not in late], "owned")
    for each, move in zip(owned, moves, strict=True):
        if move.name not in (done or ()):
            statements = list(map(Sql, move.statements))
            if each in late:
                catalog.create(entry, each, statements.pop(0))
            for statement in statements:
                db.execute(statement)
