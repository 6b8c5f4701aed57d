"""The dialect and the column kinds of an engine that has no module of ours, from what SQLAlchemy knows of it."""

import datetime
import uuid
from contextlib import suppress
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.model.columns import Kind

_MAX_TEXT_LENGTH = 1000
_FLOAT_BITS = 24  # the precision of a single-precision number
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


def generic_dialect(engine: sa.Engine) -> Dialect:
    """Returns cautious facts, with SQLAlchemy's types and quoting."""
    sa_dialect = engine.dialect
    preparer = sa_dialect.identifier_preparer

    def unescaped(sql: str) -> str:
        """Undoes SQLAlchemy's doubling of % for drivers that take %s, as our statements have no parameters."""
        return sql.replace("%%", "%") if "%%" in preparer.quote_identifier("%") else sql

    types: dict[str, sa.types.TypeEngine[Any]] = {
        "integer": sa.Integer(),
        "bigint": sa.BigInteger(),
        "double": sa.Double(),
        "text": sa.Unicode(_MAX_TEXT_LENGTH),
        "document": sa.UnicodeText(),
    }
    compiler = sa.select().compile(dialect=sa_dialect)
    return Dialect(
        name=sa_dialect.name.partition(".")[0],
        quote_name=lambda name: unescaped(preparer.quote(name)),
        quote_text=lambda text: unescaped(compiler.render_literal_value(text, sa.Unicode())),
        types={kind: type_.compile(dialect=sa_dialect) for kind, type_ in types.items()},
        max_values=500 if sa_dialect.supports_multivalues_insert else 1,
        max_name_length=sa_dialect.max_identifier_length,
        has_views=getattr(sa_dialect, "supports_views", True),
        views_block_changes=True,
        reports_row_counts=False,
    )


def kind_of_value(python_type: type, size: int | None = None, scale: int | None = None) -> Kind:
    """Returns the kind of a column whose values have this Python type."""
    if python_type is float and size == 4:
        return "float"
    if python_type is Decimal and scale == 0:
        return "integer"
    return next((kind for base, kind in _KINDS.items() if issubclass(python_type, base)), "other")


def kind_of_type(type_: sa.types.TypeEngine[object]) -> Kind:
    """Returns the kind of a column of this SQLAlchemy type."""
    if isinstance(type_, sa.Float):
        return "number" if isinstance(type_, sa.Double) or (type_.precision or 0) > _FLOAT_BITS else "float"
    if isinstance(type_, sa.Numeric) and type_.scale == 0:
        return "integer"
    with suppress(NotImplementedError):
        return kind_of_value(type_.python_type)
    return "other"
