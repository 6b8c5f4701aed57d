"""Fills in the terms that a spec leaves to the data: categories, and automatic terms."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from sqlfuzzy.datasets.degrees import Rows
from sqlfuzzy.datasets.table.attributes import choose_attributes, reading
from sqlfuzzy.datasets.table.rows import Snapshot
from sqlfuzzy.datasets.table.suggestion.dependencies import find_dependencies
from sqlfuzzy.datasets.table.suggestion.recipe import Choice, are_long_codes, for_numbers, for_text
from sqlfuzzy.datasets.table.suggestion.statistics import GRID, MAX_CATEGORIES, Categories, Category, Distribution
from sqlfuzzy.datasets.table.suggestion.wording import describe, write_spec
from sqlfuzzy.engines.database import Database, Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model.errors import InputError, LimitError, listing
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute, Term, as_text, category, category_order
from sqlfuzzy.sources.relation import Relation

# Each category that was found, by its column and term.
FoundCategories = dict[tuple[str, str], Category]


def choose_terms(
    snapshot: Snapshot, spec: list[Attribute] | None, note: Callable[[str], None]
) -> tuple[Rows, FoundCategories]:
    """The snapshot's rows with every attribute's terms filled in, and the categories that were found for them."""
    target = snapshot.target
    if snapshot.left_out and target:
        note(f"{snapshot.left_out:,} rows have no value for {target.column}, and are left out.")
    choices: dict[str, Choice] = {}
    attributes = _with_number_terms(snapshot, choices)
    attributes, found = _with_categories(snapshot, attributes, choices, note)

    for attribute in attributes:
        if choice := choices.get(attribute.name):
            outcome = f"skipped, as {choice.skipped}" if choice.skipped else describe(attribute, found)
            note(f"{attribute.name}: {outcome}")
    kept = [each for each in attributes if each.terms or each.name not in choices]
    if target and target.column not in [each.name for each in kept]:
        raise InputError(f"The target {target.column!r} has no terms, as {choices[target.column].skipped}.")
    if not kept:
        raise InputError("Every column was skipped. Give the terms in a spec, with --spec.")
    rows = snapshot.rows(kept)
    dependencies = find_dependencies(snapshot.db, rows) if spec is None else []
    for column in dict(dependencies):
        fixed = listing(other for first, other in dependencies if first == column)
        note(f"{column} fixes {fixed}: one value for each.")
    return replace(rows, dependencies=dependencies), found


def suggested_spec(db: Database, relation: Relation, spec: list[Attribute] | None, selection: Selection) -> str:
    """The terms that `choose_terms` gives, as the text of a spec."""
    notes: list[str] = []
    attributes, target = choose_attributes(relation, spec, selection, notes.append)
    with ExitStack() as copies:

        def store(_: Layout, select: Sql) -> Ident | Sql:
            return copies.enter_context(read_once(db, select))

        rows, _ = choose_terms(Snapshot(db, relation, attributes, selection, target, store), spec, notes.append)
    heading = f"Terms for {relation.label}, from {rows.count:,} rows. Edit them, then mine with --spec."
    return write_spec(rows.attributes, [heading, *notes])


def _with_number_terms(snapshot: Snapshot, choices: dict[str, Choice]) -> list[Attribute]:
    """The attributes, with a choice made for each automatic one that holds numbers.

    Where doubles turn out to be the wrong form for a column, the snapshot is read again with that column as text.
    """
    db, attributes = snapshot.db, list(snapshot.attributes)
    rows = snapshot.rows(attributes)
    numbers = [o for o, each in enumerate(attributes, 1) if each.mode == "auto" and each.reads == "number"]
    sketches = db.fetch_all(
        [db.render("datasets/table/suggestion/distribution", rows=rows, o=o, grid=GRID) for o in numbers]
    )
    for o, sketch in zip(numbers, sketches, strict=True):
        attribute, found = attributes[o - 1], Distribution(sketch)
        column = snapshot.relation.column(attribute.source)
        if (column.kind == "integer" or column.written) and are_long_codes(found):
            attributes[o - 1] = replace(attribute, reads="text")
            continue
        choices[attribute.name] = for_numbers(attribute, found, rows, snapshot.selection)
        attribute = _with_choice(attribute, choices[attribute.name])
        if attribute.mode == "categories" and column.written and column.kind != "integer":
            attribute = replace(attribute, reads=reading(attribute, column))  # a text file's 1.0 stays as written
        attributes[o - 1] = attribute
    if [each.reads for each in attributes] != [each.reads for each in snapshot.attributes]:
        snapshot.read(attributes)
    return attributes


def _with_categories(
    snapshot: Snapshot, attributes: list[Attribute], choices: dict[str, Choice], note: Callable[[str], None]
) -> tuple[list[Attribute], FoundCategories]:
    """The attributes, with terms for those that still have none."""
    db, rows, attributes = snapshot.db, snapshot.rows(attributes), list(attributes)
    found: FoundCategories = {}
    numbers = [o for o, each in enumerate(attributes, 1) if each.mode != "terms"]
    selects = [
        db.render("datasets/table/suggestion/categories", rows=rows, o=o, limit=MAX_CATEGORIES + 1) for o in numbers
    ]
    for o, values in zip(numbers, db.fetch_all(selects), strict=True):
        attribute, categories = attributes[o - 1], Categories(values)
        if categories.has_infinity:
            note(f"{attribute.name}: infinity is no category, so it counts as missing.")
        if attribute.mode == "auto":
            choices[attribute.name] = for_text(categories, rows)
            attribute = _with_choice(attribute, choices[attribute.name])
        if attribute.mode == "categories":
            attribute = replace(attribute, terms=_every_category(attribute, categories))
        attributes[o - 1] = attribute
        found.update(((attribute.name, as_text(value)), each) for value, each in categories.by_value.items())
    return attributes, found


def _with_choice(attribute: Attribute, choice: Choice) -> Attribute:
    return replace(attribute, mode="categories" if choice.categories else "terms", terms=choice.terms)


def _every_category(attribute: Attribute, categories: Categories) -> tuple[Term, ...]:
    if len(categories.by_value) > MAX_CATEGORIES:
        raise LimitError(
            f"The column {attribute.source!r} has more than {MAX_CATEGORIES:,} values, the limit for categories. "
            "List the values that matter in the spec, or mine it as baskets."
        )
    return tuple(map(category, sorted(categories.by_value, key=category_order)))
