"""JSON Lines, or one JSON array of objects."""

import json
from collections.abc import Iterator
from dataclasses import replace

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.fields import Field, Origin, judge
from sqlfuzzy.sources.files.grid import Line, column_names
from sqlfuzzy.sources.files.loading import load, relation_of, with_real_dates
from sqlfuzzy.sources.files.typed import cell_text
from sqlfuzzy.sources.relation import Relation


def read_json(db: Database, data: bytes, name: str, label: str) -> Relation:
    """Every key of every object is a column. DuckDB's own reader would look at a sample, and guess at dates."""
    text = decode(data, name).text
    is_array = text[:1000].lstrip().startswith("[")
    origin = Origin(name, unit="item" if is_array else "line")
    keys: dict[str, None] = {}
    nested = set()

    def rows() -> Iterator[Line]:
        for number, record in _array(text, name) if is_array else _records(text, name):
            if not isinstance(record, dict):
                raise InputError(f"{origin.unit.capitalize()} {number:,} of {name} is not a JSON object.")
            if not record.keys() <= keys.keys():
                keys.update(dict.fromkeys(record))
            for key, value in record.items():
                if isinstance(value, dict | list):
                    nested.add(key)
                    record[key] = json.dumps(value, ensure_ascii=False)
            yield Line(number, [cell_text(record.get(key)) for key in keys])

    cells, tallies = load(db, origin, rows())
    names, notes = column_names(origin, list(keys))
    fields = [
        Field(field.name, field.place) if key in nested else field
        for key, field in zip(keys, with_real_dates(db, origin, cells, judge(origin, names, tallies)), strict=True)
    ]
    relation = relation_of(db, label, cells, fields, notes)
    columns = zip(keys, relation.columns, strict=True)
    return replace(relation, columns=[replace(each, kind="other") if key in nested else each for key, each in columns])


def _records(text: str, name: str) -> Iterator[tuple[int, object]]:
    """Each value with its line. A value may span lines."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    while (following := json.decoder.WHITESPACE.match(text, end).end()) < len(text):  # type: ignore[attr-defined]
        line += text.count("\n", start, following)
        start = following
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {line:,} of {name} starts a value that is not valid JSON: {error}.") from None
        yield line, record


def _array(text: str, name: str) -> Iterator[tuple[int, object]]:
    for n, (line, items) in enumerate(_records(text, name)):
        if n or not isinstance(items, list):
            raise InputError(f"Line {line:,} of {name} follows a JSON array. Write one object on each line.")
        yield from enumerate(items, 1)
