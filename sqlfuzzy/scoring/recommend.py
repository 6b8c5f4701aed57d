"""`apply --recommend`: the products that each basket lacks, by the most confident rule that concludes each."""

from typing import NamedTuple

from sqlfuzzy.datasets.baskets.dataset import BasketDataset, basket_key
from sqlfuzzy.datasets.baskets.items import degrees_select
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import GROUP_MARK, with_tolerance
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.catalog import Catalog
from sqlfuzzy.store.run import StoredRun

LAYOUT = {"rank": "integer", "item": "text", "confidence": "double", "rule": "text"}
# A basket meets a fuzzy condition from this degree up, as when a rule is defuzzified.
MIN_DEGREE = 0.5
_LINES = Sql("SELECT * FROM sqlfuzzy_lines")


class Recommendations(NamedTuple):
    """A SELECT of `key` and the columns of LAYOUT, and what kind of column its key is."""

    sql: Sql
    key: Column


def recommendations(run: StoredRun, relation: Relation, key: str | None, count: int) -> Recommendations:
    """Returns the SELECT of up to `count` products for each basket of the relation. It creates nothing.

    Every frequent itemset gives rules, whatever the run's minimum confidence was. Best sellers fill the places left.
    """
    if run.manifest.kind != "baskets":
        raise InputError(f"--recommend is for baskets, and the run {run.entry.name} mined a table. See --predict.")
    column = basket_key(run, relation, key)
    dataset = BasketDataset(run, relation, column)
    tables, render = dataset.tables(), run.db.render
    _check_target(run, {*tables.own, *run.groups})
    sql = render(
        "scoring/recommend/recommendations",
        run=run,
        key=dataset.record_key,
        lines=dataset.lines(),
        amounts=render("datasets/baskets/amounts", lines=_LINES, quantity=bool(tables.pieces), ancestors=None),
        degrees=degrees_select(run.db, tables, _LINES, with_degree=True),
        items=tables.items,
        ancestors=tables.ancestors,
        own=tables.own,
        partners=_partners(run),
        widest=max(run.longest - 1, 1),
        min_degree=with_tolerance(MIN_DEGREE),
        group_mark=GROUP_MARK,
        count=count,
    )
    return Recommendations(sql, column)


def _partners(run: StoredRun) -> Ident | None:
    """<run>_partners, if the run has it."""
    table = run.table("partners")
    return table if any(each.name == table.parts[-1] for each in Catalog(run.db).objects(run.entry)) else None


def _check_target(run: StoredRun, not_products: set[str]) -> None:
    """Refuses a run that concludes only what no basket can be offered."""
    if run.settings.target is not None and run.matching(run.settings.target)[0].column in not_products:
        raise InputError(
            f"The run {run.entry.name} concludes only {run.settings.target}, which is no product. "
            "To recommend, mine without --target."
        )
