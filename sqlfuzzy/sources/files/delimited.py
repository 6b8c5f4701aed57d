"""CSV and TSV. DuckDB reads a plain file where it is, typed from a sample; any other is converted first."""

import csv
import glob
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.cells import FEW_VALUES, Form, Tally
from sqlfuzzy.sources.files.fields import Field, Origin, judge
from sqlfuzzy.sources.files.grid import FIRST_ROWS, Line, check_header, column_names, find_table
from sqlfuzzy.sources.files.loading import LONGEST_LINE, load_grid, relation_of
from sqlfuzzy.sources.files.packing import opened, unpacked
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Uses

HEAD_BYTES = 24_000
# More of the sample comes from further down, as sorted files differ there.
PIECES, PIECE_BYTES = 8, 2_000
_READ_IN_PLACE = (None, "gzip", "zstd")


class _Sample(NamedTuple):
    head: bytes
    pieces: list[bytes]
    packing: str | None
    entire: bool


def read_in_place(db: Database, path: Path, label: str, sql: str, uses: Uses | None) -> Relation | None:
    """The file as DuckDB reads it in one pass, or None if its sample shows that it cannot."""
    sample = _sample(path)
    if sample.packing not in _READ_IN_PLACE or "\\" in path.as_posix():
        return None
    try:
        text, encoding = decode(sample.head, path.name)
        origin = Origin(path.name, _delimiter(text, path))
        grid = find_table(origin, _lines(origin, text, cut=not sample.entire))
        rows = list(grid.rows)
    except InputError:
        return None
    header, width = grid.header, grid.header.reach
    above = "".join(islice(io.StringIO(text, newline=""), header.number - 1))
    further = [row for piece in sample.pieces for row in _piece_rows(origin, piece) if len(row.cells) >= width]
    plain = encoding == "utf_8" and "\0" not in text and '"' not in above and f'{origin.delimiter}  "' not in text
    if not plain or not rows or (further or rows)[-1].is_total or any(row.reach > width for row in rows):
        return None
    if not any("\n" in cell for row in rows for cell in row.cells):  # or a piece might start inside a cell
        rows += further

    tallies = [Tally() for _ in range(width)]
    numbers = [row.number for row in rows]
    for tally, cells in zip(tallies, zip(*(row.cells for row in rows), strict=False), strict=False):
        tally.add(cells, numbers)
    names, renamed = column_names(origin, header.cells[:width])
    fields = judge(origin, names, tallies)
    if any((each.unsure and not sample.entire) or (each.empty and not header.cells[each.place - 1]) for each in fields):
        return None
    fields = [_cheapest(*each, sql, uses) for each in zip(fields, tallies, strict=True)]
    cells_sql = db.render(
        "sources/files/read_csv",
        path=glob.escape(str(path)),
        delimiter=origin.delimiter,
        skip=header.number - 1,
        fields=fields,
        compression=sample.packing or "none",
        blanks=" \t\u00a0",
    )
    notes = [*grid.notes, *renamed, *check_header(origin, header, fields)]
    return relation_of(db, label, cells_sql, fields, notes, path)


def _cheapest(field: Field, tally: Tally, sql: str, uses: Uses | None) -> Field:
    """The field with no more care than this run needs."""
    if field.kind not in ("integer", "number") or field.empty:
        return field
    # Only the user's own SQL can tell an integer from a double.
    field = replace(field, exact="*" in sql or field.name.lower() in sql.lower())
    use = uses(field.name) if uses else "text"
    # One `007` that the sample missed makes a column of codes, and only its spelling shows that.
    if use == "text" or (use == "auto" and field.kind == "integer"):
        return field
    plain = field.mark == "." and not field.fancy and Form("missing") not in tally.counts
    # A double holds 15 digits, and a few fractions become categories.
    fits = max(map(len, tally.values)) <= 15 if field.kind == "integer" else len(tally.values) > FEW_VALUES
    return replace(field, native=plain and fits)


