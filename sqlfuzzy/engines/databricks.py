"""A SQL warehouse of Databricks, through its SQLAlchemy dialect. Its SQL is Spark's."""

from dataclasses import replace

from sqlfuzzy.engines import spark
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.warehouse import CLOUD_COSTS, CatalogWarehouse

DIALECT = replace(
    spark.DIALECT,
    name="databricks",
    like="spark",
    costs=CLOUD_COSTS,
    max_insert_length=2_000_000,
    refused_in_names=" ,;{}()=",  # by a Delta table
    views_are_private=False,
    has_lists=False,
    reports_row_counts=False,  # older drivers do not
)


class DatabricksDatabase(CatalogWarehouse):
    extra = "databricks"
    requirement = "databricks-sqlalchemy"
    facts, kinds, moments = DIALECT, spark.KINDS, "timestamp"
    schema_advice = "Write --schema as schema or catalog.schema."

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        listing = self._fetch(self.render.sql.tables(Ident(*self._qualified(schema))))
        return [name for _, name, is_temporary in listing if not is_temporary]

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        """Asks the server, since the cursor's description does not say which timestamps are moments."""
        probe = self.render("engines/statements/no_rows", relation=relation)
        return [(name, type_name) for name, type_name, _ in self._fetch(self.render.sql.describe(probe))]


DATABASE = DatabricksDatabase
