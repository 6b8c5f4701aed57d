"""Amazon Redshift."""

from sqlfuzzy.engines.dialect import STANDARD_TYPES, Dialect
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.warehouse import CLOUD_COSTS, Warehouse, with_backslashes_doubled
from sqlfuzzy.model.columns import Kind
from sqlfuzzy.model.errors import InputError

DIALECT = Dialect(
    name="redshift",
    quote_text=with_backslashes_doubled,
    types={**STANDARD_TYPES, "text": "VARCHAR(4096)", "document": "VARCHAR(65535)"},  # TEXT holds 256 bytes
    costs=CLOUD_COSTS,
    max_columns=500,
    max_values=5000,
    max_insert_length=2_000_000,
    max_logged_bytes=50_000,  # with room for the real names of the run's tables
    max_name_length=127,
    qualifies_work_tables=False,
    has_create_as=True,
    renames_tables=True,
    views_block_changes=True,
    views_are_private=False,
    needs_indexes=False,
    slow_statements=True,
    pads_text=True,
    underflow_raises=True,
)
# By PostgreSQL's numbers for its types, which both drivers give.
_KINDS: dict[str, Kind] = {
    r"2[013] .*|1700 0": "integer",
    r"(701|1700) .*": "number",
    r"700 .*": "float",
    r"16 .*": "boolean",
    r"(25|1042|1043) .*": "text",
    r"1082 .*": "date",
    r"(1114|1184) .*": "timestamp",
    r"1083 .*": "time",
}


class RedshiftDatabase(Warehouse):
    extra = "redshift"
    requirement = "sqlalchemy-redshift redshift_connector"
    driver = "redshift_connector"
    facts, kinds, moments = DIALECT, _KINDS, r"1184 .*"

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        if len(schema) > 1:
            raise InputError("Name a schema of the URL's own database, or read another database with --query.")
        return [name for (name,) in self._fetch(self.render.sql.tables(*schema))]

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        return [(name, f"{code} {scale}") for name, code, _, _, _, scale, _ in self._description(relation)]


DATABASE = RedshiftDatabase