def read_whole(db: Database, path: Path, label: str) -> Relation:
    text, encoding = decode(unpacked(path), path.name)
    if "\0" in text[:LONGEST_LINE].partition("\n")[0]:
        raise InputError(f"{path.name} is not text, or is UTF-16 with no byte-order mark. Save it as CSV in UTF-8.")
    text = unicodedata.normalize("NFC", text)
    origin = Origin(path.name, _delimiter(text, path))
    quoted = origin.delimiter != "\t" or _has_sound_quotes(origin, text)
    relation = load_grid(db, origin, label, lambda: _lines(origin, text, quoted=quoted))
    notes = [f"{path.name} is read as Windows-1252. If its letters look wrong, save it as UTF-8."]
    return replace(relation, notes=(*notes, *relation.notes)) if encoding == "cp1252" else relation


def _has_sound_quotes(origin: Origin, text: str) -> bool:
    """Many programs write a TSV with no quoting, and then a quote is a character like any other."""
    try:
        return '"' in text and all(_lines(origin, text))
    except InputError:
        return False


def _sample(path: Path) -> _Sample:
    with opened(path) as (file, packing):
        head = file.read(HEAD_BYTES) + file.readline(LONGEST_LINE)
        # A wide file needs more, to show its rows as well as its header.
        for _ in range(FIRST_ROWS // 2 - head.count(b"\n")):
            head += file.readline(HEAD_BYTES * 4)
        rest = file.read(PIECES * PIECE_BYTES)
        if len(rest) < PIECES * PIECE_BYTES:
            return _Sample(head + rest, [], packing, entire=True)
        # DuckDB would read a compressed file that is cut off as far as it goes. Unpacking it to the end raises.
        while packing in _READ_IN_PLACE and packing and file.read(2**20):
            pass
        pieces = []
        span = path.stat().st_size - len(head)
        for n in range(1, PIECES + 1 if packing is None else 0):
            file.seek(len(head) + span * n // PIECES - PIECE_BYTES)
            pieces.append((file.read(PIECE_BYTES) + file.readline(LONGEST_LINE)).partition(b"\n")[2])
        return _Sample(head, pieces, packing, entire=False)


def _piece_rows(origin: Origin, piece: bytes) -> list[Line]:
    """Bytes that are not UTF-8 are DuckDB's to find."""
    lines = _lines(origin, piece.decode(errors="replace"), lenient=True)
    return [Line(0, line.cells) for line in lines if any(line.cells)]


def _delimiter(text: str, path: Path) -> str:
    """The one that splits the most of the first rows into the same number of cells."""
    if told := re.match(r'"?sep=(.)"?\s', text):
        return told[1]
    start = text[:LONGEST_LINE]

    def evenness(delimiter: str) -> float:
        lines = islice(_lines(Origin("", delimiter), start, lenient=True), FIRST_ROWS // 2)
        widths = Counter(len(line.cells) for line in lines if line.cells)
        single = widths.pop(1, 0)
        return max(widths.values()) if widths.total() * 2 >= max(single, 1) else 0

    usual = "\t" if ".tsv" in path.name.lower() or ".tab" in path.name.lower() else ","
    # In a tie the comma loses, as it may be a decimal mark.
    present = [each for each in "\t;,|" if each in start]
    if len(present) < 2 and present in ([], [usual]):
        return usual
    scores = {each: evenness(each) for each in present}
    best = max(present, key=scores.__getitem__)
    return best if scores[best] else usual


def _lines(
    origin: Origin, text: str, *, cut: bool = False, lenient: bool = False, quoted: bool = True
) -> Iterator[Line]:
    """The rows of the text. If it is `cut` off, the last is left out; if `lenient`, they end at a fault."""
    if cut:
        yield from list(_lines(origin, text, lenient=True))[:-1]
        return
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    reader = csv.reader(
        _split(text),
        delimiter=origin.delimiter or ",",
        quotechar='"' if quoted else None,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            yield Line(number, list(map(str.strip, cells)))
            number = reader.line_num + 1
    except csv.Error as error:
        if lenient:
            return
        problem = 'a quote that is not closed at the end of its cell. Inside quotes, write a quote as ""'
        if "field limit" in str(error):
            problem = f"a quote that is not closed, or a cell over the limit of {LONGEST_LINE:,} characters"
        raise InputError(f"Line {number:,} of {origin.name} has {problem}.") from None


def _split(text: str) -> Iterator[str]:
    """Lines, a block at a time, as StringIO keeps four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 2**16) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end
