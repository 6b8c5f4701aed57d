"""Workbooks: xlsx, and the other formats that calamine reads."""

import datetime
import io
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError, listing
from sqlfuzzy.sources.files.compression import read_bytes
from sqlfuzzy.sources.files.origin import Origin, ReadOptions
from sqlfuzzy.sources.files.survey import Line, cell_text
from sqlfuzzy.sources.files.table import Table
from sqlfuzzy.sources.relation import Relation

# A sheet's numbers are doubles. One from 2^53 up to this may be an id that lost digits, so it is marked as rounded.
_MAX_ID = 1e21


def read_sheet(db: Database, path: Path, label: str, table: str | None, options: ReadOptions) -> Relation:
    """A copy of the sheet named `table`, or of the only sheet with data."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path))) as book:
            name = names.resolve("sheet", table or _data_sheet(book, path), book.sheet_names, f"in {path.name}")
            notes = [f"Reading the sheet {name} of {path.name}."] if not table and len(book.sheet_names) > 1 else []
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"Cannot read {path.name} as a workbook: {error}.") from None
    origin = Origin(f"{path.name} (sheet {name})", unit="row", options=options)
    # The rows start at the top of the sheet, however far down its first value is.
    rows: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    relation = Table(db, origin, (Line(n, list(map(_text, row))) for n, row in enumerate(rows, 1))).copy(label)
    return replace(relation, notes=(*notes, *relation.notes))


def _data_sheet(book: CalamineWorkbook, path: Path) -> str:
    shown = [
        each.name
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    ]
    if len(shown) == 1:
        return shown[0]
    widths = {name: book.get_sheet_by_name(name, load_merged_cells=False).width for name in shown}
    # Beside a table, a sheet with one column is a cover or a note.
    used = [name for name in shown if widths[name] > 1] or [name for name in shown if widths[name]]
    if not used:
        raise InputError(f"{path.name} is empty.")
    if len(used) > 1:
        raise InputError(f"{path.name} has {len(used)} sheets of data. Name the one to read after it: {listing(used)}.")
    return used[0]


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and 2**53 <= abs(value) < _MAX_ID:
        return f"≈{value:.0f}"
    # A spreadsheet holds a duration as a number of days.
    return cell_text(value / datetime.timedelta(days=1) if isinstance(value, datetime.timedelta) else value)
