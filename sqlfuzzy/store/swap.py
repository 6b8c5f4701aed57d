"""Gives the objects of a whole run their real names, in the place of any run that it replaces."""

import re
from collections.abc import Container
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.errors import DatabaseError, InputError, SqlfuzzyError
from sqlfuzzy.store.catalog import Catalog, Entry, Owned, staging_name

# On an engine with no lock, a swap counts as broken after this many seconds.
SWAP_TIMEOUT_SECONDS = 120


class Move(NamedTuple):
    """How one object gets its real name."""

    name: str
    kind: str
    statements: list[str]  # they create, copy or rename it
    in_place: str = ""  # for a view: the statement that makes the old run's view read the staged tables


def swap_in(catalog: Catalog, entry: Entry, moves: list[Move], details: dict[str, Any]) -> Entry:
    """Removes any run of the same name, makes the moves, and returns the run's finished entry."""
    db = catalog.db
    with db.exclusively() as is_locked:
        existing = catalog.existing()
        runs = catalog.runs()
        if not any(run.run_id == entry.run_id and run.state == "running" for run in runs):
            raise dropped_meanwhile(entry)
        old = _runs_holding_names(catalog, entry, runs)
        catalog.check_replaceable(entry.name, old, existing)
        if _same_name(entry, runs) and not db.dialect.rolls_back_ddl:
            # From here on the old run is not whole, so whoever comes next must be able to finish.
            entry = catalog.log(entry, "swapping", {"moves": moves, "details": details, "schema": db.schema})
            if not is_locked:
                _yield_to_other_swap(catalog, entry)
            _resume(catalog, entry)
        else:
            in_use = [name for run in old for name in catalog.views_in_use(run) if name in existing]
            _take_over(db, [move for move in moves if move.name in in_use])
            for run in old:
                catalog.remove(run, spared=in_use)
            _move(catalog, entry, moves, existing, done=in_use)
        ended = _end_other_attempts(catalog, entry, is_locked) if len(runs) > 1 else []
        finished = catalog.log(entry, "finished", details)
    _drop_if_possible(catalog, ended)
    return finished


def _take_over(db: Database, views: list[Move]) -> None:
    """Points the old run's views at the new tables, which they then follow through their renaming."""
    for view in views:
        try:
            db.execute(Sql(view.in_place))
        except DatabaseError as error:
            if not re.search("view column|columns from view", str(error)):
                raise
            raise InputError(
                f"Another view reads {view.name}, which would have other columns in the new run. Drop that view first."
            ) from None


def _yield_to_other_swap(catalog: Catalog, entry: Entry) -> None:
    """Raises if another run is swapping. Each logs its state before it looks, so of two, one sees the other."""
    runs = catalog.runs()
    if any(run.state == "swapping" for run in _same_name(entry, runs)):
        catalog.log(entry, "dropping")
        raise InputError(f"Another run is replacing {entry.name!r} right now. Mine again when it is done.")
    if not any(run.run_id == entry.run_id and run.state == "swapping" for run in runs):
        raise dropped_meanwhile(entry)


def _end_other_attempts(catalog: Catalog, entry: Entry, is_locked: bool) -> list[Entry]:
    """Marks earlier and broken runs of this name as dropping, so that none can still take this run's place."""
    broken = ("swapping", "dropping") if is_locked else ("dropping",)
    ended = [
        run
        for run in _same_name(entry, catalog.runs())
        if run.state in broken or (run.state == "running" and run.serial < entry.serial)
    ]
    for run in ended:
        catalog.log(run, "dropping")
    return ended


def _drop_if_possible(catalog: Catalog, runs: list[Entry]) -> None:
    for run in runs:
        with suppress(SqlfuzzyError):  # `drop` can still remove it
            catalog.drop(run)


def finish_broken_swaps(db: Database) -> None:
    """Finishes the swaps that a crash broke off. An account that may not write skips them, and reads other runs."""
    if not db.dialect.rolls_back_ddl:
        catalog = Catalog(db)
        with suppress(SqlfuzzyError):
            for entry in catalog.runs():
                if entry.state == "swapping" and tuple(entry.details["schema"]) == db.schema:
                    finish_swap(catalog, entry, SWAP_TIMEOUT_SECONDS)


def finish_swap(catalog: Catalog, entry: Entry, min_age_seconds: float) -> None:
    """Finishes a swap that broke off. With no lock, only its age shows that nobody is still at it."""
    age = datetime.now(UTC) - datetime.fromisoformat(entry.logged_at).replace(tzinfo=UTC)
    with catalog.db.exclusively() as is_locked:
        if not (is_locked or age.total_seconds() >= min_age_seconds) or catalog.state(entry) != "swapping":
            return
        _resume(catalog, entry)
        ended = _end_other_attempts(catalog, entry, is_locked)
        catalog.log(entry, "finished", entry.details["details"])
    _drop_if_possible(catalog, ended)


def dropped_meanwhile(entry: Entry) -> DatabaseError:
    return DatabaseError(f"The run {entry.name!r} was dropped or replaced while it was being mined.")


def _same_name(entry: Entry, runs: list[Entry]) -> list[Entry]:
    return [run for run in runs if run.name == entry.name and run.run_id != entry.run_id]


def _runs_holding_names(catalog: Catalog, entry: Entry, runs: list[Entry]) -> list[Entry]:
    """Returns the other runs whose objects have the names that this one needs."""
    return [run for run in _same_name(entry, runs) if catalog.objects(run)]


def _resume(catalog: Catalog, entry: Entry) -> None:
    """Does what is left of a swap. It is safe to repeat after a crash at any point."""
    for run in _runs_holding_names(catalog, entry, catalog.runs()):
        catalog.remove(run)
    existing = catalog.existing()
    begun = [each for each in catalog.objects(entry) if each.name in existing]
    half_copied = {each.name for each in begun if staging_name(entry, each.name, each.kind) in existing}
    if not catalog.db.dialect.renames_tables:
        for name in half_copied:
            catalog.db.run("engines/statements/drop", name=catalog.db.ident(name), is_view=False)
    moves = [Move(*move) for move in entry.details["moves"]]
    _move(catalog, entry, moves, existing, done={each.name for each in begun} - half_copied)


def _move(catalog: Catalog, entry: Entry, moves: list[Move], existing: set[str], done: Container[str] = ()) -> None:
    """Makes the moves that are not done, and logs each object as the run's."""
    db = catalog.db
    owned = [Owned(move.name, move.kind, seq) for seq, move in enumerate(moves)]
    # Log a name ahead only if a rollback or a staged object can show that it was never taken; else log it when taken.
    late = [each for each in owned if each.kind == "view" or not db.dialect.renames_tables]
    late = [] if db.dialect.rolls_back_ddl else late
    catalog.record(entry, [each for each in owned if each not in late], "owned")
    for each, move in zip(owned, moves, strict=True):
        if move.name in done:
            continue
        first, *rest = map(Sql, move.statements)
        if each not in late:
            db.execute(first)
        elif db.dialect.renames_tables:
            if staging_name(entry, each.name, each.kind) not in existing:
                db.execute(first)
            catalog.record(entry, [each], "owned")
        else:
            catalog.create(entry, each, first)
        for statement in rest:
            db.execute(statement)
