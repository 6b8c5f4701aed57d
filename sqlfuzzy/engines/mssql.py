"""SQL Server 2022 and Azure SQL. Older versions lack LEAST and GREATEST."""

import re

from sqlfuzzy.engines.dialect import Dialect, single_quoted
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.warehouse import Warehouse
from sqlfuzzy.model.columns import Kind

# The server drops a backslash at the end of a line, and the macro `insert` looks for the end of a WITH.
_SPLIT_AT = re.compile(r"(?<=\\)(?=\r?\n)|(?<=\n\))(?=\nSELECT)")


def _quote_text(text: str) -> str:
    first, *rest = (f"N{single_quoted(piece)}" for piece in _SPLIT_AT.split(text))
    # Without the cast, the sum would be cut at 4,000 characters.
    return f"(CAST({first} AS NVARCHAR(MAX)) + {' + '.join(rest)})" if rest else first


DIALECT = Dialect(
    name="mssql",
    quote_name=lambda name: "[" + name.replace("]", "]]") + "]",
    quote_text=_quote_text,
    types={
        "integer": "INT",
        "bigint": "BIGINT",
        "double": "FLOAT",
        "text": "NVARCHAR(4000)",
        "document": "NVARCHAR(MAX)",
    },
    max_columns=500,
    max_values=1000,
    max_name_length=115,  # that of a temporary table, after its mark
    temporary_mark="#",
    qualifies_work_tables=False,
    views_are_private=False,
    needs_indexes=False,
    nests_with=False,
    pads_text=True,
)
_KINDS: dict[str, Kind] = {
    r"(tiny|small|big)?int|(decimal|numeric)\(\d+,0\)": "integer",
    r"float|(decimal|numeric).*|(small)?money": "number",
    r"real": "float",
    r"bit": "boolean",
    r"n?(var)?char.*|n?text|uniqueidentifier": "text",
    r"date": "date",
    r"(small)?datetime.*": "timestamp",
    r"time\(\d\)": "time",
}


class SqlServerDatabase(Warehouse):
    extra = "mssql"
    requirement = "pymssql"
    driver = "pymssql"
    facts, kinds, moments = DIALECT, _KINDS, r"datetimeoffset.*"

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(*(None, *schema)[-2:]))]

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        """Asks the server, since pymssql does not tell one kind of number or time from another."""
        self.check(relation)  # the description of a faulty query is a row, and no error
        probe = str(self.render("engines/statements/no_rows", relation=relation))
        return [(name, type_name or "") for name, type_name in self._fetch(self.render.sql.describe(probe))]


DATABASE = SqlServerDatabase
