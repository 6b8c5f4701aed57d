"""Reads a hierarchy of items. Two columns are children and their parents; more are an item and its levels."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from pathlib import Path

from sqlfuzzy.datasets.baskets.lines import fraction_names
from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError, LimitError, listing
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.sources.relation import Relation, table_relation

ANCESTORS_LAYOUT = {"name": "text", "ancestor": "text", "is_item": "integer"}
MAX_PAIRS = 5_000_000


@dataclass
class Taxonomy:
    ancestors: dict[str, set[str]]  # of each item and group
    # Groups that no line can name. Their ancestors only keep items apart: a group may span two of them.
    groups: set[str]
    levels: list[set[str]]  # the groups one step above the items, two steps, and so on
    level_names: list[str]  # the columns, from that of the items up

    def rows(self) -> Iterator[Row]:
        for name, ancestors in self.ancestors.items():
            for ancestor in sorted(ancestors):
                yield name, ancestor, int(name not in self.groups)

    def above(self, sold: Collection[str]) -> set[str]:
        return {ancestor for name in sold for ancestor in self.ancestors.get(name, ())}

    def at_level(self, level: str | None, sold: Collection[str]) -> set[str] | None:
        """The items or groups that --level names, by its column or its number. None if it is not given."""
        if level is None:
            return None
        levels = [set(sold), *self.levels]
        numbers = {str(n): n for n in range(len(levels))} | {name: n for n, name in enumerate(self.level_names)}
        return levels[numbers[names.resolve("level", level, numbers, "of the taxonomy")]]


def read_taxonomy(db: Database, source: str, sold: Collection[str], note: Callable[[str], None]) -> Taxonomy:
    relation, rows = _read(db, source)
    for text in relation.notes_for_names():
        note(f"In the taxonomy: {text}")
    levels = [column.name for column in relation.columns]
    taxonomy = _from_parents(levels, rows, sold) if len(levels) == 2 else _from_levels(levels, rows, sold)
    if not taxonomy.above(sold):
        raise InputError(
            f"No item has a group in the taxonomy {source}. Its first column, {levels[0]!r}, must name items as the "
            f"baskets do: {listing(sorted(sold), 3)}."
        )
    return taxonomy


def _read(db: Database, source: str) -> tuple[Relation, list[Row]]:
    path = Path(source).expanduser()
    if path.is_file():
        file = locate(path)

        def read() -> tuple[Relation, list[Row]]:
            with file.reading() as other:
                return _fetch(other, file.relation(other, None))

        return file.attempt(read)
    try:
        relation = table_relation(db, source)
    except InputError as error:
        raise InputError(f"--taxonomy takes a file or a table, and there is no file {source!r}. {error}") from None
    return _fetch(db, relation)


def _fetch(db: Database, relation: Relation) -> tuple[Relation, list[Row]]:
    if len(relation.columns) < 2:
        raise InputError(f"The taxonomy {relation.label} needs a column of items, and then a column for each level.")
    if odd := [column.name for column in relation.columns if column.kind == "other"]:
        raise InputError(f"The column {odd[0]!r} of the taxonomy holds no plain values.")
    columns = [(column, fraction_names(db, relation, column)) for column in relation.columns]
    rows = db.query("datasets/baskets/taxonomy", relation=relation.sql, columns=columns)
    return relation, sorted(rows, key=repr)


def _from_levels(levels: list[str], rows: list[Row], sold: Collection[str]) -> Taxonomy:
    """An item belongs to the groups on its own rows. One name at two levels is two things."""
    rows = [row for row in rows if row[0] is not None]
    taken = {*sold, *(row[0] for row in rows)}
    renamed = [{row[0]: row[0] for row in rows}]
    for n, level in enumerate(levels[1:], 1):
        values = sorted({row[n] for row in rows} - {None})
        renamed.append({value: _free_name(value, level, taken) for value in values})
    ancestors = defaultdict(set)
    for row in rows:
        path = [renamed[n][value] for n, value in enumerate(row) if value is not None]
        for below, above in combinations(path, 2):
            ancestors[below].add(above)
    _refuse_too_many(sum(map(len, ancestors.values())))
    groups = [set(level.values()) for level in renamed[1:]]
    return Taxonomy(dict(ancestors), set().union(*groups), groups, levels)


def _from_parents(columns: list[str], rows: list[Row], sold: Collection[str]) -> Taxonomy:
    """An item belongs to its parents, and to theirs. One that is its own parent is in a group of its own name."""
    edges: list[tuple[str, str]] = [
        (child, parent) for child, parent in rows if child is not None and parent is not None
    ]
    taken = {*sold, *(name for edge in edges for name in edge)}
    namesakes = {
        child: _free_name(child, columns[1], taken) for child, parent in edges if child == parent and child in sold
    }
    parents = defaultdict(set)
    for child, parent in edges:
        if child != parent:
            parents[namesakes.get(child, child)].add(namesakes.get(parent, parent))
        elif child in namesakes:
            parents[child].add(namesakes[child])
    try:
        from_the_top = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        circle = " → ".join(reversed(error.args[1][:20]))
        raise InputError(f"The taxonomy has a cycle, in which each is the child of the next: {circle}.") from None
    ancestors: dict[str, set[str]] = {}
    pairs = 0
    for name in from_the_top:
        ancestors[name] = parents[name].union(*(ancestors[parent] for parent in parents[name]))
        pairs += len(ancestors[name])
        _refuse_too_many(pairs)
    levels = [set(sold)]
    while levels[-1]:
        levels.append({parent for name in levels[-1] for parent in parents.get(name, ())})
    return Taxonomy(ancestors, set(namesakes.values()), levels[1:-1], columns)


def _free_name(name: str, level: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name} ({level})"
    taken.add(name)
    return name


def _refuse_too_many(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise LimitError(f"The taxonomy has more than {MAX_PAIRS:,} pairs of an item and an ancestor, the limit.")
