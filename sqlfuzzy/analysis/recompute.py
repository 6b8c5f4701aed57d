"""A SELECT that recomputes a rule. Its long form is made of parts, so that a page can assemble it too."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.dataset import column_number
from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.measures import headline
from sqlfuzzy.store.run import StoredRun


class Parts(NamedTuple):
    """What an item puts into the SELECT, wherever it stands in the rule."""

    o: Sql
    value: Sql
    degree: Sql


def item_parts(run: StoredRun, items: Iterable[Item]) -> list[Parts]:
    dataset, macros = open_dataset(run), run.db.render.macros("analysis/macros")
    return [Parts(column_number(item.o), dataset.value(item), macros.degree_of(item)) for item in items]


def select_from_parts(run: StoredRun, antecedent: Sequence[Parts], consequent: Sequence[Parts]) -> Sql:
    """The SELECT, from the items' parts. The rest depends only on the run and the sizes of the sides."""
    parts = [*antecedent, *consequent]
    values = open_dataset(run).select({each.o: each.value for each in parts})
    degrees = [each.degree for each in parts]
    relation = run.db.render("analysis/rule_degrees", values=values, degrees=degrees, weighted=run.weighted)
    return _measured(run, relation, numbered("d", len(parts)), len(antecedent))


def rule_select(run: StoredRun, antecedent: Sequence[Item], consequent: Sequence[Item]) -> Sql:
    """A SELECT of the rule's support, confidence and lift. It reads <run>_degrees if it can, as that is short."""
    if columns := open_dataset(run).view_columns([*antecedent, *consequent]):
        return _measured(run, run.table("degrees"), columns, len(antecedent))
    return select_from_parts(run, item_parts(run, antecedent), item_parts(run, consequent))


def _measured(run: StoredRun, relation: Ident | Sql, degrees: Sequence[Ident | Sql], split: int) -> Sql:
    return run.db.render(
        "analysis/recompute", run=run, relation=relation, d=degrees, split=split, names=headline(run.evidence)
    )
