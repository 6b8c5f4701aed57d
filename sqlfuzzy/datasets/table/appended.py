"""Fuzzy materialization of a table that has grown: it copies only the new rows, and adds their sums to a run's."""

from collections.abc import Mapping
from dataclasses import replace

from sqlfuzzy.datasets.degrees import Rows, Table
from sqlfuzzy.datasets.items import make_items
from sqlfuzzy.datasets.materialized import MIN_RECORDS_TO_NAME, is_category, lasting
from sqlfuzzy.datasets.records import Size
from sqlfuzzy.datasets.table.attributes import choose_attributes
from sqlfuzzy.datasets.table.materialize import MaterializedTable, first_sums, materialize, of_table, stored_rows
from sqlfuzzy.datasets.table.rows import Snapshot
from sqlfuzzy.datasets.table.suggestion.statistics import MAX_CATEGORIES, Categories, Category
from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.terms import MEAN, Attribute, Item, as_text, category, category_order
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.item_sums import columns_with_unnamed_items, item_totals
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.run import StoredRun

Found = dict[tuple[str, str], Category]  # categories, by column and term


def materialize_appended(
    job: Job, whole: Relation, spec: list[Attribute] | None, new_rows: Relation, earlier: StoredRun
) -> tuple[MaterializedTable, MaterializedTable | None]:
    """Returns all the rows, which stay in the source until something needs them, and the new ones."""
    db, settings = job.db, job.settings
    attributes, target = choose_attributes(whole, spec, settings, job.note)
    try:
        snapshot = Snapshot(db, new_rows, attributes, settings, target, stored_rows(job))
    except InputError:  # they may all lack the outcome or weigh nothing. Any real fault is raised again
        return materialize(job, whole, spec), None
    if number := next((item for item in earlier.all_items if item.side == MEAN), None):
        (low, high), (least, greatest) = number.definition.arguments, snapshot.extent(number.column)
        if least < low or greatest > high:  # the scale of --mean must hold every number
            return materialize(job, whole, spec), None
        attributes[number.o - 1] = replace(attributes[number.o - 1], terms=(number.definition,))

    weight = [whole.column(settings.weight).name] if settings.weight else []
    whole = lasting(job, whole, [*(attribute.source for attribute in attributes), *weight])
    added = snapshot.rows(attributes)
    rows = snapshot.unstored(whole, _size(earlier, added.size))
    by_number = item_totals(earlier)
    earlier_totals = {(item.column, item.term): by_number[item.item] for item in earlier.all_items}
    attributes, in_added, in_all = _with_categories(job, earlier, attributes, added, rows)

    items = make_items(attributes, settings, target)
    names = {item.item: (item.column, item.term) for item in items}
    listed = [item for item in items if attributes[item.o - 1].mode == "categories" and is_category(item.definition)]
    known = {item.item: in_added.get(names[item.item], Category(0.0, 0)).total for item in listed}
    added = replace(added, attributes=attributes)
    added_sums, ranges = first_sums(job, added, items, known)
    sums = {
        number: in_all[name].total if name in in_all else earlier_totals.get(name, 0.0) + added_sums[number]
        for number, name in names.items()
    }
    counts = in_added | in_all
    unnamed = [item for item in listed if names[item.item] not in earlier_totals]
    rare = {item.item for item in unnamed if counts[names[item.item]].rows < MIN_RECORDS_TO_NAME}
    for column, low, high in earlier.manifest.ranges:
        least, greatest = ranges.get(column, (low, high))
        ranges[column] = (min(low, least), max(high, greatest))
    data = of_table(job, whole, Table(replace(rows, attributes=attributes), items, sums), rare, ranges)
    return data, data.with_table(Table(added, items, added_sums))


def _size(earlier: StoredRun, added: Size) -> Size:
    total, sample_size = earlier.evidence.total, earlier.evidence.sample_size
    squares = total**2 / sample_size if earlier.weighted else total
    return Size(earlier.manifest.rows + added.rows, total + added.total, squares + added.squares)


def _with_categories(
    job: Job, earlier: StoredRun, attributes: list[Attribute], added: Rows, rows: Rows
) -> tuple[list[Attribute], Found, Found]:
    """Returns the attributes with a term for every category, and the categories in the added rows and in all.

    A run does not name its rare categories. Only a column that had some is counted in all the rows.
    """
    unnamed_in = columns_with_unnamed_items(earlier)
    in_added: Found = {}
    in_all: Found = {}
    completed = []
    for o, attribute in enumerate(attributes, 1):
        if attribute.mode != "categories":
            completed.append(attribute)
            continue
        values = dict(_values(attribute, [item for item in earlier.all_items if item.o == o]))
        for found, some_rows in [(in_added, added), (in_all, rows)] if o in unnamed_in else [(in_added, added)]:
            counts = job.db.query("datasets/table/suggestion/categories", rows=some_rows, o=o, limit=MAX_CATEGORIES + 1)
            by_value = Categories(counts).by_value
            values.update((as_text(value), value) for value in by_value)
            found.update(((attribute.name, as_text(value)), each) for value, each in by_value.items())
        declared = {term.name for term in attribute.terms}
        for name in declared:  # such a term is not the category that has its name
            in_all.pop((attribute.name, name), None)
        listed = [value for name, value in values.items() if name not in declared]
        if len(listed) > MAX_CATEGORIES:
            raise LimitError(f"The column {attribute.source!r} now has more than {MAX_CATEGORIES:,} categories.")
        terms = map(category, sorted(listed, key=category_order))
        completed.append(replace(attribute, terms=(*terms, *attribute.terms)))
    return completed, in_added, in_all


def _values(attribute: Attribute, items: list[Item]) -> Mapping[str, str | float]:
    """The values of a column's stored categories, as the attribute reads them, by their names."""
    read = as_text if attribute.reads == "text" else float
    return {item.term: read(item.definition.arguments[0]) for item in items if is_category(item.definition)}
