"""An empty database on each engine, reached without the product. The environment gives the servers' URLs."""

import datetime
import os
import sqlite3
from contextlib import closing, contextmanager
from typing import ClassVar

import duckdb
import pytest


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
            with closing(self.connect()) as connection:
                marks = ", ".join([self.mark] * len(rows[0]))
                connection.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
                connection.commit()

    def objects(self):
        return {name for (name,) in self.sql(self.listing)}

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

    def alchemy(self, **options):
        import sqlalchemy

        return sqlalchemy.create_engine(self.url.set(drivername=self.driver), **options)


class Postgresql(Server):
    name, driver = "postgresql", "postgresql+psycopg"
    listing = "SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema()"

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


def server_url(name):
    variable = f"SQLFUZZY_TEST_{name.upper()}"
    if not os.environ.get(variable):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{variable} does not name a server")
    return os.environ[variable]


KINDS = {kind.name: kind for kind in (Duck, Sqlite, Postgresql, Mysql)}
ENGINES = list(KINDS)


@contextmanager
def empty_database(name, folder):
    database = KINDS[name](folder)
    try:
        yield database
    finally:
        database.remove()
