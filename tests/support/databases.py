"""An empty database on each engine, reached without the product. The environment gives the servers' URLs."""

import datetime
import os
import re
import sqlite3
import time
from contextlib import closing, contextmanager, suppress
from typing import ClassVar

import duckdb
import pytest


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Engine:
    """`source` is what the product is given, and `name` the engine."""

    types: ClassVar = {
        int: "BIGINT",
        float: "DOUBLE PRECISION",
        str: "TEXT",
        bool: "BOOLEAN",
        datetime.date: "DATE",
        datetime.datetime: "TIMESTAMP",
        datetime.time: "TIME",
    }
    mark = "?"

    def connect(self):
        """A DB-API connection."""
        raise NotImplementedError

    def quote(self, name):
        return '"' + name.replace('"', '""') + '"'

    def sql(self, statement, parameters=None):
        """Runs and commits a statement, and returns its rows."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(statement, *[parameters] * bool(parameters))
            rows = [tuple(row) for row in cursor.fetchall()] if cursor.description else []
            connection.commit()
            return rows

    def create(self, table, types, rows):
        """`types` gives each column's Python type, or its SQL type, and each row is a dict."""
        columns = ", ".join(f"{self.quote(name)} {self.types.get(kind, kind)}" for name, kind in types.items())
        self.sql(f"CREATE TABLE {table} ({columns})")
        self.insert(table, [[row[name] for name in types] for row in rows])

    def insert(self, table, rows):
        if rows:
            with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
                marks = ", ".join([self.mark] * len(rows[0]))
                cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
                connection.commit()

    def update(self, table, column, value):
        self.sql(f"UPDATE {table} SET {column} = {value}")

    def empty(self, table):
        self.sql(f"DELETE FROM {table}")

    def objects(self):
        return {name for (name,) in self.sql(self.listing)}

    def only(self, *names):
        if self.name not in names:
            pytest.skip(f"not for {self.name}")

    def remove(self):
        """Removes what does not go with the test's folder."""


class Duck(Engine):
    name = "duckdb"
    listing = "SHOW TABLES"

    def __init__(self, folder):
        self.source = str(folder / "test.duckdb")
        self.connect().close()

    def connect(self):
        return duckdb.connect(self.source)

    def sql(self, statement, parameters=None):
        with self.connect() as connection:
            return connection.execute(statement, parameters).fetchall()

    def insert(self, table, rows):
        if rows:
            marks = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
            self.sql(f"INSERT INTO {table} VALUES {marks}", [value for row in rows for value in row])


class Sqlite(Engine):
    name = "sqlite"
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"

    def __init__(self, folder):
        self.source = str(folder / "test.sqlite")
        self.sql("VACUUM")  # writes the header

    def connect(self):
        return sqlite3.connect(self.source)

    def insert(self, table, rows):
        dated = (datetime.date, datetime.time)
        super().insert(table, [[str(value) if isinstance(value, dated) else value for value in row] for row in rows])


class Server(Engine):
    mark = "%s"

    def __init__(self, folder):
        import sqlalchemy

        self.place = f"sqlfuzzy_test_{os.urandom(4).hex()}"
        self.url = sqlalchemy.make_url(server_url(self.name))
        self.url = self.make_place(folder)
        self.source = self.url.render_as_string(hide_password=False)

    def end_sessions(self):
        """Ends every other connection to this test's database."""
        for (session,) in self.sql(self.sessions):
            with suppress(self.alchemy().dialect.loaded_dbapi.Error):  # it was closing already
                self.sql(self.end_session.format(session))
        eventually(lambda: not self.sql(self.sessions))

    def busy_with(self, words):
        return any(words in (statement or "") for (statement,) in self.sql(self.statements))

    def alchemy(self, **options):
        import sqlalchemy

        return sqlalchemy.create_engine(self.url.set(drivername=self.driver), **options)


class Postgresql(Server):
    name, driver = "postgresql", "postgresql+psycopg"
    listing = "SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema()"
    _ours = "FROM pg_stat_activity WHERE application_name = current_schema() AND pid <> pg_backend_pid()"
    sessions, statements = f"SELECT pid {_ours}", f"SELECT query {_ours} AND state = 'active'"
    end_session = "SELECT pg_terminate_backend({}, 5000)"

    def make_place(self, folder):
        self.sql(f"CREATE SCHEMA {self.place}")
        return self.url.update_query_dict({"options": f"-csearch_path={self.place}", "application_name": self.place})

    def connect(self):
        import psycopg

        return psycopg.connect(**self.url.translate_connect_args(username="user", database="dbname"), **self.url.query)

    def remove(self):
        self.sql(f"DROP SCHEMA {self.place} CASCADE")


