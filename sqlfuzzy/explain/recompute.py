"""A SELECT that recomputes a rule from the source alone. It is made of parts, so that a page can assemble it too."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.explain.values import place, values_of
from sqlfuzzy.render import Sql
from sqlfuzzy.run.stored import Stored
from sqlfuzzy.terms import Item


class Parts(NamedTuple):
    """What an item puts into the SELECT, wherever it stands in the rule."""

    o: Sql
    value: Sql
    degree: Sql


def item_parts(run: Stored, items: Iterable[Item]) -> list[Parts]:
    values, macros = values_of(run), run.db.render.macros("explain/macros")
    return [Parts(place(item.o), values.value(item), macros.degree_of(item)) for item in items]


def select_from_parts(run: Stored, antecedent: Sequence[Parts], consequent: Sequence[Parts]) -> Sql:
    """The rest of the text depends only on the run and on the sizes of the two sides."""
    parts = [*antecedent, *consequent]
    values = values_of(run).select({each.o: each.value for each in parts})
    degrees = [each.degree for each in parts]
    return run.db.render("explain/recompute", run=run, values=values, degrees=degrees, split=len(antecedent))


def rule_select(run: Stored, antecedent: Iterable[Item], consequent: Iterable[Item]) -> Sql:
    """It gives one row: support, confidence, lift."""
    return select_from_parts(run, item_parts(run, antecedent), item_parts(run, consequent))
