"""Tells a header from a first line of data, which is a record or a basket."""

import re
from collections import defaultdict
from collections.abc import Sequence

SAMPLE_LINES = 1_000
_MIN_TABLE_LINES = 4
_MAX_REPEATING_SHARE = 0.1  # of equally long baskets that hold an item twice
_FRACTION = re.compile(r"-?\d*\.\d+")
_NUMBER = re.compile(r"[-+]?\.?\d[\d.:eE+-]*")
_NUMBERED_NAME = re.compile(r"(\D*)(\d+)")

Cells = Sequence[str]


def is_record(first: Cells, below: Sequence[Cells]) -> bool:
    """Returns whether most cells of the first line come again in their own columns."""
    recurring = absent = 0
    for at, cell in enumerate(first):
        values = [line[at] for line in below if at < len(line) and line[at]]
        distinct = set(values)
        # A tick may be written as its column's name, and a column of ids repeats nothing. Neither tells.
        if cell in distinct and len(distinct) > 1:
            recurring += 1
        elif cell and cell not in distinct and len(distinct) <= len(values) / 2:
            absent += 1
    return recurring > absent and recurring * 3 >= len(first)


def is_basket(first: Cells, below: Sequence[Cells]) -> bool:
    """Returns whether the cells of the first line are items, which other lines hold in other places."""
    if first[0].startswith(("@CONVERTED_FROM", "@ITEM=")):  # SPMF
        return True
    if all(len(line) == 1 for line in (first, *below)):  # the items may be inside one cell
        separator = "," if any("," in line[0] for line in (first, *below)) else None
        first, *below = ([item.strip() for item in line[0].split(separator)] for line in (first, *below))
        if separator is None and len(first) > 1 and all(map(_NUMBER.fullmatch, first)):
            return True
    items = set(first) - {""}
    places = defaultdict(set)
    for line in below:
        for at, cell in enumerate(line):
            if cell in items:
                places[cell].add(at)
    has_moved = any(found != {first.index(item)} for item, found in places.items())
    # The names of a cross table come again too, but all in its first column.
    is_cross_table = len(items) > 2 and set().union(*places.values()) == {0}
    return len(places) * 2 > len(items) and has_moved and not is_cross_table


def is_table(lines: Sequence[Cells]) -> bool:
    """Returns whether lines that might be baskets are a table: equally long, with a header, fractions or repeats."""
    if len(lines) < _MIN_TABLE_LINES or len(lines[0]) < 2:
        return False
    first, *below = lines
    if any(len(line) != len(first) for line in below):
        return False
    cells = {cell for line in below for cell in line}
    has_header = all(first[1:]) and cells.isdisjoint(filter(None, first)) and not any(map(_NUMBER.fullmatch, first))
    has_fractions = any(map(_FRACTION.fullmatch, cells))
    repeating = sum(len(set(line) - {""}) < len(line) - line.count("") for line in below)
    return has_header or has_fractions or repeating > max(1, len(below) * _MAX_REPEATING_SHARE)


def numbered_headings(lines: Sequence[Cells]) -> list[str]:
    """Returns the first line's names such as `Item 1`, `Item 2` or `0`, `1`, if they head columns of items."""
    first, *below = lines
    numbered = [match for cell in first if (match := _NUMBERED_NAME.fullmatch(cell))]
    if len(lines) < _MIN_TABLE_LINES or len(numbered) < 2:
        return []
    stem = numbered[0][1]
    headings = [match[0] for match in numbered]
    start = int(numbered[0][2])
    is_series = start <= 1 and headings == [f"{stem}{start + step}" for step in range(len(headings))]
    has_such_items = any(re.fullmatch(rf"{re.escape(stem)}\d+", cell) for line in below for cell in line)
    return headings if is_series and not has_such_items else []
