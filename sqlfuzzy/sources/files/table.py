"""Turns the rows of a text file or a sheet into a typed relation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.text import counted
from sqlfuzzy.sources.files.fields import Field, choose_fields
from sqlfuzzy.sources.files.first_line import SAMPLE_LINES
from sqlfuzzy.sources.files.header import TOP_ROWS, check_header, column_names, find_header, named_header
from sqlfuzzy.sources.files.origin import Origin
from sqlfuzzy.sources.files.survey import Line, Survey, load, survey
from sqlfuzzy.sources.relation import Relation

MAX_LISTED_LINES = 5
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")


class Table:
    """The table among some lines: its header, and the rows below it that are not empty.

    `may_be_cut` says that the last line has no ending. What is wrong with the rows is in `problems` once they are read.
    """

    def __init__(self, db: Database, origin: Origin, lines: Iterable[Line], *, may_be_cut: bool = False) -> None:
        self.db = db
        self.origin = origin
        self.problems: list[str] = []
        self.short_lines: list[Line] = []
        self._may_be_cut = may_be_cut
        self._last_split_line = 0  # the last with more than one cell
        lines = (line for line in lines if any(line.cells))
        top = list(islice(lines, SAMPLE_LINES))
        if not top:
            raise InputError(f"{origin.name} is empty.")
        if origin.options.names:
            self.header, at, self.has_header = named_header(origin, top)
        else:
            at = find_header(db, top[:TOP_ROWS])
            self.header, self.has_header = top[at], True
        self._top_rows = top[at + 1 :] if self.has_header else top[at:]
        self.has_rows = bool(self._top_rows)
        self.rows = self._fitted(chain(self._top_rows, lines))
        self.names, self.notes = column_names(origin, self.header.cells)
        if at:
            start = "header" if self.has_header else "first row"
            self.notes.append(
                f"The {start} of {origin.name} is on {origin.unit} {self.header.number}. "
                f"What is above it is left out, starting with {origin.quote(top[0].first, top[0].number)}."
            )

    def _fitted(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Yields the rows with as many cells as the header. Only empty cells are added or cut."""
        width, named = len(self.header.cells), self.header.width
        line = self.header
        for line in lines:
            if len(line.cells) > 1:
                self._last_split_line = line.number
            if len(line.cells) == width:
                yield line
                continue
            if line.width > width:
                self._add_problem(line, f"Put quotes around a value that holds {self.origin.delimiter or ','!r}")
            elif len(line.cells) < named:
                self.short_lines.append(line)
            yield Line(line.number, [""] * width if line.width > width else (line.cells + [""] * width)[:width])
        if self.short_lines:
            self._check_short_lines(line)

    def _check_short_lines(self, last: Line) -> None:
        """Notes that short lines lost their last empty cells, unless they are a footnote or the file is cut off."""
        short = self.short_lines
        single = [line for line in short if len(line.cells) == 1]
        if short[-1] is last and self._may_be_cut and len(short) == 1:
            self._add_problem(last, "The file may be cut off. Complete or delete that line")
        elif single and single[0].number > self._last_split_line:  # lone cells, and only at the end
            self._add_problem(single[0], "Complete or delete it")
        self.notes.append(
            f"{self.origin.name} has {counted(len(short), 'line')} with fewer cells than the header, starting with "
            f"line {short[0].number:,}. The last cells of such a line are read as empty."
        )

    def _add_problem(self, line: Line, fix: str) -> None:
        origin, width = self.origin, len(self.header.cells)
        expected = f"the header on line {self.header.number} has" if self.has_header else "--names gives"
        self.problems.append(
            f"Line {line.number:,} of {origin.name} has {counted(len(line.cells), 'cell')}, but {expected} {width}: "
            f"{origin.quote((origin.delimiter or ',').join(line.cells))}. {fix}."
        )

    def fields(self, surveys: Sequence[Survey]) -> list[Field]:
        """Returns the columns that have a name or a value."""
        fields = choose_fields(self.origin, self.names[: len(surveys)], surveys)
        return [field for field in fields if self.header.cells[field.place - 1] or not field.empty]

    def survey(self, rows: Sql, width: int | None = None) -> list[Survey]:
        return survey(self.db, rows, width or len(self.names), self.origin.options.missing)

    def check(self, fields: Sequence[Field]) -> list[str]:
        """Refuses a header that is data, and rows that do not fit it. Returns the notes on how the table is read."""
        notes = []
        if not self.origin.options.names:
            notes = check_header(self.db, self.origin, self.header, self._top_rows, fields)
        lengths = {len(line.cells) for line in self._top_rows}
        is_ragged = self.has_header and len(lengths | {len(self.header.cells)}) > 2
        refuse_lines(self.problems, fields, "If each line is a basket, add --basket-lines." if is_ragged else None)
        return self.notes + notes

    def load(self) -> Sql:
        """Loads the rows into DuckDB, and returns them as (line, cells). A last row of totals is left out."""
        db = self.db
        rows, last = load(db, self.origin.name, self.rows)
        if not is_labelled_total(last):
            return rows
        above = db.render("sources/files/rows_above", rows=rows, line=last.number)
        numbers = [field for field in self.fields(self.survey(above)) if field.column().is_number]
        is_total = (True,) in db.query("sources/files/is_total", rows=above, fields=numbers, total=last.cells)
        outcome = "is left out, as it holds totals:" if is_total else "is mined, though it starts with"
        self.notes.append(f"The last row of {self.origin.name} {outcome} {self.origin.quote(last.first, last.number)}.")
        return above if is_total else rows

    def copy(self, label: str) -> Relation:
        """Returns a copy of the rows, with their types."""
        rows = self.load()
        fields = self.fields(self.survey(rows))
        cells = self.db.render("sources/files/as_columns", rows=rows, fields=fields)
        return typed_relation(self.db, label, cells, fields, self.check(fields))


def refuse_lines(problems: Sequence[str], fields: Sequence[Field], advice: str | None = None) -> None:
    """Raises one error for any lines that cannot be read, which also names the columns that would be refused next."""
    if not problems:
        return
    message = list(problems[:MAX_LISTED_LINES])
    if len(problems) > MAX_LISTED_LINES:
        message.append(f"In all, {len(problems):,} lines cannot be read.")
    if advice:
        message.append(advice)
    message += [field.fault for field in fields if field.fault]
    raise InputError("\n".join(message))


def is_labelled_total(line: Line) -> bool:
    return any(line.cells) and line.first.casefold().rstrip(":") in _TOTALS


def typed_relation(
    db: Database, label: str, cells: Sql, fields: Sequence[Field], notes: list[str], *, sampled: bool = False
) -> Relation:
    """Returns the relation of `cells`, which has the text columns c1, c2, …"""
    if fields and (missing := fields[0].origin.options.missing):
        cells = db.render("sources/files/without_missing", cells=cells, fields=fields, missing=missing)
    zone = db.render.timezone
    if zone is None:  # the terms of a run of format 1 were made for each cell's own clock
        fields = [replace(field, has_timezone=False) for field in fields]
    sql = db.render("sources/files/typed", cells=cells, fields=fields, file=label, sampled=sampled, zone=zone)
    notes = notes + [field.note for field in fields if field.note]
    return Relation(label, sql, [field.column() for field in fields], is_temporary=True, notes=tuple(notes))
