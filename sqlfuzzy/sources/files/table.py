"""Turns the rows of a text file or a sheet into a typed relation."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.fields import Field, Origin, choose_fields
from sqlfuzzy.sources.files.header import TOP_ROWS, check_header, column_names, find_header
from sqlfuzzy.sources.files.survey import Line, Survey, load, survey
from sqlfuzzy.sources.relation import Relation

_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")


class Table:
    """The table among some lines: its header, and the rows below it that are not empty."""

    def __init__(self, db: Database, origin: Origin, lines: Iterable[Line]) -> None:
        self.db = db
        self.origin = origin
        lines = (line for line in lines if any(line.cells))
        top = list(islice(lines, TOP_ROWS))
        if not top:
            raise InputError(f"{origin.name} is empty.")
        at = find_header(db, top)
        self.header = top[at]
        self.rows = map(self._fitted, chain(top[at + 1 :], lines))
        self.names, self.notes = column_names(origin, self.header.cells)
        if at:
            self.notes.append(
                f"The header of {origin.name} is on {origin.unit} {self.header.number}. "
                f"What is above it is left out, starting with {origin.quote(top[0].first, top[0].number)}."
            )

    def _fitted(self, line: Line) -> Line:
        """The row with as many cells as the header. Only empty cells may be added or cut."""
        width, found = len(self.header.cells), len(line.cells)
        if found == width:
            return line
        if line.width > width or found < self.header.width:
            delimiter = self.origin.delimiter or ","
            fix = f"Put quotes around a value that holds {delimiter!r}" if found > width else "Complete or delete it"
            raise InputError(
                f"Line {line.number:,} of {self.origin.name} has {found} {'cell' if found == 1 else 'cells'}, but the "
                f"header on line {self.header.number} has {width}: {self.origin.quote(delimiter.join(line.cells))}. "
                f"{fix}."
            )
        return Line(line.number, (line.cells + [""] * width)[:width])

    def fields(self, surveys: Sequence[Survey]) -> list[Field]:
        """The columns that have a name or a value."""
        fields = choose_fields(self.origin, self.names[: len(surveys)], surveys)
        return [field for field in fields if self.header.cells[field.place - 1] or not field.empty]

    def copy(self, label: str) -> Relation:
        """Loads the rows into DuckDB. A last row of totals is left out."""
        db, width = self.db, len(self.names)
        rows, last = load(db, self.origin.name, self.rows)
        if is_labelled_total(last):
            above = db.render("sources/files/rows_above", rows=rows, line=last.number)
            numbers = [field for field in self.fields(survey(db, above, width)) if field.column().is_number]
            outcome = "is mined, though it starts with"
            if (True,) in db.query("sources/files/is_total", rows=above, fields=numbers, total=last.cells):
                rows = above
                outcome = "is left out, as it holds totals:"
            quoted = self.origin.quote(last.first, last.number)
            self.notes.append(f"The last row of {self.origin.name} {outcome} {quoted}.")
        fields = self.fields(survey(db, rows, width))
        notes = self.notes + check_header(db, self.origin, self.header, fields)
        return typed_relation(db, label, db.render("sources/files/as_columns", rows=rows, fields=fields), fields, notes)


def is_labelled_total(line: Line) -> bool:
    return line.first.casefold().rstrip(":") in _TOTALS


def typed_relation(
    db: Database, label: str, cells: Sql, fields: Sequence[Field], notes: list[str], *, sampled: bool = False
) -> Relation:
    """The relation of `cells`, which has the text columns c1, c2, …"""
    sql = db.render("sources/files/typed", cells=cells, fields=fields, file=label, sampled=sampled)
    notes = notes + [field.note for field in fields if field.note]
    return Relation(label, sql, [field.column() for field in fields], is_temporary=True, notes=tuple(notes))
