"""From cells to a relation: loads those that DuckDB cannot read where they are, and gives each column its type."""

import csv
import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.scratch import scratch_table
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.cells import ISO, MISSING, NUMBER, Cell, Tally
from sqlfuzzy.sources.files.fields import Field, Origin, faulty, judge
from sqlfuzzy.sources.files.grid import Line, check_header, column_names, find_table
from sqlfuzzy.sources.relation import Relation

LONGEST_LINE = 2_000_000  # DuckDB's limit, in bytes
_BATCH = 2_000
_SPELLINGS = {"missing": MISSING, "number": NUMBER, "iso": ISO}


def relation_of(
    db: Database, label: str, cells: Sql, fields: Sequence[Field], notes: Iterable[str], path: Path | None = None
) -> Relation:
    """`cells` has the text columns c1, c2, …. With a `path` they come straight from that file, and are not yet tidy."""
    sql = db.render("sources/files/typed", cells=cells, fields=fields, path=path and str(path), **_SPELLINGS)
    notes = (*notes, *(each.note for each in fields if each.note))
    return Relation(label, sql, [each.column() for each in fields], is_temporary=path is None, notes=notes)


def load_grid(db: Database, origin: Origin, label: str, lines: Callable[[], Iterable[Line]]) -> Relation:
    """The table among the rows of a text file or a sheet."""
    header, rows, notes = find_table(origin, lines())
    names, renamed = column_names(origin, header.cells)
    totals: list[Line] = []
    cells, tallies = load(db, origin, _without_total(rows, totals))
    if totals and _adds_up(db, cells, judge(origin, names, tallies), totals[0]):
        notes.append(f"The last row of {origin.name} is left out, as it holds totals: {origin.quote(totals[0].first)}.")
    elif totals:
        notes.append(f"The last row of {origin.name} is mined, though it starts with {origin.quote(totals[0].first)}.")
        cells, tallies = load(db, origin, find_table(origin, lines()).rows)
    fields = [each for each in judge(origin, names, tallies) if header.cells[each.place - 1] or not each.empty]
    notes += [*renamed, *check_header(origin, header, fields)]
    return relation_of(db, label, cells, with_real_dates(db, origin, cells, fields), notes)


def load(db: Database, origin: Origin, rows: Iterator[Line]) -> tuple[Sql, list[Tally]]:
    """A scratch table of the rows, with the columns `line`, c1, c2, …, and a tally of each. Rows may be short."""
    from tempfile import TemporaryDirectory

    tallies: list[Tally] = []
    with TemporaryDirectory(prefix="sqlfuzzy") as folder:
        path = Path(folder, "cells.csv")
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file)
            while batch := list(islice(rows, _BATCH)):
                numbers = [row.number for row in batch]
                columns = list(zip_longest(*(row.cells for row in batch), fillvalue=""))
                tallies += [Tally() for _ in columns[len(tallies) :]]
                for tally, cells in zip(tallies, columns, strict=False):
                    tally.add(cells, numbers)
                writer.writerows(zip(numbers, *columns, strict=True))
        if not tallies:
            raise InputError(f"There are no rows to mine in {origin.name}.")
        table = scratch_table(db, "cells")
        db.run("sources/files/load", table=table, path=glob.escape(str(path)), width=len(tallies))
    return db.render.spell(table), tallies


def with_real_dates(db: Database, origin: Origin, cells: Sql, fields: Sequence[Field]) -> list[Field]:
    """The fields, with a fault for a date that only looks like one. Times past 24:00 are durations, and so text."""
    checked = list(fields)
    for n, field in enumerate(fields):
        for found in (
            db.query("sources/files/unreal_date", cells=cells, field=field, **_SPELLINGS) if field.formats else ()
        ):
            problem = "holds dates, but has {}, which is in no calendar"
            checked[n] = faulty(origin, field, problem, "Correct or empty that cell", Cell(*found))
            if field.kind == "time":
                checked[n] = replace(checked[n], fault=None)
    return checked


def _without_total(rows: Iterator[Line], held: list[Line]) -> Iterator[Line]:
    """The rows, but for a last one that is labelled as a total, which goes to `held`."""
    for row in rows:
        yield from held
        held.clear()
        if row.is_total:
            held.append(row)
        else:
            yield row


def _adds_up(db: Database, cells: Sql, fields: Sequence[Field], total: Line) -> bool:
    return any(
        db.query("sources/files/is_total", cells=cells, field=each, total=total.cells[each.place - 1], **_SPELLINGS)[0][
            0
        ]
        for each in fields
        if each.column().is_number
    )
