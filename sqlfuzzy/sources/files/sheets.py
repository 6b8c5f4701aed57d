"""Workbooks: xlsx, and the other formats that calamine reads."""

import datetime
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError, listing
from sqlfuzzy.sources.files.fields import Origin
from sqlfuzzy.sources.files.grid import Line
from sqlfuzzy.sources.files.loading import load_grid
from sqlfuzzy.sources.files.packing import unpacked
from sqlfuzzy.sources.files.typed import cell_text
from sqlfuzzy.sources.relation import Relation


def read_sheet(db: Database, path: Path, label: str, table: str | None) -> Relation:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(unpacked(path))) as book:
            name = names.resolve("sheet", table, book.sheet_names, f"in {path.name}") if table else _only(book, path)
            notes = [f"Reading the sheet {name} of {path.name}."] if not table and len(book.sheet_names) > 1 else []
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"Cannot read {path.name} as a workbook: {error}.") from None
    origin = Origin(f"{path.name} (sheet {name})", unit="row")

    def lines() -> Iterator[Line]:
        # The rows start at the top of the sheet, however far down its first value is.
        rows: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
        for number, row in enumerate(rows, 1):
            yield Line(number, list(map(_text, row)))

    relation = load_grid(db, origin, label, lines)
    return replace(relation, notes=(*notes, *relation.notes))


def _only(book: CalamineWorkbook, path: Path) -> str:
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
    # A spreadsheet holds a duration as a number of days.
    return cell_text(value / datetime.timedelta(days=1) if isinstance(value, datetime.timedelta) else value)
