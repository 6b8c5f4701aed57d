"""The catalog and the column types of MySQL and MariaDB."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.columns import Column, Kind
from sqlfuzzy.model.errors import DatabaseError

# By their numbers in the client protocol.
_TINY, _BIT, _DECIMALS = 1, 16, (0, 246)
_KINDS: dict[int, Kind] = {
    **dict.fromkeys((_TINY, 2, 3, 8, 9, 13, _BIT), "integer"),
    **dict.fromkeys((*_DECIMALS, 5), "number"),
    4: "float",
    **dict.fromkeys((7, 12), "timestamp"),
    **dict.fromkeys((10, 14), "date"),
    11: "time",
    **dict.fromkeys((15, *range(247, 255)), "text"),
}


class MysqlDatabase(AlchemyDatabase):
    describe_table = Database.describe_table

    def tables(self, schema: tuple[str, ...]) -> list[str]:
        return [name for (name,) in self._fetch(self.render.sql.tables(schema))]

    def sign(self, name: str) -> None:
        self._fetch(self.render.sql.sign(name))

    def stop_signed(self, name: str) -> None:
        [(session,)] = self._fetch(self.render.sql.signed(name))
        if session is not None:
            with suppress(DatabaseError):  # it has just ended, or is another account's
                self._execute(self.render.sql.cancel(session))

    def describe(self, relation: Sql) -> list[Column]:
        kinds: dict[str, Kind] = {}
        flags = []
        for name, code, _, width, _, scale, _ in self._description(relation):
            kinds[name] = "integer" if code in _DECIMALS and scale == 0 else _KINDS.get(code, "other")
            flags += [name] * (code in (_TINY, _BIT) and width == 1)

        def asked(question: Callable[..., Sql], names: list[str]) -> Iterator[tuple[str, Any]]:
            answers = self._fetch(question(relation, [Ident(name) for name in names]))[0] if names else ()
            return zip(names, answers, strict=True)

        texts = [name for name, kind in kinds.items() if kind == "text"]
        kinds.update((name, "other") for name, code in asked(self.render.sql.character_sets, texts) if code == "binary")
        # BOOLEAN is another name for TINYINT(1), which may just as well hold a rating.
        kinds.update((name, "boolean") for name, beyond in asked(self.render.sql.beyond_truth, flags) if not beyond)
        return [Column(name, kind) for name, kind in kinds.items()]


DATABASE = MysqlDatabase
