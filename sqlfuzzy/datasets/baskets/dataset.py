"""Lines of baskets as a dataset: a record is a basket, and an item's value is its quantity there, or 1."""

from collections.abc import Sequence
from dataclasses import replace

from sqlfuzzy.datasets.baskets.lines import Lines
from sqlfuzzy.datasets.baskets.materialize import materialize
from sqlfuzzy.datasets.baskets.suggestion import suggested_spec
from sqlfuzzy.datasets.dataset import Columns, Dataset, Label
from sqlfuzzy.engines.render import Sql, Text
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Item


class BasketDataset(Dataset):
    unit = "basket"
    absence_is_a_value = True
    materialize = staticmethod(materialize)
    suggest = staticmethod(suggested_spec)

    def value(self, item: Item) -> Sql:
        return self.db.render.spell(Text(item.column))

    def select(self, columns: Columns) -> Sql:
        settings = self.run.settings
        ancestors = self.run.table("ancestors") if settings.taxonomy is not None else None
        context = {"lines": self._lines(), "quantity": settings.quantity is not None}
        amounts = self.db.render("datasets/baskets/amounts", ancestors=ancestors, **context)
        key = self.key and replace(self.key, name="basket", written=self.key.written and "basket")
        return self.db.render(
            "datasets/baskets/records", columns=columns, amounts=amounts, weighted=self.weighted, key=key, **context
        )

    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        if show:
            raise InputError("--show is for tables. A basket is shown by its name and the rule's items.")
        return {", ".join(self.run.settings.basket): Label(Sql("basket"), {})}

    def is_presence(self, item: Item) -> bool:
        return self.run.settings.quantity is None

    def _lines(self) -> Sql:
        if self.other is None:
            return Sql(self.run.manifest.lines_sql)
        settings = self.run.settings
        basket = [self.key.name] if self.key else settings.basket
        weight = settings.weight if self.weighted else None
        return Lines.of(self.db, self.other, basket, settings.item, settings.quantity, weight).over_source()
