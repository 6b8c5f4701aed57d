"""MySQL and MariaDB."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.database import Database, Layout, Row
from sqlfuzzy.engines.dialect import STANDARD_TYPES, Dialect, backticked, single_quoted
from sqlfuzzy.engines.render import Ident, Renderer, Sql
from sqlfuzzy.engines.timezones import utc_offsets
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError, InputError

# Column types, by their numbers in the client protocol.
_TINYINT = 1
_TIMESTAMP = 7
_BIT = 16
_DECIMALS = (0, 246)
_KINDS: dict[int, Kind] = {
    **dict.fromkeys((_TINYINT, 2, 3, 8, 9, 13, _BIT), "integer"),
    **dict.fromkeys((*_DECIMALS, 5), "number"),
    4: "float",
    **dict.fromkeys((_TIMESTAMP, 12), "timestamp"),
    **dict.fromkeys((10, 14), "date"),
    11: "time",
    **dict.fromkeys((15, *range(247, 255)), "text"),
}
_COSTS = Costs(
    statement=1.3e-3, value=17e-9, stored=45e-9, scanned=230e-9, joined=170e-9, merged=730e-9, arithmetic_share=0.05
)
_INSERT_VALUES = re.compile(r"INSERT INTO .+ VALUES \(")
_RECENT_YEARS = (1970, 2037)
_CLOCK_FUNCTIONS = r"now|cur(rent_)?(date|time|timestamp)|sysdate|localtime(stamp)?|from_unixtime|unix_timestamp"


def _quote_text(text: str) -> str:
    # What a backslash means depends on sql_mode. Hexadecimal reads the same in all of them.
    return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text or "\0" in text else single_quoted(text)


def _is_mariadb(engine: sa.Engine) -> bool:
    return getattr(engine.dialect, "is_mariadb", False)


class MysqlDatabase(AlchemyDatabase):
    """Its work tables are temporary, which keeps their rows from other users and from the binary log."""

    extra = "mysql"
    requirement = "pymysql[rsa]"
    driver = "pymysql"
    describe_table = Database.describe_table

    @classmethod
    def dialect_for(cls, engine: sa.Engine) -> Dialect:
        # The collation must be binary and must not pad: the default ones merge a, A, á and 'a '.
        collation = "utf8mb4_nopad_bin" if _is_mariadb(engine) else "utf8mb4_0900_bin"
        text = f"LONGTEXT CHARACTER SET utf8mb4 COLLATE {collation}"
        return Dialect(
            name="mysql",
            costs=_COSTS,
            quote_name=backticked,
            quote_text=_quote_text,
            types={**STANDARD_TYPES, "double": "DOUBLE", "text": text, "document": text, "collation": collation},
            max_columns=990,
            max_aggregates=900,
            max_values=2000,
            max_name_length=64,
            has_create_as=True,
            indexes_text=True,
            renames_tables=True,
            isolation="READ COMMITTED",  # or else INSERT … SELECT locks the rows that it reads
        )

    def _set_up(self) -> None:
        self._work_tables: list[Ident] = []
        self._has_inexact_timezone = False
        super()._set_up()
        variables: dict[str, str] = dict(self._fetch(self.render.sql.server_variables()))
        if "ON" in (variables.get("sql_require_primary_key"), variables.get("innodb_force_primary_key")):
            timezone = self.render.timezone
            self.dialect = replace(self.dialect, requires_primary_key=True)
            self.render = Renderer(self.dialect)
            self.render.timezone = timezone
        # With such a log, InnoDB refuses to write under READ COMMITTED.
        self._logs_statements = variables.get("log_bin") == "ON" and variables.get("binlog_format") == "STATEMENT"
        if self._logs_statements:
            self.connection.execution_options(isolation_level="REPEATABLE READ")

    def create_work_table(self, name: Ident, layout: Layout, select: Sql | None) -> int:
        try:
            super().create_work_table(name, layout, None)
        except DatabaseError as error:
            if "denied" not in str(error):
                raise
            raise InputError(f"Mining needs the privilege CREATE TEMPORARY TABLES: {error}") from None
        self._work_tables.append(name)
        if select is None:
            return 0
        with self._transaction():
            if self._logs_statements:
                # A work table is not InnoDB's, so it can still be filled without locking the source.
                self._execute(self.render.sql.read_committed_once())
            return self.run("engines/statements/insert", table=name, select=select)

    def _execute(self, sql: Sql) -> int:
        with self._each_work_table_once(sql) as rewritten:
            return super()._execute(rewritten)

    def _fetch(self, sql: Sql) -> list[Row]:
        with self._each_work_table_once(sql) as rewritten:
            return super()._fetch(rewritten)

    @contextmanager
    def _each_work_table_once(self, sql: Sql) -> Iterator[Sql]:
        """Yields the statement with a copy for each further mention of a work table, which MySQL cannot open twice."""
        if _is_mariadb(self.connection.engine) or _INSERT_VALUES.match(sql):  # whose text may be logged statements
            yield sql
            return
        text = str(sql)
        with ExitStack() as copies:
            for table in self._work_tables:
                name = str(self.render.spell(table))
                if text.count(name) < 2:
                    continue
                before, first, *others = text.split(name)
                text = before + name + first
                for number, after in enumerate(others):
                    copy = Ident(*table.parts[:-1], f"{table.parts[-1]}_{number}")
                    super()._execute(self.render.sql.create_like(copy, table))
                    copies.callback(super()._execute, self.render("engines/statements/drop", name=copy, is_view=False))
                    rows = self.render("engines/statements/all_rows", relation=table)
                    super()._execute(self.render("engines/statements/insert", table=copy, select=rows))
                    text += str(self.render.spell(copy)) + after
            yield Sql(text)

    def _set_timezone(self, name: str) -> None:
        """Falls back on the zone's offset where the server has no zone tables."""
        offsets = [offset for _, offset in utc_offsets(name, *_RECENT_YEARS)]
        self._has_inexact_timezone = False
        if len(offsets) > 1:
            with suppress(DatabaseError):
                return super()._set_timezone(name)
            self._has_inexact_timezone = True
        hours, minutes = divmod(abs(offsets[-1]) // 60, 60)
        return super()._set_timezone(f"{'-' if offsets[-1] < 0 else '+'}{hours:02}:{minutes:02}")

    def check_user_sql(self, text: str) -> None:
        self._sync_timezone()
        if self._has_inexact_timezone:
            names = [re.escape(name) for (name,) in self._fetch(self.render.sql.timestamp_columns())]
            if found := re.search(rf"(?i)\b({'|'.join([*names, _CLOCK_FUNCTIONS])})\b", text):
                raise InputError(
                    f"This server has no time zone tables, so it cannot work out {found[0]} in {self.render.timezone} "
                    "for --where or --query. Load them with mysql_tzinfo_to_sql, or use a zone with a fixed offset."
                )

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(schema))]

    def mark_connection(self, name: str) -> None:
        self._fetch(self.render.sql.mark_connection(name))

    def cancel_marked(self, name: str) -> None:
        [(session,)] = self._fetch(self.render.sql.marked_sessions(name))
        if session is not None:
            with suppress(DatabaseError):  # it has just ended, or is another account's
                self._execute(self.render.sql.cancel(session))

    def describe(self, relation: Sql) -> list[Column]:
        kinds: dict[str, Kind] = {}
        flags, moments = [], []
        for name, code, _, width, _, scale, _ in self._description(relation):
            kinds[name] = "integer" if code in _DECIMALS and scale == 0 else _KINDS.get(code, "other")
            if code in (_TINYINT, _BIT) and width == 1:
                flags.append(name)
            if code == _TIMESTAMP:
                moments.append(name)

        def ask(macro: Callable[..., Sql], names: list[str]) -> Iterator[tuple[str, Any]]:
            answers = self._fetch(macro(relation, [Ident(name) for name in names]))[0] if names else ()
            return zip(names, answers, strict=True)

        texts = [name for name, kind in kinds.items() if kind == "text"]
        for name, character_set in ask(self.render.sql.character_sets, texts):
            if character_set == "binary":
                kinds[name] = "other"
        # BOOLEAN is another name for TINYINT(1), which may just as well hold a rating.
        for name, has_other_values in ask(self.render.sql.has_non_boolean, flags):
            if not has_other_values:
                kinds[name] = "boolean"
        return [Column(name, kind).zoned(name in moments) for name, kind in kinds.items()]


DATABASE = MysqlDatabase
