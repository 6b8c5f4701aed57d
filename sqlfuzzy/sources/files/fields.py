"""Judges what each column of a text file holds, from the tally of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.sources.files.cells import FEW_VALUES, FIRST, ISO, SECOND, Cell, Tally


@dataclass(frozen=True)
class Field:
    """A column of a file, and how to read its cells."""

    name: str
    place: int  # from 1
    kind: Kind = "text"
    empty: bool = False
    mark: str = "."
    fancy: bool = False
    unit: str = ""
    exact: bool = True  # integers are BIGINT, which costs a second cast to be sure of
    native: bool = False  # DuckDB's reader parses the numbers itself, so the cells as written are not to be had
    formats: tuple[str, ...] = ()
    example: str | None = None
    fault: str | None = None
    unsure: bool = False  # the rest of the file could settle the fault, or give its line
    note: str | None = None

    @property
    def written(self) -> str:
        return self.name if self.kind == "text" else f"{self.name} (as written) {self.place}"

    def column(self) -> Column:
        return Column(
            self.name, self.kind, None if self.native else self.written, example=self.example, fault=self.fault
        )


class Origin(NamedTuple):
    """The file, as messages name it."""

    name: str
    delimiter: str | None = None  # None where numbers have a type of their own, and so a decimal point
    unit: str = "line"

    def quote(self, cell: Cell) -> str:
        value = repr(cell.value if len(cell.value) <= 60 else cell.value[:60] + "…")
        return f"{value} on {self.unit} {cell.line:,}" if cell.line else value


def judge(origin: Origin, names: Sequence[str], tallies: Sequence[Tally]) -> list[Field]:
    numeric = [tally.forms for tally in tallies if all(form.is_number for form in tally.forms)]
    seen = {form.marks for forms in numeric for form in forms if len(form.marks) == 1}
    columns = enumerate(zip(names, tallies, strict=True), 1)
    return [_Judge(origin, Field(name, place), tally, seen).verdict() for place, (name, tally) in columns]


def faulty(origin: Origin, field: Field, problem: str, fix: str, *cells: Cell, unsure: bool = False) -> Field:
    """The field as text that can be mined only as categories. `problem` has a {} for each cell."""
    problem = problem.format(*map(origin.quote, cells))
    return Field(
        field.name,
        field.place,
        example=origin.quote(cells[0]),
        fault=f"The column {field.name!r} of {origin.name} {problem}. {fix}, leave the column out with --exclude, "
        "or give it `categories = true` in a spec.",
        unsure=unsure or not all(cell.line for cell in cells),
    )


class _Judge(NamedTuple):
    origin: Origin
    field: Field
    tally: Tally
    marks_seen: set[str]  # the decimal marks that other cells of the file prove

    def verdict(self) -> Field:
        tally, forms = self.tally, self.tally.forms
        if not forms:
            return replace(self.field, kind="number", empty=True)
        numbers = [form for form in forms if form.is_number]
        if len(numbers) == len(forms):
            return self.numbers()
        dates = [form for form in forms if form.kind in ("date", "timestamp")]
        if len(dates) == len(forms):
            return self.dates()
        if all(form.kind == "time" for form in forms):
            return replace(self.field, kind="time", formats=tuple(form.format for form in forms))

        total, distinct = tally.count(forms), len(tally.values - {""})
        odd = tally.firsts[next(form for form in forms if not form.is_number)]
        for usual, what in ((numbers, "numbers"), (dates, "dates")):
            others = [form for form in forms if form not in usual]
            strays = tally.count(others)
            rare = strays <= max(1, total / 10) and strays < total - strays
            placeholders = all(form.kind == "word" for form in others) and len(tally.words) <= 3
            if not usual or any(form.kind == "code" for form in others):
                continue
            if rare or (placeholders and distinct - len(tally.words) > FEW_VALUES and "1" not in "".join(tally.words)):
                return self.fault(f"holds {what}, but has {{}}", "Correct or empty that cell", tally.firsts[others[0]])
        alike = tally.count([form for form in forms if form.is_number or form.kind in ("code", "measure")])
        note = None
        # A few values are categories either way.
        if alike >= total / 2 and (numbers or distinct > min(FEW_VALUES, total / 2)):
            note = f"{self.field.name}: read as text, not as numbers, because of {self.origin.quote(odd)}."
        return replace(self.field, example=self.origin.quote(odd), note=note)

    def numbers(self) -> Field:
        forms, firsts = self.tally.forms, self.tally.firsts
        units = {form.unit: firsts[form] for form in reversed(forms) if form.unit}
        if len(units) > 1:
            return self.fault("mixes units: {} and {}", "Use one unit", *sorted(units.values())[:2])
        proofs = {form.marks: firsts[form] for form in reversed(forms) if len(form.marks) == 1}
        if len(proofs) > 1:
            problem = "has both a decimal comma, in {}, and a decimal point, in {}"
            return self.fault(problem, "Write them all one way", proofs[","], proofs["."])
        doubtful = [firsts[form] for form in forms if form.separator]
        mark = next(iter(proofs), None) or self.likely_mark(doubtful)
        if mark is None:
            problem = "has {}, where the separator may mark decimals or thousands"
            fix = "Save the numbers with a decimal point, no thousands separator and commas between the columns"
            return self.fault(problem, fix, doubtful[0], unsure=True)
        grouped = [cell for cell in doubtful if mark not in cell.value]
        note = None
        if grouped and not proofs:
            note = f"{self.field.name}: the separator in {self.origin.quote(grouped[0])} is read as marking thousands."
        return replace(
            self.field,
            kind="integer" if all(form.kind == "integer" for form in forms) else "number",
            mark=mark,
            fancy=bool(grouped) or any(form.fancy for form in forms),
            unit=next(iter(units), ""),
            note=note,
        )

    def likely_mark(self, doubtful: list[Cell]) -> str | None:
        """The decimal mark of a column that does not prove its own."""
        delimiter, separators = self.origin.delimiter, {"," if "," in cell.value else "." for cell in doubtful}
        if delimiter is None:
            return None if "," in separators else "."
        if len(self.marks_seen) == 1:
            [mark] = self.marks_seen
            # Between commas, another column's `1,2` may be a list.
            return None if mark == delimiter and "." in separators else mark
        if not separators or delimiter == ",":
            return "."
        if delimiter == ";":
            return "," if separators == {","} else None
        return "." if separators == {"."} else None

    def dates(self) -> Field:
        forms, days = self.tally.forms, self.tally.over_twelve
        formats = [form.format for form in forms]
        if either := [form for form in forms if FIRST in form.format]:
            fix = "Write the dates year first, as in 2024-01-31"
            if len(days) == 2:
                return self.fault("has the day first in {}, but second in {}", fix, days[FIRST], days[SECOND])
            if not days:
                problem = "has dates such as {}, and none shows whether the day or the month comes first"
                return self.fault(problem, fix, self.tally.firsts[either[0]], unsure=True)
            day, month = (FIRST, SECOND) if FIRST in days else (SECOND, FIRST)
            formats = [each.replace(day, "%d").replace(month, "%m") for each in formats]
        # %Y would take the 24 of 1/2/24 for the year 24.
        formats.sort(key=lambda each: ("%y" not in each, each != ISO))
        kind: Kind = "date" if all(form.kind == "date" for form in forms) else "timestamp"
        return replace(self.field, kind=kind, formats=tuple(dict.fromkeys(formats)))

    def fault(self, problem: str, fix: str, *cells: Cell, unsure: bool = False) -> Field:
        return faulty(self.origin, self.field, problem, fix, *cells, unsure=unsure)