class Mysql(Server):
    """MySQL or MariaDB."""

    name, driver = "mysql", "mysql+pymysql"
    listing = "SHOW TABLES"
    _ours = "FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
    sessions, statements = f"SELECT id {_ours}", f"SELECT info {_ours}"
    end_session = "KILL {}"
    types = Engine.types | {datetime.datetime: "DATETIME"}

    def make_place(self, folder):
        self.sql(f"CREATE DATABASE {self.place} CHARACTER SET utf8mb4")
        return self.url.set(database=self.place)

    def connect(self):
        import pymysql

        return pymysql.connect(**self.url.translate_connect_args(username="user"))

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def remove(self):
        self.sql(f"DROP DATABASE {self.place}")


class Firebird(Server):
    """It stands for every engine that is reached with SQLAlchemy's own types and quoting. The URL names a folder."""

    name, driver, mark = "firebird", "firebird", "?"
    listing = "SELECT LOWER(TRIM(rdb$relation_name)) FROM rdb$relations WHERE rdb$system_flag = 0"
    _ours = "mon$attachment_id <> CURRENT_CONNECTION"
    sessions = f"SELECT mon$attachment_id FROM mon$attachments WHERE {_ours} AND mon$system_flag = 0"
    statements = f"SELECT mon$sql_text FROM mon$statements WHERE {_ours} AND mon$state = 1"
    end_session = "DELETE FROM mon$attachments WHERE mon$attachment_id = {}"
    types = Engine.types | {str: "VARCHAR(200)"}

    def make_place(self, folder):
        from firebird.driver import create_database, driver_config

        url = self.url.set(database=f"{self.url.database}/{self.place}.fdb")
        self.dsn = f"inet://{url.host}:{url.port or 3050}/{url.database}"
        self.account = {"user": url.username, "password": url.password, "charset": "UTF8"}
        config = driver_config.register_database(self.place)
        config.dsn.value, config.forced_writes.value, config.db_charset.value = self.dsn, False, "UTF8"
        create_database(self.place, **self.account).close()
        return url

    def connect(self):
        from firebird.driver import connect

        return connect(self.dsn, **self.account)

    def sql(self, statement, parameters=None):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statement, parameters)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
            return rows

    def quote(self, name):
        """So that the tests' own SQL needs no quotes."""
        return super().quote(name.upper() if re.fullmatch(r"[a-z][a-z0-9_]*", name) and name != "select" else name)

    def remove(self):
        self.connect().drop_database()


