"""Matches a spec, or else the relation's own columns, to the columns that will be mined."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Literal

from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import MAX_EXACT_INTEGER, MEAN, Attribute, Target, Term, as_text
from sqlfuzzy.sources.relation import Relation

MAX_COLUMNS = 900
_AUTOMATIC_PARTS = {"date": ("month", "weekday"), "timestamp": ("month", "weekday", "hour"), "time": ("hour",)}
_KIND_WORDS = {"date": "dates", "timestamp": "dates and times", "time": "times of day", "boolean": "true and false"}


def choose_attributes(
    relation: Relation, spec: list[Attribute] | None, selection: Selection, note: Callable[[str], None]
) -> tuple[list[Attribute], Target | None]:
    """The attributes to mine, and the target among them. Terms that are left to the data are not yet filled in."""
    columns = [column.name for column in relation.columns]
    if spec is None:
        weight = relation.column(selection.weight).name if selection.weight else None
        spec = [Attribute(name, name, mode="auto") for name in columns if name != weight]
    if selection.mean is not None:
        spec = _with_mean(spec, relation.column(selection.mean))
    taken = {*columns, *(attribute.name for attribute in spec)}
    attributes = [part for attribute in spec for part in _with_parts(attribute, relation, selection, taken)]
    for name, count in Counter(attribute.name for attribute in attributes).items():
        if count > 1:
            raise InputError(f"Two columns would be named {name!r}. Rename one, or give a spec.")

    known = dict.fromkeys([*(attribute.name for attribute in attributes), *columns])
    target = Target(*names.column_and_term(selection.target, known)) if selection.target is not None else None
    if selection.mean is not None:
        target = Target(relation.column(selection.mean).name, None, is_mean=True)
    selected = _selected(attributes, selection, known, target)
    # A note on a column may quote one of its cells, so those on columns that are left out go too.
    left_out = tuple(f"{name}: " for name in set(columns) - {each.source for each in selected})
    for text in relation.notes:
        if not text.startswith(left_out):
            note(text)
    faults = [relation.column(each.source).fault for each in selected if _needs_type(each)]
    if any(faults):
        raise InputError("\n".join(dict.fromkeys(filter(None, faults))))
    chosen = []
    for attribute in selected:
        column = relation.column(attribute.source)
        if column.kind == "other" and attribute.mode == "auto":
            note(f"{attribute.name}: skipped, as it holds no plain values")
        else:
            chosen.append(_as_read(attribute, column))
    if target and target.column not in [each.name for each in chosen]:
        parts = [each.name for each in chosen if each.source == target.column]
        advice = f"Name one of its parts: {', '.join(parts)}." if parts else "Check the spec and --exclude."
        raise InputError(f"The target {target.column!r} is not among the mined columns. {advice}")
    if not chosen:
        raise InputError("No column is left to mine.")
    if len(chosen) > MAX_COLUMNS:
        raise LimitError(f"{len(chosen):,} columns are more than the limit of {MAX_COLUMNS}. Choose with --columns.")
    return chosen, target


def _selected(
    attributes: list[Attribute], selection: Selection, known: Collection[str], target: Target | None
) -> list[Attribute]:
    """The attributes that --columns and --exclude leave. Either may name an attribute or its source column."""
    wanted = set(names.resolve_list("column", selection.columns, known))
    unwanted = set(names.resolve_list("column", selection.exclude, known))
    for name in sorted(wanted - {name for each in attributes for name in (each.name, each.source)}):
        raise InputError(f"The column {name!r} is the weight, or is not in the spec, so it cannot be mined.")
    if wanted and target:
        wanted.add(target.column)
    if wanted:
        attributes = [each for each in attributes if wanted & {each.name, each.source}]
    return [each for each in attributes if not unwanted & {each.name, each.source}]


def _as_read(attribute: Attribute, column: Column) -> Attribute:
    """The attribute with `reads` set. Where it reads text, the values that its terms list become text too."""
    if reading(attribute, column) == "number":
        return replace(attribute, reads="number")
    terms = tuple(replace(term, arguments=tuple(map(as_text, term.arguments))) for term in attribute.terms)
    return replace(attribute, reads="text", terms=terms)


def _with_mean(spec: list[Attribute], column: Column) -> list[Attribute]:
    """The spec with the column of --mean as its last attribute, in the place of any terms that it had."""
    if not column.is_number and column.kind != "boolean":
        holds = f", but holds text such as {column.example}" if column.example else ""
        raise InputError(
            column.fault or f"--mean needs numbers in {column.name!r}{holds}. For categories, use --target."
        )
    others = [each for each in spec if not names.find(each.source, [column.name]) and each.name != column.name]
    return [*others, Attribute(column.name, column.name, terms=(Term(MEAN, "rising", (0, 1)),))]


def _with_parts(attribute: Attribute, relation: Relation, selection: Selection, taken: set[str]) -> list[Attribute]:
    """The attribute itself or, for a date or time with automatic terms, one for each of its parts."""
    column = relation.column(attribute.source)
    attribute = replace(attribute, source=column.name)
    if attribute.mode != "auto" or attribute.part or column.kind not in _AUTOMATIC_PARTS:
        return [attribute]
    parts = {f"{attribute.name}_{part}": part for part in _AUTOMATIC_PARTS[column.kind]}
    if column.kind != "time":
        # Periods are cut where the outcome changes. Without an outcome, the years stand for them, and the whole dates
        # only tell whether weekdays mean anything.
        longer = {"period": "date"} if selection.has_outcome else {"year": "year", "period": "date"}
        parts |= {name: part for word, part in longer.items() if (name := f"{attribute.name}_{word}") not in taken}
    return [replace(attribute, name=name, part=part) for name, part in parts.items()]


def reading(attribute: Attribute, column: Column) -> Literal["number", "text"]:
    """Whether the attribute's terms compare numbers or text."""
    text = f"text, such as {column.example}" if column.example else "text"
    holds = _KIND_WORDS.get(column.kind, "numbers" if column.is_number else text)
    if column.kind == "other":
        raise InputError(f"The column {column.name!r} holds no plain values, so it cannot be mined.")
    if column.fault and _needs_type(attribute):
        raise InputError(column.fault)
    if attribute.part:
        if column.kind not in _AUTOMATIC_PARTS or (column.kind == "time" and attribute.part not in ("hour", "minute")):
            raise InputError(f"The column {column.name!r} holds {holds}, so it has no {attribute.part}.")
        is_number = True
    else:
        is_number = column.is_number
    if attribute.mode == "auto":
        return "number" if is_number else "text"
    if attribute.mode == "categories" and not any(term.points for term in attribute.terms):
        # As text, a long integer keeps its digits and a file's cell its spelling. Engines spell fractions differently.
        return "number" if attribute.part or (is_number and column.kind != "integer" and not column.written) else "text"

    values = [value for term in attribute.terms if term.shape == "values" for value in term.arguments]
    curves = [term.name for term in attribute.terms if term.points]
    numeric = is_number or column.kind == "boolean"
    if curves and not numeric:
        advice = ' Mine a part of it, as in part = "hour".' if column.kind in _AUTOMATIC_PARTS else ""
        raise InputError(f"The term {curves[0]!r} needs numbers, but the column {column.name!r} holds {holds}.{advice}")
    words = [value for value in values if isinstance(value, str | bool)]
    if words and (curves or attribute.part):
        raise InputError(f"The terms of {attribute.name!r} compare numbers, so they cannot list {as_text(words[0])!r}.")
    too_long = [value for term in attribute.terms for value in term.arguments if _is_long_integer(value)]
    if too_long and curves and (column.kind == "integer" or column.written):
        raise InputError(
            f"The terms of {attribute.name!r} name {too_long[0]}, which is too long to compare exactly with a range. "
            "List such numbers with `values` alone, or subtract an offset with --query."
        )
    return "number" if curves or (numeric and not words and not too_long) else "text"


def _needs_type(attribute: Attribute) -> bool:
    """Whether it matters that the column's cells are all numbers, or all dates."""
    return bool(attribute.part) or attribute.mode == "auto" or any(term.points for term in attribute.terms)


def _is_long_integer(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= MAX_EXACT_INTEGER
