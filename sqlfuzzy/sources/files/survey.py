"""Hands the cells of a file to DuckDB, which counts how those of each column are written."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.engines.scratch import scratch_table
from sqlfuzzy.model.errors import InputError

NUMBER_KINDS = ("integer", "long", "number")
DATE_KINDS = ("date", "timestamp")
MAX_VALUES = 5
_BATCH_ROWS = 2_000


class Line(msgspec.Struct, gc=False):
    """A row of a file, with its cells trimmed. A row sampled from the middle of the file has the number 0."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def width(self) -> int:
        """The place of the last cell that is not empty."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell), default=0)

    @property
    def first(self) -> str:
        return next(filter(None, self.cells))


class Group(NamedTuple):
    """The cells of a column that share a trait, and the first of them."""

    size: int
    distinct: int
    line: int | None
    example: str
    values: list[str]  # a few of the different ones


class Survey:
    """The cells of a column that are not empty. Each attribute groups them by one trait, in the order of the file."""

    def __init__(self) -> None:
        # integer, long (over 18 digits), number, date, timestamp, time, missing (NA), code (007), measure (5 kg),
        # rounded (a sheet's ≈9007199254740992), label (other text with a digit) or word
        self.kind: dict[str, Group] = {}
        self.mark: dict[str, Group] = {}  # the decimal mark that a cell proves, as 1,5 does
        self.separator: dict[str, Group] = {}  # one that may mark decimals or thousands, as in 1,234
        self.unit: dict[str, Group] = {}
        self.decorated: dict[str, Group] = {}  # numbers with a unit, groups of thousands or a typographic minus
        self.format: dict[str, Group] = {}  # "ISO", or for strptime with %1 and %2 as day and month in either order
        self.day: dict[str, Group] = {}  # where such a date must have its day: "%1", "%2" or "either"
        self.not_first: dict[str, Group] = {}  # where a date with "either" has a number other than 1: "%1" or "%2"
        self.year: dict[str, Group] = {}  # of such a date
        self.offset: dict[str, Group] = {}  # moments: times that have an offset from UTC
        self.error: dict[str, Group] = {}  # a spreadsheet's error, such as #DIV/0!
        self.impossible: dict[str, Group] = {}  # dates such as 30 February

    def holds_only(self, *kinds: str) -> bool:
        return self.kind.keys() <= {"missing", *kinds}

    def size(self, *kinds: str) -> int:
        return sum(group.size for kind, group in self.kind.items() if kind in kinds)

    def distinct(self) -> int:
        return sum(group.distinct for group in self.kind.values())

    def others(self, *kinds: str) -> dict[str, Group]:
        """The values of any other kind."""
        return {kind: group for kind, group in self.kind.items() if kind not in ("missing", *kinds)}


def cell_text(value: object) -> str:
    """A value as a CSV would have it: `true`, a number with no trailing zeros, or an ISO date."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    # A JSON string may hold half of a surrogate pair, which is no character.
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def survey(db: Database, rows: Sql, width: int, missing: Sequence[str] = ()) -> list[Survey]:
    """A survey of each column of `rows`, a relation with a `line` and a list of `cells`."""
    surveys = [Survey() for _ in range(width)]
    context = {"rows": rows, "width": width, "missing": missing, "max_values": MAX_VALUES}
    groups = db.query("sources/files/survey", thorough=False, **context)
    if any(trait == "kind=unknown" for _, trait, *_ in groups):
        groups = db.query("sources/files/survey", thorough=True, **context)
    for place, trait, *group in groups:
        name, _, value = trait.partition("=")
        getattr(surveys[place - 1], name)[value] = Group(*group)
    return surveys


def _select(db: Database, lines: list[Line]) -> Sql:
    """A SELECT of the lines, with the columns `line` and `cells`."""
    return db.render("sources/files/rows", rows=msgspec.json.encode(lines).decode())


def load(db: Database, name: str, lines: Iterator[Line]) -> tuple[Sql, Line]:
    """Returns a new scratch table of the lines, with the columns `line` and `cells`, and the last line."""
    table = scratch_table(db, "cells")
    last = None
    while batch := list(islice(lines, _BATCH_ROWS)):
        template = "engines/statements/insert" if last else "engines/statements/create_as"
        db.run(template, name=table, table=table, select=_select(db, batch))
        last = batch[-1]
    if last is None:
        raise InputError(f"There are no rows to mine in {name}.")
    return db.render.spell(table), last


def as_rows(db: Database, lines: list[Line]) -> Sql:
    """Returns a few lines as a relation with the columns `line` and `cells`."""
    return db.render.sql.subquery(_select(db, lines))
