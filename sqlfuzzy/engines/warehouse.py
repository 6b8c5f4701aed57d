"""What the modules of the warehouses share. They list and describe tables with SQL, and not by reflection."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, ClassVar

import sqlalchemy as sa

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.database import Database, Row, full_schema, kind_of_type_name
from sqlfuzzy.engines.dialect import Dialect, double_quoted
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.columns import Column, Kind

# Not measured: those of a cluster that takes a second to start any statement.
CLOUD_COSTS = Costs(
    statement=1.0, aggregate=3e-3, value=4e-9, degree=8e-9, stored=20e-9, scanned=20e-9, joined=40e-9, merged=100e-9
)
_UPPER, _LOWER = r"[A-Z_][A-Z0-9_$#]*", r"[a-z_][a-z0-9_$#]*"


def shown_name(stored: str) -> str:
    """Returns our name for an object of an engine that folds to upper case. A name in lower case keeps its quotes."""
    if re.fullmatch(_UPPER, stored):
        return stored.lower()
    return f'"{stored}"' if re.fullmatch(_LOWER, stored) else stored


def stored_name(shown: str) -> str:
    """Undoes `shown_name`."""
    if re.fullmatch(_LOWER, shown):
        return shown.upper()
    return shown[1:-1] if re.fullmatch(f'"{_LOWER}"', shown) else shown


def quoted_in_upper_case(name: str) -> str:
    return double_quoted(stored_name(name))


def with_backslashes_doubled(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class Warehouse(AlchemyDatabase):
    facts: ClassVar[Dialect]
    kinds: ClassVar[Mapping[str, Kind]]  # by a pattern for the names that `_types` gives
    moments: ClassVar[str]  # a pattern for those of them that have a time zone
    describe_table = Database.describe_table

    @classmethod
    def dialect_for(cls, engine: sa.Engine) -> Dialect:
        return cls.facts

    def _types(self, relation: Sql) -> list[tuple[str, str]]:
        """Returns the name of each column, and of its type."""
        raise NotImplementedError

    def describe(self, relation: Sql) -> list[Column]:
        return [
            Column(name, kind_of_type_name(type_name, self.kinds)).zoned(bool(re.fullmatch(self.moments, type_name)))
            for name, type_name in self._types(relation)
        ]

    def _row(self, values: Iterable[Any]) -> Row:
        # Sums and quotients of whole numbers come as decimals, which do not mix with floats.
        return tuple(
            (int(each) if each == int(each) else float(each)) if isinstance(each, Decimal) else each for each in values
        )


class CatalogWarehouse(Warehouse):
    """Its schemas are written in full, as (catalog, schema), since a view does not look for tables where we do."""

    schema_advice: ClassVar[str]

    def _default_schema(self) -> tuple[str | None, ...]:
        return self._fetch(self.render.sql.current_place())[0]

    def _set_up(self) -> None:
        super()._set_up()
        self.source_schema = tuple(filter(None, self._default_schema()))
        self.schema = self._qualified(self.schema)

    def _qualified(self, schema: tuple[str, ...]) -> tuple[str, ...]:
        return full_schema(schema, self.source_schema, self.schema_advice)

    def visible_tables(self) -> list[str]:
        return super().visible_tables() if len(self.source_schema) == 2 else []
