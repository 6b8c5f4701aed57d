"""What the page says about the items: which may be named, their supports, plain ranges and histograms."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlfuzzy.analysis.ranges import Plain, ranges_in
from sqlfuzzy.datasets.dataset import SourceUnavailableError
from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.terms import MEAN, Item
from sqlfuzzy.report.explorer.bins import MIN_ROWS
from sqlfuzzy.report.explorer.histograms import Histogram, histograms
from sqlfuzzy.report.explorer.wording import is_presence, is_sparse
from sqlfuzzy.store.run import StoredRun

MAX_BARS = 25
COLUMNS_PER_READ = 200


@dataclass
class Survey:
    supports: dict[int, float]  # by item, of those that may be named
    columns: list[list[Item]]  # the terms of each column that gets a chart
    plain: dict[Item, Plain] = field(default_factory=dict)
    histograms: dict[int, Histogram] = field(default_factory=dict)  # by o
    source_unavailable: bool = False


def has_curves(run: StoredRun, terms: Iterable[Item]) -> bool:
    return any(item.definition.points and not is_presence(run, item) for item in terms)


def survey(run: StoredRun, in_rules: Iterable[Item] = (), only: Iterable[Item] = ()) -> Survey:
    """Surveys the items, and the source if it is unchanged. `in_rules` get plain ranges; `only` picks columns."""
    supports = {item: support for item, _, support in run.db.query("store/level", table=run.table("f1"), k=1)}
    surveyed = Survey(supports, _columns(run, supports, {item.o for item in only}))
    curves = {terms[0].o: terms for terms in surveyed.columns if has_curves(run, terms)}
    categories = [terms for terms in surveyed.columns if len(terms) <= 2 * MAX_BARS and terms[0].o not in curves]
    rare = [item for terms in categories for item in terms if item.item not in supports]
    fuzzy = [item for item in in_rules if has_curves(run, [item]) and item.side != MEAN]
    wanted = {item.o: item for item in [*(terms[0] for terms in curves.values()), *rare, *fuzzy]}
    try:
        for places in chunks(sorted(wanted), COLUMNS_PER_READ):
            with open_dataset(run).read_unchanged(wanted[o] for o in places) as records:
                values = records.values
                surveyed.histograms |= histograms(run, values, {o: curves[o] for o in places if o in curves})
                surveyed.plain |= ranges_in(run, values, [item for item in fuzzy if item.o in places])
                surveyed.supports |= _common_enough(run, values, [item for item in rare if item.o in places])
    except SourceUnavailableError:
        surveyed.source_unavailable = True
    return surveyed


def _columns(run: StoredRun, supports: dict[int, float], only: set[int]) -> list[list[Item]]:
    """Returns the terms of each column that gets a chart. For baskets, only the commonest quantities do."""
    if is_sparse(run) and not only and run.settings.quantity is None:
        return []
    columns: dict[int, list[Item]] = {}
    for item in run.all_items:
        columns.setdefault(item.o, []).append(item)
    if only or not is_sparse(run):
        return [terms for o, terms in columns.items() if o in only or not only]
    commonest = dict.fromkeys(item.o for item in run.itemset(sorted(supports, key=lambda item: -supports[item])))
    return [columns[o] for o in commonest if has_curves(run, columns[o])][:MAX_BARS]


def _common_enough(run: StoredRun, values: Ident | Sql, items: list[Item]) -> dict[int, float]:
    """Returns the supports of the items that enough rows have for them to be named."""
    found = {}
    for batch in chunks(items, run.db.dialect.max_aggregates // 3):
        [row] = run.db.query("report/item_rows", rows={"sql": values, "weighted": run.weighted}, items=batch)
        for item, (support, count) in zip(batch, chunks(row, 2), strict=True):
            if support and count >= MIN_ROWS:
                found[item.item] = float(support)
    return found
