"""The names of a run's objects, and the matching of names that users type."""

import re
from collections.abc import Collection, Iterable

from sqlfuzzy.model.errors import InputError, unknown

RUNS = "sqlfuzzy_runs"
OBJECTS = "sqlfuzzy_objects"
# With the longest suffix, this still fits PostgreSQL's 63 bytes.
MAX_RUN_NAME_LENGTH = 40
_SUFFIXES = (
    r"source|items|degrees|ancestors|pieces|[cfs]\d+|partners|"
    r"itemsets|itemset_keys|rules|rule_keys|rule_items|holdout|statements"
)
_TIMES_OF_DAY = {"low": "morning", "medium": "afternoon", "high": "evening"}


def run_name(name: str) -> str:
    """Returns a run's name as stored: in lower case, so that its tables need no quotes on any engine."""
    if not re.fullmatch(rf"[A-Za-z][A-Za-z0-9_]{{0,{MAX_RUN_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"{name!r} cannot name a run: use a letter and then letters, digits or _, {MAX_RUN_NAME_LENGTH} at most."
        )
    if name.lower().startswith(("sqlfuzzy", "sqlite")):
        raise InputError(f"{name!r} cannot name a run: names that start with sqlfuzzy or sqlite are reserved.")
    return name.lower()


def wanted_by(run: str, objects: Iterable[str]) -> list[str]:
    """Returns those of the objects whose names a run of this name might need."""
    pattern = re.compile(rf"{run}_(?:{_SUFFIXES})", re.IGNORECASE)
    return [name for name in objects if pattern.fullmatch(name)]


def find(name: str, known: Collection[str]) -> str | None:
    """Returns the known name that equals this one, or else the only one that differs just in case or padding."""
    if name in known:
        return name
    alike = [each for each in known if each.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def resolve(kind: str, name: str, known: Collection[str], where: str = "") -> str:
    """Returns what `find` does, or raises an error that suggests the nearest name."""
    found = find(name, known)
    if found is None:
        raise unknown(kind, name, known, where)
    return found


def resolve_list(kind: str, texts: Iterable[str], known: Collection[str]) -> list[str]:
    """Resolves names given one by one or joined by commas. A real name wins over splitting."""
    found: list[str] = []
    for text in texts:
        parts = text.split(",")
        while parts:
            size = next((n for n in range(len(parts), 1, -1) if find(",".join(parts[:n]), known)), 1)
            if (name := ",".join(parts[:size])).strip():
                found.append(resolve(kind, name, known))
            parts = parts[size:]
    return list(dict.fromkeys(found))


def column_and_term(text: str, columns: Collection[str]) -> tuple[str, str | None]:
    """Reads COL or COL=TERM. A real column name wins over splitting."""
    if whole := find(text, columns):
        return whole, None
    for at in reversed([at for at, character in enumerate(text) if character == "="]):
        if column := find(text[:at], columns):
            return column, text[at + 1 :]
    raise unknown("column", text.partition("=")[0], columns)


def resolve_term(name: str, terms: Collection[str], column: str) -> str:
    """Returns the term of a column that was meant. `low`, `medium` and `high` also name the terms in their places."""
    if find(name, terms) is None:
        plain = name.strip().casefold()
        for term in terms:
            if term.startswith(f"{plain} but ") or term == _TIMES_OF_DAY.get(plain):
                return term
    return resolve("term", name, terms, f"of {column}")
