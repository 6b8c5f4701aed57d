"""Lines of baskets as a dataset: a record is a basket, and an item's value is its quantity there, or 1."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlfuzzy.datasets.baskets.items import Items, hedges_in_use
from sqlfuzzy.datasets.baskets.lines import Lines, columns_named
from sqlfuzzy.datasets.baskets.materialize import materialize
from sqlfuzzy.datasets.baskets.own_columns import line_name
from sqlfuzzy.datasets.baskets.suggestion import suggested_spec
from sqlfuzzy.datasets.dataset import Columns, Dataset, Label, column_number
from sqlfuzzy.engines.render import Sql, Text
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.run import StoredRun

# The key of baskets that have none: it names no column.
ROW_NUMBER = Column("", "integer")


def basket_key(run: StoredRun, relation: Relation, key: str | None) -> Column:
    """What names the baskets to score: the columns of `key`, or else those of the run's --basket."""
    columns = columns_named(relation, run.settings.basket if key is None else [key])
    if len(columns) > 1:
        return Column(",".join(column.name for column in columns), "text")
    if not columns and not relation.in_order:
        raise InputError("Give --key, the column that names a basket: the rows of a table have no order to go by.")
    return columns[0] if columns else ROW_NUMBER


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
        context = {"lines": self.lines(), "quantity": settings.quantity is not None}
        return self.db.render(
            "datasets/baskets/records",
            columns=columns,
            own={o: lines for o, lines in self._own_lines().items() if o in columns},
            amounts=self.db.render("datasets/baskets/amounts", ancestors=ancestors, **context),
            weighted=self.weighted,
            key=self.record_key,
            **context,
        )

    def labels(self, show: Sequence[str]) -> dict[str, Label]:
        if show:
            raise InputError("--show is for tables. A basket is shown by its name and the rule's items.")
        return {", ".join(self.run.settings.basket) or "basket": Label(Sql("basket"), {})}

    def is_presence(self, item: Item) -> bool:
        return self.run.settings.quantity is None and item.column not in self.own_columns

    def lines(self) -> Sql:
        """A SELECT of basket, name, and any quantity and weight. An empty basket has a line with no name."""
        if self.other is None:
            return Sql(self.run.manifest.lines_sql)
        settings = self.run.settings
        if self.key:
            settings = replace(settings, basket=[self.key.name] if self.key.name else [])
        if not self.weighted:
            settings = replace(settings, weight=None)
        lines = Lines.of(self.db, self.other, settings)
        if self.key and self.key.kind == "integer":  # it is scored as a number, and not as a file spells it
            lines = replace(lines, keys=[replace(column, written=None) for column in lines.keys])
        return lines.over_source()

    @property
    def record_key(self) -> Column | None:
        """The key as a column of `lines`."""
        return self.key and replace(self.key, name="basket", written=self.key.written and "basket")

    @cached_property
    def own_columns(self) -> tuple[str, ...]:
        known = [column.name for column in self.run.manifest.relation.columns]
        return tuple(names.resolve_list("column", self.run.settings.basket_columns, known))

    def tables(self) -> Items:
        """The run's tables that turn lines into degrees."""
        run = self.run
        ancestors = run.table("ancestors") if run.settings.taxonomy is not None else None
        tables = Items(run.table("items"), ancestors, own=self.own_columns)
        if run.settings.quantity is None:
            return tables
        numbers: dict[int, int] = dict(self.db.query("datasets/baskets/hedged_items", pieces=run.table("pieces")))
        return tables._replace(pieces=run.table("pieces"), hedges=hedges_in_use(run.all_items, numbers))

    def _own_lines(self) -> dict[Sql, dict[str, str]]:
        """For each own column, by its number: the names of its lines, and the value that each stands for."""
        lines: dict[Sql, dict[str, str]] = {}
        for item in self.run.all_items if self.own_columns else ():
            if item.column in self.own_columns:
                lines.setdefault(column_number(item.o), {})[line_name(item.column, item.term)] = item.term
        return lines
