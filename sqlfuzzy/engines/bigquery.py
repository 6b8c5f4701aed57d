"""BigQuery."""

from typing import Any, cast

import sqlalchemy as sa

from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.warehouse import CLOUD_COSTS, CatalogWarehouse
from sqlfuzzy.model.columns import Kind


def _quoted(text: str, quote: str) -> str:
    """Names and text have the same escapes. A quote cannot be doubled, and no line may end inside."""
    return quote + text.translate(str.maketrans({"\\": r"\\", quote: "\\" + quote, "\n": r"\n", "\r": r"\r"})) + quote


DIALECT = Dialect(
    name="bigquery",
    quote_name=lambda name: _quoted(name, "`"),
    quote_text=lambda text: _quoted(text, "'"),
    types={"integer": "INT64", "bigint": "INT64", "double": "FLOAT64", "text": "STRING", "document": "STRING"},
    costs=CLOUD_COSTS,
    max_columns=500,
    max_values=5000,
    max_insert_length=500_000,
    max_name_length=300,
    refused_in_names='!"$()*,./;?@[\\]^`{}~',
    has_create_as=True,
    creates_as_select=True,
    views_are_private=False,  # in an authorized dataset
    needs_indexes=False,
    slow_statements=True,
)
_KINDS: dict[str, Kind] = {
    r"INTEGER|INT64": "integer",
    r"FLOAT(64)?|(BIG)?NUMERIC": "number",
    r"BOOL(EAN)?": "boolean",
    r"STRING": "text",
    r"DATE": "date",
    r"DATETIME|TIMESTAMP": "timestamp",
    r"TIME": "time",
}


class BigQueryDatabase(CatalogWarehouse):
    extra = "bigquery"
    requirement = "sqlalchemy-bigquery"
    facts, kinds, moments = DIALECT, _KINDS, "TIMESTAMP"
    schema_advice = "Name a project and a dataset: bigquery://project/dataset, or --schema project.dataset."

    def _set_up(self) -> None:
        sa.event.listen(self.connection, "before_cursor_execute", _double_percent_signs, retval=True)
        super()._set_up()

    def _default_schema(self) -> tuple[str | None, ...]:
        dialect = cast(Any, self.connection.dialect)
        return dialect.project_id, dialect.dataset_id

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(*self._qualified(schema)))]

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        """Asks the job, since the cursor's description gives an array the type of its elements."""

        def fields() -> list[Any]:
            probe = str(self.render("engines/statements/no_rows", relation=relation))
            with self.connection.exec_driver_sql(probe) as result:
                return list(cast(Any, result.cursor).query_job.result().schema)

        return [
            (field.name, "ARRAY" if field.mode == "REPEATED" else field.field_type)
            for field in self._run_and_commit(fields)
        ]


def _double_percent_signs(connection: Any, cursor: Any, statement: str, parameters: Any, *rest: Any) -> tuple[str, Any]:
    """The driver turns %% into %, even in a statement that has no parameters."""
    return statement.replace("%", "%%"), parameters


DATABASE = BigQueryDatabase
