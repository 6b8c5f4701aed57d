"""The flights as a table on each engine, in a schema that is dropped afterwards."""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
import sqlalchemy

URLS = {"postgresql": "SQLFUZZY_TEST_POSTGRESQL", "mysql": "SQLFUZZY_TEST_MYSQL"}
DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}


def available():
    return ["sqlite", *(name for name, variable in URLS.items() if os.environ.get(variable))]


@contextmanager
def loaded(name, workload):
    """Yields the arguments that tell `mine` where the table is, and the SQLAlchemy table and engine."""
    schema = None if name == "sqlite" else f"sqlfuzzy_benchmark_{os.urandom(4).hex()}"
    with tempfile.TemporaryDirectory(dir=workload.data.parent) as folder:
        url = f"sqlite:///{Path(folder) / 'flights.db'}" if name == "sqlite" else os.environ[URLS[name]]
        engine = sqlalchemy.create_engine(sqlalchemy.make_url(url).set(drivername=DRIVERS.get(name, name)))
        rows = duckdb.connect().execute(f"FROM '{workload.data}'")
        types = {"BIGINT": sqlalchemy.Integer, "VARCHAR": sqlalchemy.String(8)}
        columns = [sqlalchemy.Column(column, types[str(kind)]) for column, kind, *_ in rows.description]
        table = sqlalchemy.Table("flights", sqlalchemy.MetaData(), *columns, schema=schema)
        with engine.begin() as connection:
            if schema:
                connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
        try:
            with engine.begin() as connection:
                table.create(connection)
                _fill(connection, table, rows)
            yield ([url, f"{schema}.flights", "--schema", schema] if schema else [url, "flights"]), table, engine
        finally:
            if schema:
                with engine.begin() as connection:
                    connection.exec_driver_sql(f"DROP SCHEMA {schema}{' CASCADE' * (name == 'postgresql')}")
            engine.dispose()


def _fill(connection, table, rows):
    if connection.dialect.name == "postgresql":
        with connection.connection.cursor().copy(f"COPY {table.fullname} FROM STDIN") as copy:
            for row in rows.fetchall():
                copy.write_row(row)
    else:
        connection.execute(table.insert(), [dict(zip(table.c.keys(), row, strict=True)) for row in rows.fetchall()])


def export_seconds(table, engine, path):
    """PostgreSQL's quickest way to a CSV file."""
    started = time.perf_counter()
    with engine.begin() as connection, path.open("wb") as file:
        statement = f"COPY {table.fullname} TO STDOUT (FORMAT csv, HEADER)"
        with connection.connection.cursor().copy(statement) as copy:
            file.writelines(copy)
    return time.perf_counter() - started
