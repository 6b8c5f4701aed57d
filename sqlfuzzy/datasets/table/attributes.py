"""Matches a spec, or else the relation's own columns, to the columns that will be mined."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import Attribute, as_text
from sqlfuzzy.sources.relation import Relation

MAX_COLUMNS = 900
_AUTOMATIC_PARTS = {"date": ("month", "weekday"), "timestamp": ("month", "weekday", "hour"), "time": ("hour",)}
_KIND_WORDS = {"date": "dates", "timestamp": "dates and times", "time": "times of day", "boolean": "true and false"}


class Target(NamedTuple):
    column: str
    term: str | None


def choose_attributes(
    relation: Relation, spec: list[Attribute] | None, selection: Selection, note: Callable[[str], None]
) -> tuple[list[Attribute], Target | None]:
    for text in relation.notes:
        note(text)
    columns = [column.name for column in relation.columns]
    if spec is None:
        weight = relation.column(selection.weight).name if selection.weight else None
        spec = [Attribute(name, name, mode="auto") for name in columns if name != weight]
    attributes = [part for attribute in spec for part in _with_parts(attribute, relation)]
    taken = [attribute.name for attribute in attributes]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"Two columns would be named {twice[0]!r}. Rename one, or give a spec.")

    known = dict.fromkeys([*taken, *columns])
    wanted = names.resolve_list("column", selection.columns, known)
    unwanted = names.resolve_list("column", selection.exclude, known)
    target = Target(*names.column_and_term(selection.target, known)) if selection.target is not None else None
    for name in wanted:
        if not any(name in (each.name, each.source) for each in attributes):
            raise InputError(f"The column {name!r} is the weight, or is not in the spec, so it cannot be mined.")
    chosen = []
    for each in attributes:
        spoken = {each.name, each.source}
        asked = not wanted or spoken & {*wanted, target.column if target else None}
        if not asked or spoken & set(unwanted):
            continue
        column = relation.column(each.source)
        if column.kind == "other" and each.mode == "auto":
            note(f"{each.name}: skipped, as it holds no plain values")
        else:
            chosen.append(replace(each, reads=reading(each, column)))
    if target and target.column not in [each.name for each in chosen]:
        parts = [each.name for each in chosen if each.source == target.column]
        advice = f"Name one of its parts: {', '.join(parts)}." if parts else "Check the spec and --exclude."
        raise InputError(f"The target {target.column!r} is not among the mined columns. {advice}")
    if not chosen:
        raise InputError("No column is left to mine.")
    if len(chosen) > MAX_COLUMNS:
        raise LimitError(f"{len(chosen):,} columns are more than the limit of {MAX_COLUMNS}. Choose with --columns.")
    return chosen, target


def _with_parts(attribute: Attribute, relation: Relation) -> list[Attribute]:
    column = relation.column(attribute.source)
    attribute = replace(attribute, source=column.name)
    if attribute.mode != "auto" or attribute.part or column.kind not in _AUTOMATIC_PARTS:
        return [attribute]
    return [replace(attribute, name=f"{attribute.name}_{part}", part=part) for part in _AUTOMATIC_PARTS[column.kind]]


def reading(attribute: Attribute, column: Column) -> Literal["number", "text"]:
    """Whether the attribute's terms compare numbers or text."""
    text = f"text, such as {column.example}" if column.example else "text"
    holds = _KIND_WORDS.get(column.kind, "numbers" if column.is_number else text)
    if column.kind == "other":
        raise InputError(f"The column {column.name!r} holds no plain values, so it cannot be mined.")
    needs_type = attribute.part or attribute.mode == "auto" or any(term.shape != "values" for term in attribute.terms)
    if column.fault and needs_type:
        raise InputError(column.fault)
    if attribute.part:
        if column.kind not in _AUTOMATIC_PARTS or (column.kind == "time" and attribute.part not in ("hour", "minute")):
            raise InputError(f"The column {column.name!r} holds {holds}, so it has no {attribute.part}.")
        is_number = True
    else:
        is_number = column.is_number
    if attribute.mode == "auto":
        return "number" if is_number else "text"
    if attribute.mode == "categories":
        # As text, a long integer keeps its digits and a file's cell its spelling. Engines spell fractions differently.
        return "number" if attribute.part or (is_number and column.kind != "integer" and not column.written) else "text"

    values = [value for term in attribute.terms if term.shape == "values" for value in term.arguments]
    curves = [term.name for term in attribute.terms if term.shape != "values"]
    numeric = is_number or column.kind == "boolean"
    if curves and not numeric:
        advice = ' Mine a part of it, as in part = "hour".' if column.kind in _AUTOMATIC_PARTS else ""
        raise InputError(f"The term {curves[0]!r} needs numbers, but the column {column.name!r} holds {holds}.{advice}")
    words = [value for value in values if isinstance(value, str | bool)]
    if words and (curves or attribute.part):
        raise InputError(f"The terms of {attribute.name!r} compare numbers, so they cannot list {as_text(words[0])!r}.")
    beyond_doubles = any(isinstance(value, int) and abs(value) > 2**53 for value in values)
    return "number" if curves or (numeric and not words and not beyond_doubles) else "text"
