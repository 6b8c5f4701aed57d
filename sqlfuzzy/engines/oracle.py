"""Oracle Database 12.2 and later."""

from sqlfuzzy.engines.dialect import Dialect, single_quoted
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.warehouse import Warehouse, quoted_in_upper_case, shown_name, stored_name
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.columns import Kind

_MAX_LITERAL_BYTES = 4000


def _quote_text(text: str) -> str:
    if len(text.encode()) <= _MAX_LITERAL_BYTES:
        return single_quoted(text)
    pieces = chunks(text, _MAX_LITERAL_BYTES // (1 if text.isascii() else 4))
    return f"({' || '.join(f'TO_CLOB({single_quoted(str(piece))})' for piece in pieces)})"


DIALECT = Dialect(
    name="oracle",
    quote_name=quoted_in_upper_case,
    quote_text=_quote_text,
    types={
        "integer": "NUMBER(10)",
        "bigint": "NUMBER(19)",
        "double": "BINARY_DOUBLE",
        "text": "VARCHAR2(4000)",
        "document": "CLOB",
    },
    max_columns=500,
    max_values=50,  # the tables of one INSERT ALL have 999 columns at most, in all
    max_name_length=128,
    refused_in_names='"',
    has_create_as=True,
    views_are_private=False,
    needs_indexes=False,
    nests_with=False,
)
_KINDS: dict[str, Kind] = {
    r"NUMBER [1-9]\d* 0": "integer",
    r"(NUMBER|BINARY_DOUBLE) .*": "number",
    r"BINARY_FLOAT .*": "float",
    r"BOOLEAN .*": "boolean",
    r"N?(VAR)?CHAR .*": "text",
    r"(DATE|TIMESTAMP).*": "timestamp",
}


class OracleDatabase(Warehouse):
    """A new table or view has no grants here, so it is private."""

    extra = "oracle"
    requirement = "oracledb"
    driver = "oracledb"
    facts, kinds, moments = DIALECT, _KINDS, r"TIMESTAMP_L?TZ .*"

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [shown_name(name) for (name,) in self._fetch(self.render.sql.tables(*map(stored_name, schema[-1:])))]

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        return [
            (shown_name(name), f"{code.name.removeprefix('DB_TYPE_')} {precision} {scale}")
            for name, code, _, _, precision, scale, _ in self._description(relation)
        ]


DATABASE = OracleDatabase
