"""The baskets of a finished run, for the commands that read them again."""

from collections.abc import Iterable

from sqlfuzzy.datasets.baskets.lines import Lines
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.terms import Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.run import StoredRun


def basket_values(
    run: StoredRun, items: Iterable[Item], relation: Relation | None = None, key: Column | None = None
) -> Sql:
    """A SELECT with a row for each basket: `basket`, and x<o> for each item's column, NULL where it lacks the item.

    It reads the run's source, with `weight` if there is one, or else `relation`, with `key` for its baskets.
    """
    other = None
    if relation is not None:
        settings = run.settings
        basket = key.name if key else settings.basket
        other = Lines.of(run.db, relation, basket, settings.item, settings.quantity).live()
    return run.db.render.macros("datasets/baskets/stored").records(run, list(items), other)
