"""JSON Lines, or one JSON array of objects. DuckDB's reader would guess at dates, and round long integers."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.compression import read_bytes
from sqlfuzzy.sources.files.fields import Field, Origin, choose_fields
from sqlfuzzy.sources.files.header import column_names
from sqlfuzzy.sources.files.survey import Line, cell_text, load, survey
from sqlfuzzy.sources.files.table import typed_relation
from sqlfuzzy.sources.relation import Relation

_NOT_SPACE = re.compile(r"\S")


def read_json(db: Database, path: Path, label: str, encoding: str | None) -> Relation:
    """A copy of the file's objects, with a column for every key."""
    text, notes = decode(read_bytes(path), path.name, encoding)
    origin = Origin(path.name, unit="item" if re.match(r"\s*\[", text) else "line")
    is_nested: dict[str, bool] = {}  # by key, in the order of the file

    def lines() -> Iterator[Line]:
        for number, record in _records(text, path.name):
            if not isinstance(record, dict):
                raise InputError(f"{origin.unit.capitalize()} {number:,} of {path.name} is not a JSON object.")
            for key, value in record.items():
                is_nested.setdefault(key, False)
                if isinstance(value, dict | list):
                    is_nested[key] = True
                    record[key] = json.dumps(value, ensure_ascii=False)
            yield Line(number, [cell_text(record.get(key)) for key in is_nested])

    rows, _ = load(db, path.name, lines())
    if not is_nested:
        raise InputError(f"The objects of {path.name} have no keys.")
    names, renamed = column_names(origin, list(is_nested))
    fields = choose_fields(origin, names, survey(db, rows, len(names)))
    for at, nested in enumerate(is_nested.values()):
        if nested:
            fields[at] = Field(origin, names[at], at + 1, "other")
    cells = db.render("sources/files/as_columns", rows=rows, fields=fields)
    return typed_relation(db, label, cells, fields, notes + renamed)


def _records(text: str, name: str) -> Iterator[tuple[int, object]]:
    """Each value with the line on which it starts or, if the text is one array, each item with its number."""
    decoder = json.JSONDecoder()
    start, end, line = 0, 0, 1
    while following := _NOT_SPACE.search(text, end):
        is_first = end == 0
        line += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {line:,} of {name} starts a value that is not valid JSON: {error}.") from None
        if is_first and isinstance(value, list) and not _NOT_SPACE.search(text, end):
            yield from enumerate(value, 1)
        else:
            yield line, value
