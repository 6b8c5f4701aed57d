"""Firebird compares text exactly only as bytes, so categories come back as bytes."""

from collections.abc import Iterable
from typing import Any

from sqlfuzzy.database import Row
from sqlfuzzy.database.alchemy import AlchemyDatabase


class FirebirdDatabase(AlchemyDatabase):
    def _row(self, values: Iterable[Any]) -> Row:
        return tuple(value.decode(errors="replace") if isinstance(value, bytes) else value for value in values)


DATABASE = FirebirdDatabase
