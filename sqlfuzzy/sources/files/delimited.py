"""CSV and TSV. DuckDB reads a regular file where it is. Python splits any other into cells, which are copied."""

import csv
import glob
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import DataError, InputError
from sqlfuzzy.sources.files.compression import read_bytes, read_sample
from sqlfuzzy.sources.files.fields import Field, Origin
from sqlfuzzy.sources.files.header import TOP_ROWS, check_header
from sqlfuzzy.sources.files.survey import Line, Survey, survey, survey_lines
from sqlfuzzy.sources.files.table import Table, is_labelled_total, typed_relation
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Uses

MAX_CELL_LENGTH = 2_000_000


def read_in_place(db: Database, path: Path, label: str, *, sampled: bool, uses: Uses | None) -> Relation | None:
    """The file as DuckDB reads it, or None if it is not regular enough for that.

    If `sampled`, the types come from a sample, and a row that does not fit them raises a DataError when it is read.
    Otherwise they come from a pass over the whole file.
    """
    head, pieces, compression = read_sample(path)
    if compression not in (None, "gzip", "zstd") or "\\" in path.as_posix():
        return None
    try:
        text = head.decode("utf-8-sig")
        origin = Origin(path.name, _delimiter(text, path))
        table = Table(db, origin, _lines(origin, text, lenient=bool(pieces)))
        rows = list(table.rows)
    except (UnicodeDecodeError, InputError):
        return None
    header, width = table.header, table.header.width
    further = [Line(0, row.cells) for piece in pieces for row in _lines(origin, piece, lenient=True) if row.filled]
    # DuckDB skips lines without regard to quotes, and takes a quote after two spaces for text.
    above = "".join(islice(_split(text), header.number - 1))
    if not rows or "\0" in text or '"' in above or f'{origin.delimiter}  "' in text:
        return None
    if is_labelled_total((further or rows)[-1]) or any(row.width > width for row in rows):
        return None
    if not any("\n" in cell for row in rows for cell in row.cells):  # or else a piece might start inside a cell
        rows += [row for row in further if len(row.cells) == len(header.cells)]
    source = {"path": glob.escape(str(path)), "compression": compression or "none", "delimiter": origin.delimiter}
    cells = partial(db.render, "sources/files/read_csv", skip=header.number - 1, width=width, **source)

    surveys = survey_lines(db, rows, len(header.cells))[:width]
    fields = table.fields(surveys)
    if not sampled or (pieces and (len(fields) < width or any(field.unsure for field in fields))):
        names = [f"c{place}" for place in range(1, width + 1)]
        all_rows = db.render("sources/files/as_rows", relation=cells(native=()), names=names, limit=None)
        try:
            fields = table.fields(survey(db, all_rows, width))
        except DataError:
            return None
        if any(field.fault for field in fields):  # only the copy knows the line of each cell
            return None
        sampled = False
    elif uses:
        fields = [replace(each, native=_can_be_native(each, surveys[each.place - 1], uses)) for each in fields]
    notes = table.notes + check_header(db, origin, header, fields)
    native = [field.place for field in fields if field.native]
    return replace(typed_relation(db, label, cells(native=native), fields, notes, sampled=sampled), is_temporary=False)


def _can_be_native(field: Field, column: Survey, uses: Uses) -> bool:
    """Whether the run needs the column only as numbers, and DuckDB's reader can parse them."""
    # A 1.000 further down may be a thousand, unless the column has decimal points or the file has commas.
    has_points = field.mark == "." and (field.kind == "number" or field.origin.delimiter == ",")
    is_plain = bool(column.kind) and column.kind.keys() <= {"integer", "number"} and not field.decorated
    return is_plain and has_points and not field.fault and uses(field.name) == "number"


def read_copy(db: Database, path: Path, label: str, encoding: str | None) -> Relation:
    """A copy of the file's rows."""
    text, notes = decode(read_bytes(path), path.name, encoding)
    if "\0" in text[:MAX_CELL_LENGTH].partition("\n")[0]:
        raise InputError(f"{path.name} is not text, or is UTF-16 with no byte-order mark. Name it with --encoding.")
    origin = Origin(path.name, _delimiter(text, path))
    # Many programs write a TSV with no quoting, and then a quote is a character like any other.
    quoted = origin.delimiter != "\t"
    with suppress(InputError):
        quoted = quoted or ('"' in text and all(_lines(origin, text)))
    relation = Table(db, origin, _lines(origin, text, quoted=quoted)).copy(label)
    return replace(relation, notes=(*notes, *relation.notes))


def _delimiter(text: str, path: Path) -> str:
    """The delimiter that splits the most of the first rows into the same number of cells."""
    if stated := re.match(r'"?sep=(.)"?\s', text):
        return stated[1]
    start = text[:MAX_CELL_LENGTH]
    best = "\t" if ".tsv" in path.name.lower() or ".tab" in path.name.lower() else ","
    best_score = 0
    # In a tie the comma loses, as it may be a decimal mark.
    for delimiter in [each for each in "\t;,|" if each in start]:
        lines = islice(_lines(Origin("", delimiter), start, lenient=True), TOP_ROWS // 2)
        widths = Counter(len(line.cells) for line in lines if line.cells)
        unsplit = widths.pop(1, 0)
        if widths and widths.total() * 2 >= unsplit and max(widths.values()) > best_score:
            best, best_score = delimiter, max(widths.values())
    return best


def _lines(origin: Origin, text: str, *, lenient: bool = False, quoted: bool = True) -> Iterator[Line]:
    """The rows of the text. A fault in its quotes raises an error or, if `lenient`, ends them."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    quote = '"' if quoted else None
    reader = csv.reader(
        _split(text), delimiter=origin.delimiter or ",", quotechar=quote, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            yield Line(number, list(map(str.strip, cells)))
            number = reader.line_num + 1
    except csv.Error:
        if not lenient:
            raise InputError(
                f"Line {number:,} of {origin.name} has a quote that is not closed at the end of its cell, or a cell of "
                f'over {MAX_CELL_LENGTH:,} characters. Inside quotes, write a quote as "".'
            ) from None


def _split(text: str) -> Iterator[str]:
    """The lines of the text, with their endings."""
    return (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
