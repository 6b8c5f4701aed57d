"""Sources whose values have types of their own."""

import unicodedata
from dataclasses import replace

from sqlfuzzy.engines.database import Database
from sqlfuzzy.sources.files.cells import FEW_VALUES, Tally
from sqlfuzzy.sources.files.fields import Origin, judge
from sqlfuzzy.sources.relation import Relation

SAMPLE_ROWS = 1_000


def cell_text(value: object) -> str:
    """A value as its category would be named: `true`, a number with no trailing zeros, or an ISO date."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def with_doubts(db: Database, relation: Relation) -> Relation:
    """Finds text columns that hold numbers, as one stray word makes of them when a data frame is loaded."""
    texts = [column for column in relation.columns if column.kind == "text"]
    if not texts:
        return relation
    rows = db.query("sources/files/first_rows", relation=relation.sql, columns=texts, most=SAMPLE_ROWS)
    tallies = [Tally() for _ in texts]
    for tally, values in zip(tallies, zip(*rows, strict=True), strict=False):
        tally.add([cell_text(value) for value in values], range(1, len(rows) + 1))
    fields = judge(Origin(relation.label, unit="row"), [column.name for column in texts], tallies)
    columns, notes = {column.name: column for column in relation.columns}, []
    for column, field, tally in zip(texts, fields, tallies, strict=True):
        if field.kind in ("integer", "number") and len(tally.values) > FEW_VALUES:
            notes.append(f"{column.name}: its type is text, so it is not read as numbers. Convert it to mine it so.")
        elif field.kind == "text":
            columns[column.name] = replace(column, example=field.example)
            if field.fault and any(form.is_number for form in tally.forms):
                notes.append(f"{column.name}: its type is text, not numbers, and it has {field.example}.")
    return replace(relation, columns=list(columns.values()), notes=tuple(notes))
