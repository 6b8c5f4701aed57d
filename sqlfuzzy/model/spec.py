"""Reads a spec, from TOML or the same structure in Python, into attributes and their terms."""

import datetime
import math
import os
from collections.abc import Collection, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from sqlfuzzy.model.decoding import decode
from sqlfuzzy.model.errors import InputError, unknown
from sqlfuzzy.model.terms import CURVES, DATE_PARTS, HEDGES, MAX_MAGNITUDE, SHAPES, Attribute, Term

SPEC_VERSION = 1
Spec = str | os.PathLike[str] | Mapping[str, Any]


def read_spec(spec: Spec) -> list[Attribute]:
    document = _table(spec if isinstance(spec, Mapping) else _load(Path(spec)), "the spec", ("version", "columns"))
    if document.get("version", SPEC_VERSION) != SPEC_VERSION:
        raise InputError(f"The spec has version {document['version']!r}; this sqlfuzzy reads version {SPEC_VERSION}.")
    columns = _table(document.get("columns", {}), "columns")
    if not columns:
        raise InputError("The spec names no columns. Add a section such as [columns.age.terms].")
    return [_attribute(name, entry) for name, entry in columns.items()]


def _load(path: Path) -> Mapping[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode(path.read_bytes(), path.name).text)
    except OSError as error:
        raise InputError(f"Cannot read the spec {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The spec {path} is not valid TOML: {error}.") from None


def _attribute(name: str, entry: object) -> Attribute:
    where = f"columns.{name}"
    keys = _table(entry, where, ("terms", "categories", "auto", "from", "part"))
    for flag in ("categories", "auto"):
        if not isinstance(keys.get(flag, False), bool):
            raise InputError(f"{where}.{flag} must be true or false.")
    if sum(bool(keys.get(mode)) for mode in ("terms", "categories", "auto")) != 1:
        raise InputError(f"{where} needs exactly one of: terms, categories = true, auto = true.")
    source, part = keys.get("from", name), keys.get("part")
    if not isinstance(source, str):
        raise InputError(f"{where}.from must be the name of a column.")
    if part is not None and part not in DATE_PARTS:
        raise unknown("part", str(part), DATE_PARTS, f"in {where}")
    if not keys.get("terms"):
        return Attribute(name, source, part, mode="auto" if keys.get("auto") else "categories")
    terms = _table(keys["terms"], f"{where}.terms")
    return Attribute(name, source, part, tuple(read_term(*each, f"{where}.terms.{each[0]}") for each in terms.items()))


def read_term(name: str, entry: object, where: str) -> Term:
    keys = _table(entry, where, (*SHAPES, "threshold", "hedge"))
    shapes = [key for key in keys if key in SHAPES]
    if len(shapes) != 1:
        raise InputError(f"{where} needs exactly one shape of: {', '.join(SHAPES)}.")
    threshold = keys.get("threshold")
    if threshold is not None and not _is_degree(threshold):
        raise InputError(f"{where}.threshold must be a number from 0 to 1, not {threshold!r}.")
    hedges = tuple(str(keys.get("hedge", "")).split())
    for hedge in hedges:
        if hedge not in HEDGES:
            raise unknown("hedge", hedge, HEDGES, f"in {where}")
    if len(hedges) > 4:
        raise InputError(f"{where} has {len(hedges)} hedges; the limit is 4.")
    shape = shapes[0]
    return Term(name, shape, _arguments(shape, keys[shape], f"{where}.{shape}"), threshold, hedges)


def _arguments(shape: str, given: Any, where: str) -> tuple[Any, ...]:
    if shape == "degree":
        if given is not True:
            raise InputError(f"{where} must be true.")
        return ()
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"{where} must be a list with something in it, not {given!r}.")
    if shape == "values":
        return tuple(_value(each, where) for each in given)
    if shape == "points":
        if len(given) < 2 or not all(_is_point(each) for each in given):
            raise InputError(f"{where} must be two or more [value, degree] pairs, with degrees from 0 to 1.")
        _check_order(all(left[0] < right[0] for left, right in pairwise(given)), given, where)
        return tuple(map(tuple, given))
    size = len(CURVES.get(shape, "lh"))
    open_ends = [-math.inf, math.inf] if shape == "between" else []
    if len(given) != size or not all(_is_number(each) or each in open_ends for each in given):
        raise InputError(f"{where} must be {size} numbers, not {given!r}.")
    in_order = all(left <= right for left, right in pairwise(given))
    _check_order(in_order and (shape == "between" or given[0] < given[-1]), given, where)
    return tuple(given)


def _check_order(in_order: bool, given: object, where: str) -> None:
    if not in_order:
        raise InputError(f"The break points of {where} are out of order: {given!r}. List them from low to high.")


def _value(value: object, where: str) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return str(value)
    if isinstance(value, str | bool) or _is_number(value):
        return value
    raise InputError(f"{where} may hold text, numbers, dates, true and false, but not {value!r}.")


def _table(entry: object, where: str, allowed: Collection[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(entry, Mapping):
        raise InputError(f"{where} must be a table of keys, not {entry!r}.")
    for key in entry:
        if not isinstance(key, str):
            raise InputError(f"The key {key!r} in {where} must be text.")
        if allowed is not None and key not in allowed:
            raise unknown("key", key, allowed, f"in {where}")
    return entry


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < MAX_MAGNITUDE


def _is_degree(value: Any) -> bool:
    return _is_number(value) and 0 <= value <= 1


def _is_point(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and _is_number(value[0]) and _is_degree(value[1])
