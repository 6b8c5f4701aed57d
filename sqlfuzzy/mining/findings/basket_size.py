"""Tells the rules that say something about products from those that only say that a basket is large.

A large basket holds more of everything. So a rule is compared with baskets of the same size, and not with all baskets.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log, sqrt
from typing import NamedTuple

from sqlfuzzy.datasets.baskets.dataset import BasketDataset
from sqlfuzzy.datasets.baskets.items import degrees_select
from sqlfuzzy.datasets.records import PRODUCT
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.mining.findings.significance import Variable
from sqlfuzzy.mining.findings.twins import Store
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

MAX_BASKETS = 60_000
# With fewer items, a basket's size says little but which of the rule's own items it holds.
MIN_ITEMS = 10
# A rule must beat baskets of its size by this share of the way to 0 or 1, whichever is nearer, and by so many errors.
MIN_GAIN, MIN_ERRORS = 0.15, 2.5
# From this correlation up, products are bought as a set: they make the basket large, and not the other way round.
OF_A_SET = 0.6
# Sizes are told apart one by one up to here, and then in bands that each grow by a factor.
EXACT_SIZES, BAND_GROWTH = 10, 1.25

BySize = Mapping[int, float]


class Sums(NamedTuple):
    """The weight of some baskets by their size, and of those among them that hold the rule's outcome."""

    total: BySize
    with_outcome: BySize


def beyond_basket_size(run: StoredRun, store: Store, rules: Sequence[tuple[Variable, Item]]) -> list[bool]:
    """For each antecedent and outcome: whether the outcome is clearly commoner than the baskets' sizes explain."""
    if not rules or len({row[1] for row in run.frequent_item_rows.values()}) < MIN_ITEMS:
        return [True] * len(rules)
    dataset = BasketDataset(run)
    variables = list(dict.fromkeys(each for left, right in rules for each in ((), left, (right,), (*left, right))))
    baskets = _sample(dataset, store, list(dict.fromkeys(item for variable in variables for item in variable)))
    sums = _sums_by_size(run, baskets, variables)
    # The evidence that a unit of weight is worth.
    worth = run.evidence.sample_size / run.evidence.total
    verdicts = []
    for left, right in rules:
        everyone, covered = Sums(sums[()], sums[(right,)]), Sums(sums[left], sums[(*left, right)])
        # The outcome adds to the size of a basket that holds it, and should not be counted in its own explanation.
        # But where all baskets are of one size, the rest of a basket gives the outcome away. So either way may do.
        expected = min(_expected(everyone, covered, shift) for shift in (0, 1))
        verdicts.append(_is_clearly_above(covered, expected, worth) or _correlation(everyone, covered) >= OF_A_SET)
    return verdicts


def _sample(dataset: BasketDataset, store: Store, items: list[Item]) -> Ident | Sql:
    """Stores the size, the weight and the degrees of up to about MAX_BASKETS baskets."""
    run, render = dataset.run, dataset.db.render
    layout = {"name": "text"}
    if run.settings.quantity is not None:
        layout["quantity"] = "double"
    if run.weighted:
        layout["weight"] = "double"
    context = {"others": list(map(Sql, layout)), "share": MAX_BASKETS / run.manifest.rows}
    select = render("datasets/baskets/sampled", lines=dataset.lines(), **context)
    lines = store("lines", {"basket": "integer", **layout}, select, [])
    all_lines = render("engines/statements/all_rows", relation=lines)
    degrees = degrees_select(run.db, dataset.tables(), all_lines, with_degree=True)
    select = render("mining/findings/basket_degrees", lines=lines, degrees=degrees, items=items, weighted=run.weighted)
    layout = {"n_items": "integer", "weight": "double"} | {f"d{item.item}": "double" for item in items}
    return store("baskets", layout, select, [])


def _sums_by_size(run: StoredRun, baskets: Ident | Sql, variables: list[Variable]) -> dict[Variable, BySize]:
    db = run.db
    sums: dict[Variable, BySize] = {}
    for batch in chunks(variables, db.dialect.max_aggregates - 1):
        degrees = [db.render.tnorm(PRODUCT, numbered("d", [item.item for item in each]) or [1]) for each in batch]
        rows = db.query("mining/findings/sums_by_size", baskets=baskets, expressions=degrees)
        for place, variable in enumerate(batch, 1):
            sums[variable] = {int(row[0]): float(row[place]) for row in rows}
    return sums


def _expected(everyone: Sums, covered: Sums, shift: int) -> float:
    """The weight of the covered baskets that would hold the outcome, if only their sizes mattered."""
    everyone, covered = _in_bands(everyone, shift), _in_bands(covered, shift)
    return sum(
        covered.total[band] * everyone.with_outcome[band] / total for band, total in everyone.total.items() if total > 0
    )


def _in_bands(sums: Sums, shift: int) -> Sums:
    """The same sums by bands of size, where a basket that holds the outcome is `shift` items smaller."""
    total: dict[int, float] = defaultdict(float)
    with_outcome: dict[int, float] = defaultdict(float)
    for size, weight in sums.total.items():
        holding = sums.with_outcome[size]
        total[_band(size)] += weight - holding
        total[_band(size - shift)] += holding
        with_outcome[_band(size - shift)] += holding
    return Sums(total, with_outcome)


def _band(size: int) -> int:
    return size if size <= EXACT_SIZES else EXACT_SIZES + 1 + int(log(size / EXACT_SIZES, BAND_GROWTH))


def _is_clearly_above(covered: Sums, expected: float, worth: float) -> bool:
    total = sum(covered.total.values())
    if total <= 0:  # the sample lacks the rule, and says nothing against it
        return True
    rate, expected_rate = sum(covered.with_outcome.values()) / total, min(expected / total, 1.0)
    error = sqrt(expected_rate * (1 - expected_rate) / (total * worth))
    return rate - expected_rate > max(MIN_GAIN * min(expected_rate, 1 - expected_rate), MIN_ERRORS * error, 1e-9)


def _correlation(everyone: Sums, covered: Sums) -> float:
    """The correlation of a rule's two sides, over all sizes."""
    total = sum(everyone.total.values())
    left, right, both = (
        sum(each.values()) / total for each in (covered.total, everyone.with_outcome, covered.with_outcome)
    )
    variances = left * (1 - left) * right * (1 - right)
    return (both - left * right) / sqrt(variances) if variances > 0 else 0.0
