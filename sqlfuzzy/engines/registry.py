"""Finds the module of an engine, and imports no other engine's."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

_ALIASES = {"clickhousedb": "clickhouse", "postgres": "postgresql", "mariadb": "mysql"}
# The engines that run in this process, with the module and the class of their connections.
EMBEDDED = {"duckdb": ("duckdb", "DuckDBPyConnection"), "sqlite": ("sqlite3", "Connection")}
_SPARK = [
    ("pyspark.sql", "SparkSession"),
    ("pyspark.sql.connect.session", "SparkSession"),
    ("pyspark.sql", "DataFrame"),
]


def database_class(name: str) -> Any:
    """Returns `DATABASE` of engines/<name>.py, or None. The name is that of a SQLAlchemy dialect or a URL's scheme."""
    name = _ALIASES.get(name, name).partition(".")[0]
    module = f"sqlfuzzy.engines.{name}"
    if not name.isidentifier() or find_spec(module) is None:
        return None
    return getattr(import_module(module), "DATABASE", None)


def engine_of_connection(connection: object) -> str | None:
    """Returns the name of the embedded engine whose own connection this is."""
    return next((name for name, kind in EMBEDDED.items() if is_instance(connection, *kind)), None)


def is_spark(source: object) -> bool:
    """Returns whether this is a URL of Spark Connect, or a session or a data frame of Spark's."""
    if isinstance(source, str):
        return source.startswith("sc://")
    return any(is_instance(source, *kind) for kind in _SPARK)


def is_instance(value: object, module: str, class_name: str) -> bool:
    """Does `isinstance` without importing the module, which whoever has such an object has done."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))
