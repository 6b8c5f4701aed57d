"""PostgreSQL's own catalog and way to cancel."""

from typing import Any

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.database import ONE_STATEMENT, Database, kind_by_name
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, InputError

_KINDS: dict[str, Kind] = {
    r"int[248]": "integer",
    r"float8|numeric": "number",
    r"float4": "float",
    r"bool": "boolean",
    r"text|(var|bp)?char|name|citext|uuid|enum|inet|cidr|macaddr8?": "text",
    r"date": "date",
    r"time(tz)?": "time",
    r"timestamp(tz)?": "timestamp",
}


class PostgresqlDatabase(AlchemyDatabase):
    describe_table = Database.describe_table

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(schema, False))]

    def visible_tables(self) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables((), True))]

    def check(self, relation: Sql) -> None:
        self._description(relation)

    def _description(self, relation: Sql, **options: Any) -> list[Any]:
        try:
            if ";" in relation:  # a cursor refuses a second statement, which a plain query would run
                list(self.stream(self.render("engines/statements/no_rows", relation=relation)))
        except DatabaseError as error:
            raise (InputError(ONE_STATEMENT) if "multiple commands" in str(error) else error) from None
        return super()._description(relation)

    def describe(self, relation: Sql) -> list[Column]:
        described = self._description(relation)
        oids = sorted({0, *(each[1] for each in described)})
        names: dict[int, str] = dict(self._fetch(self.render.sql.type_names(oids)))
        return [
            Column(name, "integer" if (names[oid], scale) == ("numeric", 0) else kind_by_name(names[oid], _KINDS))
            for name, oid, _, _, _, scale, _ in described
        ]

    def _set_up(self) -> None:
        self._driver: Any = self.connection.connection.driver_connection
        super()._set_up()

    def _can_cancel(self) -> bool:
        return hasattr(self._driver, "cancel")

    def _cancel(self) -> None:
        # Not by process number, which behind a pooler may by now be serving somebody else.
        self._driver.cancel()


DATABASE = PostgresqlDatabase