class Trino(Server):
    """The URL names a catalog that may be written to."""

    name, driver, listing = "trino", "trino", "SHOW TABLES"
    statements = "SELECT query FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED')"
    types = Engine.types | {str: "VARCHAR"}

    def make_place(self, folder):
        self.catalog = self.url.database.partition("/")[0]
        self.sql(f"CREATE SCHEMA {self.place}")
        return self.url.set(database=f"{self.catalog}/{self.place}")

    def connect(self):
        import trino

        return trino.dbapi.connect(self.url.host, self.url.port, self.url.username, "tests", self.catalog, self.place)

    def sql(self, statement, parameters=None):
        with closing(self.connect()) as connection:
            return [tuple(row) for row in connection.cursor().execute(statement, parameters).fetchall()]

    def insert(self, table, rows):
        """As text that is cast, since Trino takes a statement for each row of parameters."""

        def value(each):
            text = (
                {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(str(each)) if type(each) is float else None
            )
            return "NULL" if each is None else "'" + (text or str(each)).replace("'", "''") + "'"

        kinds = [kind for _, kind, *_ in self.sql(f"DESCRIBE {table}")]
        casts = ", ".join(f"CAST(c{n} AS {kind})" for n, kind in enumerate(kinds))
        columns = ", ".join(f"c{n}" for n in range(len(kinds)))
        for start in range(0, len(rows), 2000):
            values = ", ".join(f"({', '.join(map(value, row))})" for row in rows[start : start + 2000])
            self.sql(f"INSERT INTO {table} SELECT {casts} FROM (VALUES {values}) v ({columns})")

    def update(self, table, column, value):
        names = [name for name, *_ in self.sql(f"DESCRIBE {table}")]
        columns = ", ".join(f"CAST({value} AS BIGINT) AS {name}" if name == column else name for name in names)
        self._rewrite(table, f"SELECT {columns} FROM {table}")

    def empty(self, table):
        self._rewrite(table, f"SELECT * FROM {table} WHERE false")

    def _rewrite(self, table, select):
        """The memory connector has no UPDATE or DELETE."""
        self.sql(f"CREATE TABLE rewritten AS {select}")
        self.sql(f"DROP TABLE {table}")
        self.sql(f"ALTER TABLE rewritten RENAME TO {table}")

    def remove(self):
        for name, kind in self.sql(
            f"SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = '{self.place}'"
        ):
            self.sql(f"DROP {kind.split()[-1]} {self.quote(name)}")
        self.sql(f"DROP SCHEMA {self.place}")


class Clickhouse(Server):
    """The URL names a server, or the embedded engine: `clickhousedb://?interface=chdb`."""

    name, driver, listing = "clickhouse", "clickhousedb", "SHOW TABLES"
    statements = "SELECT query FROM system.processes WHERE current_database = currentDatabase()"
    types: ClassVar = {
        kind: f"Nullable({name})"
        for kind, name in (Engine.types | {datetime.datetime: "DateTime64(6)", datetime.date: "Date32"}).items()
    }

    def make_place(self, folder):
        self.is_embedded = self.url.query.get("interface") == "chdb"
        no_session = {} if self.is_embedded else {"autogenerate_session_id": False}  # so that threads may share it
        self.client = self.connect(**no_session).client  # the embedded engine lasts as long as some connection does
        self.sql(f"CREATE DATABASE {self.place}")
        self.client.database = self.place
        for setting in ("data_type_default_nullable", "create_table_empty_primary_key_by_default", "mutations_sync"):
            self.client.set_client_setting(setting, 1)
        self.client.set_client_setting("async_insert", 0)
        self.client.set_client_setting("max_query_size", 2**28)
        return self.url.set(database=self.place)

    def connect(self, **options):
        from clickhouse_connect import dbapi

        return dbapi.connect(**self.url.translate_connect_args(), **self.url.query, **options)

    def quote(self, name):
        return super().quote(name.replace("\\", "\\\\"))

    def sql(self, statement, parameters=None):
        if re.match(r"(?i)\s*(SELECT|WITH|SHOW|DESCRIBE)", statement):
            return [tuple(row) for row in self.client.query(statement, parameters).result_rows]
        mutation = re.sub(r"^UPDATE (\w+) SET", r"ALTER TABLE \1 UPDATE", statement)
        self.client.command(mutation, parameters)
        return []

    def insert(self, table, rows):
        def value(each):
            if each is None or isinstance(each, int | float):
                return "NULL" if each is None else str(each)
            return (
                "'" + "".join(f"\\x{byte:02x}" for byte in (each if type(each) is bytes else str(each).encode())) + "'"
            )

        if rows:
            self.sql(f"INSERT INTO {table} VALUES " + ", ".join(f"({', '.join(map(value, row))})" for row in rows))

    def update(self, table, column, value):
        self.sql(f"UPDATE {table} SET {column} = {value} WHERE true")

    def empty(self, table):
        self.sql(f"TRUNCATE TABLE {table}")

    def remove(self):
        self.sql(f"DROP DATABASE {self.place} SYNC")
        self.client.close()


def server_url(name):
    variable = f"SQLFUZZY_TEST_{name.upper()}"
    if not os.environ.get(variable):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{variable} does not name a server")
    return os.environ[variable]


def _spark(folder):
    from spark import Spark  # it imports this module

    return Spark(folder)


KINDS = {kind.name: kind for kind in (Duck, Sqlite, Postgresql, Mysql, Firebird, Trino, Clickhouse)}
KINDS["spark"] = _spark
ENGINES = list(KINDS)


@contextmanager
def empty_database(name, folder):
    database = KINDS[name](folder)
    try:
        yield database
    finally:
        database.remove()
