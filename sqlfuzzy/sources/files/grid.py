"""Finds the table among the rows of a text file or a sheet: its header, and where it ends."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.cells import Cell, form_of
from sqlfuzzy.sources.files.fields import Field, Origin

FIRST_ROWS = 100
TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale")


class Line(NamedTuple):
    number: int
    cells: list[str]  # trimmed

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The place of its last cell that is not empty."""
        reach = len(self.cells)
        while reach and not self.cells[reach - 1]:
            reach -= 1
        return reach

    @property
    def first(self) -> Cell:
        return Cell(self.number, next(filter(None, self.cells)))

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(("# ", "##"))

    @property
    def is_total(self) -> bool:
        return self.first.value.casefold().rstrip(":") in TOTALS


class Grid(NamedTuple):
    header: Line
    rows: Iterator[Line]
    notes: list[str]


def find_table(origin: Origin, lines: Iterable[Line]) -> Grid:
    """The header, and the rows below it that are not empty, each as wide as the header."""
    rows = (line for line in lines if any(line.cells))
    top = list(islice(rows, FIRST_ROWS))
    if not top:
        raise InputError(f"{origin.name} is empty.")
    at = _header_place(top)
    notes = []
    if at:
        notes.append(
            f"The header of {origin.name} is on {origin.unit} {top[at].number}. "
            f"What is above it is left out, starting with {origin.quote(top[0].first)}."
        )
    return Grid(top[at], (_fitted(origin, top[at], line) for line in chain(top[at + 1 :], rows)), notes)


def _header_place(top: list[Line]) -> int:
    reaches = Counter(line.reach for line in top if line.filled > 1)
    if reaches.total() < len(top) / 3:  # one column
        return int(
            len(top) > 2 and top[1].number > top[0].number + 1 and _has_values(top[2]) and not _has_values(top[1])
        )
    width = max(reaches, key=lambda reach: (reaches[reach], reach))
    margin = min(line.cells.index(line.first.value) for line in top)

    def is_broad(line: Line) -> bool:
        # A data frame's index has no name.
        return line.filled + (not line.cells[min(margin, len(line.cells) - 1)]) / 2 > (width - margin) / 2

    # Details such as `Exported,2024-05-01` can be broad too. Then an empty row parts them from the header.
    for at, (above, line) in enumerate(pairwise(top[:20]), 1):
        if above.reach >= width and is_broad(above) and not above.first.value.endswith(":"):
            break
        if line.number > above.number + 1 and line.reach >= width and is_broad(line) and not _has_values(line):
            return at
    # A name may start like a comment, so a lone such line is no comment.
    comments = top[0].is_comment and len(top) > 1 and (top[1].is_comment or top[0].reach != width)
    at = next((at for at, line in enumerate(top) if is_broad(line) and not (comments and line.is_comment)), 0)
    # A row of values is no header, so the row just above it is one, however few names it has.
    if at and top[at - 1].number + 1 == top[at].number and _has_values(top[at]):
        is_title = top[at - 1].reach == margin + 1 and form_of(top[at].first.value).kind == "word"
        return at if is_title else at - 1
    return at


def _has_values(line: Line) -> bool:
    return any(form.is_number or form.is_moment for form in map(form_of, line.cells))


def _fitted(origin: Origin, header: Line, line: Line) -> Line:
    width, found = len(header.cells), len(line.cells)
    if found == width:
        return line
    if line.reach > width or found < header.reach:
        text = origin.quote(Cell(0, (origin.delimiter or ",").join(line.cells)))
        fix = f"Put quotes around a value that holds {origin.delimiter!r}" if found > width else "Complete or delete it"
        raise InputError(
            f"Line {line.number:,} of {origin.name} has {found} {'cell' if found == 1 else 'cells'}, "
            f"but the header on line {header.number} has {width}: {text}. {fix}."
        )
    return Line(line.number, (line.cells + [""] * width)[:width])


def column_names(origin: Origin, headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and notes on those that had to change. DuckDB ignores case in names."""
    headings = [unicodedata.normalize("NFC", heading).replace("\0", "") for heading in headings]
    given, taken = {heading.lower() for heading in headings}, set()
    names, notes = [], []
    for place, heading in enumerate(headings, 1):
        name = base = heading or f"column{place}"
        copy = 1
        while name.lower() in taken or (name != heading and name.lower() in given):
            copy += 1
            name = f"{base}_{copy}"
        if heading and name != heading:
            notes.append(f"{origin.name} has more than one column named {heading!r}. Column {place} is now {name!r}.")
        names.append(name)
        taken.add(name.lower())
    return names, notes


def check_header(origin: Origin, header: Line, fields: Sequence[Field]) -> list[str]:
    """Refuses a first row that is data. Rising numbers, such as years, may be names, and get a note."""
    above = [header.cells[each.place - 1] for each in fields if each.kind != "text" and not each.empty]
    forms = [form_of(name) for name in above]
    if not forms or not all(form.is_number or form.is_moment for form in forms):
        return []
    numbers = [int(name) for name, form in zip(above, forms, strict=True) if form.kind == "integer"]
    steps = {right - left for left, right in pairwise(numbers)}
    are_years = all(1800 <= number <= 2200 for number in numbers)
    are_series = len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or numbers[0] == 0)
    place = f"{origin.unit.capitalize()} {header.number} of {origin.name}"
    if len(numbers) == len(above) and (are_years or are_series):
        return [f"{place} is read as the header, though it has numbers such as {above[0]}."]
    if all(form.is_moment for form in forms) and not any(each.formats for each in fields):
        return []
    raise InputError(f"{place} has values such as {above[0]!r} where the names of the columns belong. Add a header.")
