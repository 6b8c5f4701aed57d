"""A SELECT that recomputes a rule. Its long form is made of parts, so that a page can assemble it too."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.values import place, values_of
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model import names
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun


class Parts(NamedTuple):
    """What an item puts into the SELECT, wherever it stands in the rule."""

    o: Sql
    value: Sql
    degree: Sql


def item_parts(run: StoredRun, items: Iterable[Item]) -> list[Parts]:
    values, macros = values_of(run), run.db.render.macros("analysis/macros")
    return [Parts(place(item.o), values.value(item), macros.degree_of(item)) for item in items]


def select_from_parts(run: StoredRun, antecedent: Sequence[Parts], consequent: Sequence[Parts]) -> Sql:
    """The rest of the text depends only on the run and on the sizes of the two sides."""
    parts = [*antecedent, *consequent]
    values = values_of(run).select({each.o: each.value for each in parts})
    degrees = [each.degree for each in parts]
    relation = run.db.render("analysis/rule_degrees", values=values, degrees=degrees, weighted=run.weighted)
    return _measured(run, relation, numbered("d", len(parts)), len(antecedent))


def rule_select(run: StoredRun, antecedent: Sequence[Item], consequent: Sequence[Item]) -> Sql:
    """It gives one row: support, confidence, lift. It reads <run>_degrees where that will do, as that is short."""
    if columns := _view_columns(run, [*antecedent, *consequent]):
        return _measured(run, run.table("degrees"), columns, len(antecedent))
    return select_from_parts(run, item_parts(run, antecedent), item_parts(run, consequent))


def _view_columns(run: StoredRun, items: list[Item]) -> list[Ident] | None:
    if run.weighted or run.of_baskets or not names.find(f"{run.entry.name}_degrees", run.db.tables(run.db.schema)):
        return None
    columns: dict[int, str] = dict(run.db.query("analysis/degree_columns", run=run, items=items))
    return [Ident(columns[item.item]) for item in items] if len(columns) == len(items) else None


def _measured(run: StoredRun, relation: Ident | Sql, degrees: Sequence[Ident | Sql], split: int) -> Sql:
    return run.db.render("analysis/recompute", run=run, relation=relation, d=degrees, split=split)
