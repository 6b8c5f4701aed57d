"""Baskets in Python: a list, or a pandas or Polars Series, in which each basket is a list of items."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.registry import is_instance
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.files.survey import Line, cell_text, load
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import PathLike
from sqlfuzzy.sources.workspace import Workspace


def is_basket_list(source: object) -> bool:
    is_series = is_instance(source, "pandas", "Series") or is_instance(source, "polars", "Series")
    return is_series or isinstance(source, list | tuple)


class BasketList(Workspace):
    """The columns `basket`, which is the place from 0 or a Series' label, and `item`, which is a list."""

    item_column = "item"

    def __init__(self, source: Any, workspace: PathLike | None, schema: str | None) -> None:
        super().__init__(workspace, schema)
        labels: list[object] = list(range(len(source)))
        if is_instance(source, "pandas", "Series") and source.index.is_unique:
            labels = source.index.tolist()
        self._has_numbers = all(type(label) is int for label in labels)
        self._lines = [
            Line(number, [cell_text(label), *_items(basket, label, type(source).__name__)])
            for number, (label, basket) in enumerate(zip(labels, source, strict=True), 1)
        ]

    def _rows(self, db: Database, table: str | None) -> Relation:
        if table not in (None, "data"):
            raise InputError(f"A list of baskets is one table, so leave out {table!r}.")
        rows, _ = load(db, "the list of baskets", iter(self._lines))
        sql = db.render("sources/basket_list", rows=rows, has_numbers=self._has_numbers)
        return Relation("the list of baskets", sql, db.describe(sql), is_temporary=True)


def _items(basket: object, label: object, container: str) -> list[str]:
    """Returns the names of a basket's items. A missing basket is an empty one."""
    if _is_missing(basket):
        return []
    if not _is_list(basket) or any(map(_is_list, basket)):  # type: ignore[call-overload]
        raise InputError(
            f"Cannot mine a {container} in which basket {label!r} is no list of items. Give a list of lists, "
            "or a data frame."
        )
    return [cell_text(item) for item in basket if not _is_missing(item)]  # type: ignore[attr-defined]


def _is_list(value: object) -> bool:
    is_collection = isinstance(value, Collection) or is_instance(value, "polars", "Series")
    return is_collection and not isinstance(value, str | bytes | Mapping)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"
