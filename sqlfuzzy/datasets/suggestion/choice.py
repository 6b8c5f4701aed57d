"""Fills in the terms that a spec leaves to the data: categories, and automatic terms."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from sqlfuzzy.datasets.suggestion.fixes import find_fixes
from sqlfuzzy.datasets.suggestion.recipe import Choice, for_numbers, for_text
from sqlfuzzy.datasets.suggestion.statistics import GRID, MAX_CATEGORIES, Categories, Distribution
from sqlfuzzy.datasets.suggestion.wording import describe, write_spec
from sqlfuzzy.datasets.table.attributes import choose_attributes, reading
from sqlfuzzy.datasets.table.rows import Keep, Rows, Snapshot
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model.errors import InputError, LimitError, listing
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute, as_text, category, category_order
from sqlfuzzy.sources.relation import Relation

# The sum of each category that was found, by column and term.
Counted = dict[tuple[str, str], float]


def choose_terms(
    db: Database,
    relation: Relation,
    spec: list[Attribute] | None,
    selection: Selection,
    keep: Keep,
    note: Callable[[str], None],
) -> tuple[Rows, Counted]:
    """Reads the rows, and returns them with every attribute's terms."""
    asked, target = choose_attributes(relation, spec, selection, note)
    snapshot = Snapshot(db, relation, asked, selection, target, keep)
    rows = snapshot.rows(asked)
    if snapshot.left_out and target:
        note(f"{snapshot.left_out:,} rows have no value for {target.column}, and are left out.")

    numbers = {o: each for o, each in enumerate(asked, 1) if each.mode == "auto" and each.reads == "number"}
    sketches = db.fetch_all([db.render("datasets/suggestion/distribution", rows=rows, o=o, grid=GRID) for o in numbers])
    choices: dict[str, Choice] = {}
    for attribute, sketch in zip(numbers.values(), sketches, strict=True):
        choices[attribute.name] = for_numbers(attribute, Distribution(sketch), rows, selection)
    attributes = [_chosen(each, choices.get(each.name)) for each in asked]
    if respelled := _respelled(attributes, relation):
        snapshot = Snapshot(db, relation, respelled, selection, target, keep)
        rows, attributes = snapshot.rows(respelled), respelled

    counted: Counted = {}
    unknown = {o: each for o, each in enumerate(attributes, 1) if each.mode != "terms"}
    found = db.fetch_all(
        [db.render("datasets/suggestion/categories", rows=rows, o=o, most=MAX_CATEGORIES + 1) for o in unknown]
    )
    for (o, attribute), values in zip(unknown.items(), found, strict=True):
        categories = Categories(values)
        if categories.has_infinity:
            note(f"{attribute.name}: infinity is no category, so it counts as missing.")
        if attribute.mode == "auto":
            choices[attribute.name] = for_text(attribute, categories, rows)
            attribute = _chosen(attribute, choices[attribute.name])
        if attribute.mode == "categories":
            attribute = _with_categories(attribute, categories)
        attributes[o - 1] = attribute
        counted.update(((attribute.name, as_text(value)), total) for value, total in categories.totals.items())

    for attribute in attributes:
        if choice := choices.get(attribute.name):
            note(f"{attribute.name}: {f'skipped, as {choice.skipped}' if choice.skipped else describe(attribute)}")
    kept = [each for each in attributes if each.terms or each.name not in choices]
    if target and target.column not in [each.name for each in kept]:
        raise InputError(f"The target {target.column!r} has no terms, as {choices[target.column].skipped}.")
    if not kept:
        raise InputError("Every column was skipped. Give the terms in a spec, with --spec.")
    rows = snapshot.rows(kept)
    fixes = find_fixes(db, rows) if spec is None else []
    for column in dict(fixes):
        note(f"{column} fixes {listing(fixed for fixing, fixed in fixes if fixing == column)}: one value for each.")
    return replace(rows, fixes=fixes), counted


def suggested_spec(db: Database, relation: Relation, spec: list[Attribute] | None, selection: Selection) -> str:
    notes: list[str] = []
    with ExitStack() as copies:
        rows, _ = choose_terms(
            db, relation, spec, selection, lambda _, select: copies.enter_context(read_once(db, select)), notes.append
        )
    heading = f"Terms for {relation.label}, from {rows.count:,} rows. Edit them, then mine with --spec."
    return write_spec(rows.attributes, [heading, *notes])


def _chosen(attribute: Attribute, choice: Choice | None) -> Attribute:
    if choice is None:
        return attribute
    return replace(attribute, mode="categories" if choice.categories else "terms", terms=choice.terms)


def _respelled(attributes: list[Attribute], relation: Relation) -> list[Attribute] | None:
    """The attributes to read again, if a text file's `1.0` has turned out to be a category, to keep as written."""
    again = []
    for each in attributes:
        column = relation.column(each.source)
        as_written = each.mode == "categories" and column.written and column.kind != "integer"
        again.append(replace(each, reads=reading(each, column)) if as_written else each)
    return again if again != attributes else None


def _with_categories(attribute: Attribute, categories: Categories) -> Attribute:
    if len(categories.totals) > MAX_CATEGORIES:
        raise LimitError(
            f"The column {attribute.source!r} has more than {MAX_CATEGORIES:,} values, the limit for categories. "
            "List the values that matter in the spec, or mine it as baskets."
        )
    return replace(attribute, terms=tuple(map(category, sorted(categories.totals, key=category_order))))
