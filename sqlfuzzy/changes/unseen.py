"""Finds the values and ranges in other records that a run's terms never saw."""

from collections.abc import Iterator
from math import log

from sqlfuzzy.changes.results import Unseen
from sqlfuzzy.changes.status import ALPHA
from sqlfuzzy.datasets.baskets.dataset import BasketDataset
from sqlfuzzy.datasets.baskets.own_columns import MARK
from sqlfuzzy.datasets.dataset import Dataset
from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.datasets.materialized import MIN_RECORDS_TO_NAME
from sqlfuzzy.datasets.records import ValueRecords
from sqlfuzzy.datasets.table.suggestion.statistics import MAX_CATEGORIES
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Item, as_date, as_text
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.item_sums import columns_with_unnamed_items
from sqlfuzzy.store.run import StoredRun

MAX_EXAMPLES = 5


def find_unseen(run: StoredRun, relation: Relation) -> list[Unseen]:
    dataset = open_dataset(run, relation)
    if isinstance(dataset, BasketDataset):
        return _unseen_items(dataset)
    columns: dict[int, list[Item]] = {}
    for item in run.all_items:
        columns.setdefault(item.o, []).append(item)
    columns = {o: items for o, items in columns.items() if _is_readable(dataset, items[0])}
    with dataset.read(items[0] for items in columns.values()) as records:
        return [*_unseen_values(run, records, columns), *_unseen_ranges(run, records, columns)]


def _is_readable(dataset: Dataset, item: Item) -> bool:
    """The other rows need only the columns of the rules."""
    try:
        dataset.value(item)
    except InputError:
        return False
    return True


def _unseen_values(run: StoredRun, records: ValueRecords, columns: dict[int, list[Item]]) -> Iterator[Unseen]:
    """The values of categorical columns that no term lists."""
    # A run does not name its rare categories, so where it had some, a rare value may be one of them.
    with_unnamed = columns_with_unnamed_items(run)
    rows = {"sql": records.values, "weighted": False}
    for o, items in columns.items():
        if any(item.definition.points for item in items) or not any(item.definition.arguments for item in items):
            continue
        listed = {as_text(value) for item in items for value in item.definition.arguments}
        found = run.db.query("datasets/table/suggestion/categories", rows=rows, o=o, limit=MAX_CATEGORIES)
        min_rows = MIN_RECORDS_TO_NAME if o in with_unnamed else 1
        counts = {as_text(value): int(count) for value, _, count, _ in found if count >= min_rows}
        yield from _values(items[0].column, {value: count for value, count in counts.items() if value not in listed})


def _unseen_ranges(run: StoredRun, records: ValueRecords, columns: dict[int, list[Item]]) -> Iterator[Unseen]:
    """The numbers beyond the mined ones, where they are more than a larger sample alone would bring."""
    numbers = {items[0].column: o for o, items in columns.items()}
    ranges = [(numbers[column], low, high) for column, low, high in run.manifest.ranges if column in numbers]
    # In one population, each of the most extreme records is among the new ones with this chance.
    new_share = records.size.rows / (records.size.rows + run.manifest.rows)
    for o, low, high in ranges:
        [(below, least, above, greatest)] = run.db.query(
            "changes/beyond", values=records.values, o=o, low=low, high=high
        )
        attribute = run.manifest.attributes[o - 1]
        show = as_date if attribute.part == "date" else float
        min_rows = log(ALPHA / (2 * len(ranges))) / log(new_share)
        if below >= min_rows:
            yield Unseen(attribute.name, "below", int(below), [show(low), show(float(least))])
        if above >= min_rows:
            yield Unseen(attribute.name, "above", int(above), [show(high), show(float(greatest))])


def _unseen_items(dataset: BasketDataset) -> list[Unseen]:
    run, settings = dataset.run, dataset.run.settings
    if settings.columns or settings.level is not None or run.manifest.spec:  # it left items out on purpose
        return []
    known = {item.column for item in run.all_items} | {name for text in settings.exclude for name in text.split(",")}
    sold = run.db.query("changes/sold", lines=dataset.lines(), min_lines=MIN_RECORDS_TO_NAME)
    counts = {name: int(count) for name, count in sold if name not in known and MARK not in name}
    return _values(", ".join(settings.item) or "item", counts)


def _values(column: str, counts: dict[str, int]) -> list[Unseen]:
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:MAX_EXAMPLES]
    return [Unseen(column, "values", sum(counts.values()), commonest)] if counts else []
