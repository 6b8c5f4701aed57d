"""An empty database on each engine, reached without the product."""

from contextlib import contextmanager

import duckdb


class Duck:
    name = "duckdb"

    def __init__(self, folder):
        self.source = str(folder / "test.duckdb")
        duckdb.connect(self.source).close()

    def sql(self, statement):
        """Runs a statement, and returns its rows."""
        with duckdb.connect(self.source) as connection:
            return connection.execute(statement).fetchall()

    def create(self, table, types, rows):
        """`types` gives each column's Python type, and each row is a dict."""
        spelled = {int: "BIGINT", float: "DOUBLE", str: "TEXT", bool: "BOOLEAN"}
        columns = ", ".join('"' + name.replace('"', '""') + f'" {spelled[kind]}' for name, kind in types.items())
        with duckdb.connect(self.source) as connection:
            connection.execute(f"CREATE TABLE {table} ({columns})")
            if rows:
                marks = ", ".join([f"({', '.join('?' * len(types))})"] * len(rows))
                connection.execute(f"INSERT INTO {table} VALUES {marks}", [row[name] for row in rows for name in types])

    def objects(self):
        return {name for (name,) in self.sql("SHOW TABLES")}


ENGINES = ["duckdb"]


@contextmanager
def empty_database(name, folder):
    yield Duck(folder)
