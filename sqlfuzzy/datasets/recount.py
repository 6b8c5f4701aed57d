"""Supports counted again from the source, and the measures that follow from any supports."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.values import SourceGoneError, reread
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.manifest import Evidence
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.measures import effective_size, stored_measures
from sqlfuzzy.store.run import StoredRun

_ROWS_IN_A_UNION = 200


class Means(NamedTuple):
    rows: int
    total: float
    sample_size: float
    means: list[float]


def means(run: StoredRun, values: Ident | Sql, items: Iterable[Item], expressions: Sequence[Sql]) -> Means:
    """The mean of each expression over the items' degrees d<item>, in one scan for each batch."""
    rows, size = {"sql": values, "weighted": run.weighted}, run.db.dialect.max_aggregates - 3
    items, found = list(dict.fromkeys(items)), []
    for batch in chunks(expressions, size):
        [(count, total, squares, *sums)] = run.db.query(
            "datasets/sums", rows=rows, items=items, weighted=run.weighted, expressions=batch
        )
        if not total:
            raise SourceGoneError(f"The source of the run {run.entry.name} no longer has any rows.")
        found += [float(each) / float(total) for each in sums]
    return Means(int(count), float(total), effective_size(total, squares), found)


def degree_in(run: StoredRun, items: Iterable[Item], tnorm: tuple[str, float | None] | None = None) -> Sql:
    """A record's degree in an itemset, under the run's t-norm unless another is given."""
    return run.db.render.tnorm(tnorm or run.tnorm, [Sql(f"d{item.item:d}") for item in items])


def recount(run: StoredRun, itemsets: Sequence[Sequence[Item]], tnorm: TNorm) -> list[float]:
    if not itemsets:
        return []
    items = [item for itemset in itemsets for item in itemset]
    with reread(run, items) as values:
        return means(run, values, items, [degree_in(run, itemset, tnorm) for itemset in itemsets]).means


def measures_of(
    run: StoredRun, supports: Sequence[tuple[float, float, float]], evidence: Evidence, only: Collection[str] = ()
) -> list[dict[str, float | None]]:
    """The measures of rules, each given by the supports of X ∪ Y, X and Y."""
    measures = {name: sql for name, sql in stored_measures(run.db.render, evidence).items() if not only or name in only}
    return [
        dict(zip(measures, row, strict=True))
        for some in chunks(supports, _ROWS_IN_A_UNION)
        for row in run.db.query("store/measures_of", measures=measures, supports=some)
    ]
