"""JSON Lines, or one JSON array of objects. DuckDB's reader would guess at dates, and round long integers."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.compression import read_bytes
from sqlfuzzy.sources.files.fields import Field, choose_fields
from sqlfuzzy.sources.files.header import column_names
from sqlfuzzy.sources.files.origin import Origin, ReadOptions
from sqlfuzzy.sources.files.survey import Line, cell_text, load, survey
from sqlfuzzy.sources.files.table import typed_relation
from sqlfuzzy.sources.relation import Relation

_NOT_SPACE = re.compile(r"\S")


def read_json(db: Database, path: Path, label: str, options: ReadOptions) -> Relation:
    """A copy of the file's objects, with a column for every key."""
    text, notes = decode(read_bytes(path), path.name, options.encoding)
    origin = Origin(path.name, unit="item" if re.match(r"\s*\[", text) else "line", options=options)
    shapes: dict[str, set[str]] = {}  # of the values of each key, in the order of the file

    def lines() -> Iterator[Line]:
        for number, record in _records(text, path.name):
            if not isinstance(record, dict):
                raise InputError(f"{origin.unit.capitalize()} {number:,} of {path.name} is not a JSON object.")
            for key, value in record.items():
                found = shapes.setdefault(key, set())
                if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
                    found.add("list")
                    items = [text for text in map(cell_text, value) if text and text not in options.missing]
                    record[key] = json.dumps(items, ensure_ascii=False)
                elif isinstance(value, dict | list):
                    found.add("nested")
                    record[key] = json.dumps(value, ensure_ascii=False)
                elif value is not None:
                    found.add("plain")
            yield Line(number, [cell_text(record.get(key)) for key in shapes])

    rows, _ = load(db, path.name, lines())
    if not shapes:
        raise InputError(f"The objects of {path.name} have no keys.")
    names, renamed = column_names(origin, list(shapes))
    fields = choose_fields(origin, names, survey(db, rows, len(names), options.missing))
    for at, found in enumerate(shapes.values()):
        if found - {"plain"}:
            fields[at] = Field(origin, names[at], at + 1, "other", is_list=found == {"list"})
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
