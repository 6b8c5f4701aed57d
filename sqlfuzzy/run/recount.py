"""Supports counted again from the source, and the measures that follow from any supports."""

from collections.abc import Collection, Iterable, Sequence

from sqlfuzzy.measures import Evidence, stored_measures
from sqlfuzzy.run.stored import Stored
from sqlfuzzy.settings import TNorm
from sqlfuzzy.terms import Item

_ROWS_IN_A_UNION = 200


def recount(run: Stored, itemsets: Iterable[Collection[Item]], tnorm: TNorm) -> list[float]:
    itemsets, size = list(itemsets), run.db.dialect.most_aggregates - 1
    supports: list[float] = []
    for batch in (itemsets[start : start + size] for start in range(0, len(itemsets), size)):
        [(total, *sums)] = run.db.query(
            "run/recount",
            degrees=run.degrees(item for itemset in batch for item in itemset),
            itemsets=[[item.item for item in itemset] for itemset in batch],
            norm=tnorm,
            weighted=run.weighted,
        )
        supports += (float(each) / float(total) if total else 0.0 for each in sums)
    return supports


def measures_of(
    run: Stored, supports: Sequence[tuple[float, float, float]], evidence: Evidence, only: Collection[str] = ()
) -> list[dict[str, float | None]]:
    """The measures of rules, each given by the supports of X ∪ Y, X and Y."""
    measures = {name: sql for name, sql in stored_measures(run.db.render, evidence).items() if not only or name in only}
    return [
        dict(zip(measures, row, strict=True))
        for start in range(0, len(supports), _ROWS_IN_A_UNION)
        for row in run.db.query(
            "run/measures_of", measures=measures, supports=supports[start : start + _ROWS_IN_A_UNION]
        )
    ]
