"""Finds the header among the first rows of a text file or a sheet, and names the columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.fields import Field
from sqlfuzzy.sources.files.first_line import is_basket, is_record
from sqlfuzzy.sources.files.origin import Origin
from sqlfuzzy.sources.files.survey import DATE_KINDS, NUMBER_KINDS, Line, as_rows, survey

TOP_ROWS = 100  # the header is sought in these
MAX_DETAIL_ROWS = 20
_MOMENT_KINDS = {*DATE_KINDS, "time"}
_VALUE_KINDS = {*NUMBER_KINDS, *_MOMENT_KINDS}


def find_header(db: Database, top: list[Line]) -> int:
    """The header's index among the first rows that are not empty."""

    def has_values(at: int) -> bool:
        return not _VALUE_KINDS.isdisjoint(_kinds(db, top[at].cells))

    def follows_gap(at: int) -> bool:
        return top[at].number > top[at - 1].number + 1

    widths = Counter(line.width for line in top if line.filled > 1)
    if widths.total() < len(top) / 3:  # one column, perhaps under a title
        return int(len(top) > 2 and follows_gap(1) and has_values(2) and not has_values(1))
    width = max(widths, key=lambda each: (widths[each], each))
    margin = min(line.cells.index(line.first) for line in top)

    def is_broad(line: Line) -> bool:
        # An empty first cell counts as half a name, as a data frame's index has none.
        return line.filled + (0 if any(line.cells[: margin + 1]) else 0.5) > (width - margin) / 2

    # Details such as `Exported,2024-05-01` can be broad too. Then an empty row parts them from the header.
    for at, (above, line) in enumerate(pairwise(top[:MAX_DETAIL_ROWS]), 1):
        if above.width >= width and is_broad(above) and not above.first.endswith(":"):
            break
        if follows_gap(at) and line.width >= width and is_broad(line) and not has_values(at):
            return at
    # A name may start like a comment, so one such line of full width is no comment.
    comments = [at for at, line in enumerate(top) if line.cells[0].startswith(("# ", "##"))]
    if 0 not in comments or (1 not in comments and top[0].width == width):
        comments = []
    at = next((at for at, line in enumerate(top) if is_broad(line) and at not in comments), 0)
    # A row of values is no header, so the row just above it is one, unless that is a title.
    if at and not follows_gap(at) and has_values(at):
        is_title = top[at - 1].width == margin + 1 and _kinds(db, [top[at].first])[0] in ("word", "label")
        return at if is_title else at - 1
    return at


def _kinds(db: Database, cells: Sequence[str]) -> list[str]:
    """The kind of each cell. Plain names need no query."""
    if not any(re.search(r"^\W*\d|\d{4}", cell) for cell in cells):
        return ["word"] * len(cells)
    columns = survey(db, as_rows(db, [Line(0, list(cells))]), len(cells))
    return [next(iter(column.kind), "missing") for column in columns]


def named_header(origin: Origin, top: list[Line]) -> tuple[Line, int, bool]:
    """Returns --names as a header, the index of the table's first line, and whether that line holds those names."""
    names = list(origin.options.names)
    widest = max(line.width for line in top)
    cell_count = Counter(len(line.cells) for line in top).most_common(1)[0][0]
    if not min(widest, cell_count) <= len(names) <= max(len(line.cells) for line in top):
        raise InputError(f"--names gives {len(names)} names, but the rows of {origin.name} have {widest} cells.")
    # Lone cells at the top are a title or comments, unless there are more of them among the rows.
    is_lone = [line.width == 1 and (len(names) > 2 or len(line.cells) == 1) for line in top]
    at = is_lone.index(False) if False in is_lone else 0
    if any(is_lone[at:-1]):
        at = 0
    first = top[at]
    has_header = [cell.casefold() for cell in first.cells[: first.width]] == [name.casefold() for name in names]
    return Line(first.number, names), at, has_header


def column_names(origin: Origin, headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """A unique name for each column, and notes on those that had to change. DuckDB ignores case in names."""
    headings = [unicodedata.normalize("NFC", heading).replace("\0", "") for heading in headings]
    given = {heading.lower() for heading in headings}
    names: dict[str, str] = {}
    notes = []
    for place, heading in enumerate(headings, 1):
        name = base = heading or f"column{place}"
        copy = 1
        while name.lower() in names or (name != heading and name.lower() in given):
            copy += 1
            name = f"{base}_{copy}"
        if heading and name != heading:
            notes.append(f"{origin.name} has more than one column named {heading!r}. Column {place} is now {name!r}.")
        names[name.lower()] = name
    return list(names.values()), notes


def check_header(
    db: Database, origin: Origin, header: Line, below: Sequence[Line], fields: Sequence[Field]
) -> list[str]:
    """Refuses a header that is a row of data. Years and series such as 0, 1, 2 may be names: returns a note on them."""
    place = f"{origin.unit.capitalize()} {header.number} of {origin.name}"
    advice = "If there is no header, name the columns with --names."
    if origin.delimiter:
        advice += " If each line is a basket, add --basket-lines."
    headings = [header.cells[field.place - 1] for field in fields if field.kind != "text" and not field.empty]
    if headings and not header.cells[0] and fields[0].kind == "integer" and header.filled == header.width - 1:
        headings.append("index")  # that of a data frame has no name, but the other columns do
    headings = [heading for heading in headings if heading not in ("", "?", "NA", *origin.options.missing)]
    if not headings:
        rows = [line.cells for line in below]
        if is_record(header.cells, rows) or is_basket(header.cells, rows):
            raise InputError(
                f"{place} is no header, but data like the lines below it: "
                f"{origin.quote(', '.join(filter(None, header.cells)))}. {advice}"
            )
        return []
    kinds = set(_kinds(db, headings))
    are_dates_over_numbers = kinds <= _MOMENT_KINDS and not any(field.formats for field in fields)
    if not kinds <= _VALUE_KINDS or are_dates_over_numbers:
        return []
    if kinds == {"integer"} and len({len(line.cells) for line in below}) == 1:
        numbers = list(map(int, headings))
        steps = {right - left for left, right in pairwise(numbers)}
        are_series = len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or numbers[0] == 0)
        if are_series or all(1800 <= number <= 2200 for number in numbers):
            return [f"{place} is read as the header, though it has numbers such as {headings[0]}."]
    raise InputError(f"{place} has values such as {headings[0]!r} where the names of the columns belong. {advice}")
