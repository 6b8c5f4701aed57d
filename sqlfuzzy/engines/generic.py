"""The dialect and the column kinds of an engine that has no facts of ours, from what SQLAlchemy knows of it."""

import datetime
import uuid
from contextlib import suppress
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.model.columns import Kind

LONGEST_TEXT = 1000
# A subclass comes before its base.
_KINDS: dict[type, Kind] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    str: "text",
    uuid.UUID: "text",
    datetime.datetime: "timestamp",
    datetime.date: "date",
    datetime.time: "time",
}


def generic_dialect(engine: str, theirs: sa.Dialect) -> Dialect:
    preparer = theirs.identifier_preparer

    def undoubled(sql: str) -> str:
        """SQLAlchemy doubles % for drivers that take %s, but our statements go without parameters."""
        return sql.replace("%%", "%") if "%%" in preparer.quote_identifier("%") else sql

    types: dict[str, sa.types.TypeEngine[Any]] = {
        "integer": sa.Integer(),
        "bigint": sa.BigInteger(),
        "double": sa.Double(),
        "text": sa.Unicode(LONGEST_TEXT),
        "document": sa.UnicodeText(),
    }
    compiler = sa.select().compile(dialect=theirs)
    return Dialect(
        name=engine,
        quote_name=lambda name: undoubled(preparer.quote(name)),
        quote_text=lambda text: undoubled(compiler.render_literal_value(text, sa.Unicode())),
        types={kind: type_.compile(dialect=theirs) for kind, type_ in types.items()},
        max_values=500 if theirs.supports_multivalues_insert else 1,
        max_name_length=theirs.max_identifier_length,
        has_views=getattr(theirs, "supports_views", True),
        views_block_changes=True,
    )


def kind_of_value(python_type: type, size: int | None = None, scale: int | None = None) -> Kind:
    if (python_type, size) == (float, 4):
        return "float"
    if (python_type, scale) == (Decimal, 0):
        return "integer"
    return next((kind for base, kind in _KINDS.items() if issubclass(python_type, base)), "other")


def kind_of_type(type_: sa.types.TypeEngine[object]) -> Kind:
    if isinstance(type_, sa.Float):
        return "number" if isinstance(type_, sa.Double) or (type_.precision or 0) > 24 else "float"
    if isinstance(type_, sa.Numeric) and type_.scale == 0:
        return "integer"
    with suppress(NotImplementedError):
        return kind_of_value(type_.python_type)
    return "other"
