"""The dialect and the column kinds of an engine that has no module of ours, from what SQLAlchemy knows of it."""

import datetime
import re
import uuid
from contextlib import suppress
from decimal import Decimal
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.columns import Kind

_MAX_TEXT_LENGTH = 1000  # characters of a category, and of a literal
_TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "integer": sa.Integer(),
    "bigint": sa.BigInteger(),
    "double": sa.Double(),
    "text": sa.Unicode(_MAX_TEXT_LENGTH),
    "document": sa.UnicodeText(),
}
# These stand for any operand and any limit, in the SQL that SQLAlchemy is asked to write.
_OPERAND, _ROWS = "operand", 987654321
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
    """Returns the facts that assume the least, with SQLAlchemy's types, quoting and spellings."""
    sa_dialect = engine.dialect
    preparer = sa_dialect.identifier_preparer

    def unescaped(sql: str) -> str:
        """Undoes SQLAlchemy's doubling of % for drivers that take %s, as our statements have no parameters."""
        return sql.replace("%%", "%") if "%%" in preparer.quote_identifier("%") else sql

    def compiled(element: sa.ClauseElement) -> str:
        return unescaped(str(element.compile(dialect=sa_dialect, compile_kwargs={"literal_binds": True})))

    compiler = sa.select().compile(dialect=sa_dialect)
    x = sa.literal_column(_OPERAND, sa.Unicode())
    operations: dict[str, sa.ClauseElement] = {
        **{kind: sa.cast(x, type_) for kind, type_ in _TYPES.items()},
        "concat": x + x,
        "mod": sa.literal_column(_OPERAND, sa.Integer()) % sa.literal_column(_OPERAND, sa.Integer()),
        "one_row": sa.select(x),
    }
    spellings = {name: compiled(operation).split(_OPERAND) for name, operation in operations.items()}
    limited = compiled(sa.select(x).select_from(sa.text("t")).order_by(sa.text("o")).limit(_ROWS))
    if around := re.fullmatch(rf"SELECT (.*){_OPERAND}\s+FROM t\s+ORDER BY o(.*)", limited, re.DOTALL):
        spellings["limit"] = [words.strip().replace(str(_ROWS), "#") for words in around.groups()]

    def quote_text(text: str) -> str:
        pieces = [
            unescaped(compiler.render_literal_value(str(piece), sa.Unicode()))
            for piece in list(chunks(text, _MAX_TEXT_LENGTH)) or [""]
        ]
        if len(pieces) == 1:
            return pieces[0]
        before, between, after = spellings["concat"]
        return f"({before}{between.join(piece.join(spellings['document']) for piece in pieces)}{after})"

    return Dialect(
        name=sa_dialect.name.partition(".")[0],
        like="generic",
        quote_name=lambda name: unescaped(preparer.quote(name)),
        quote_text=quote_text,
        types={kind: type_.compile(dialect=sa_dialect) for kind, type_ in _TYPES.items()},
        spellings=spellings,
        max_values=500 if sa_dialect.supports_multivalues_insert else 1,
        max_insert_length=500_000,
        max_name_length=sa_dialect.max_identifier_length,
        has_views=getattr(sa_dialect, "supports_views", True),
        views_block_changes=True,
        needs_indexes=False,
        nests_with=False,
        underflow_raises=True,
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
