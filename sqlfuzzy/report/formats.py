"""Rules and itemsets as CSV and JSON, written as they arrive. Numbers have 12 significant digits."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import nan
from typing import Any

from sqlfuzzy.model.records import Itemset, in_words
from sqlfuzzy.model.terms import Item
from sqlfuzzy.model.text import printable

Items = tuple[Item, ...]
# A rule's number, its sides as `items_csv` or `items_json` spells them, and its measures.
SpelledRule = tuple[int, str, str, Collection[float | None]]


def csv_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.12g}"
    # A spreadsheet would run a cell that starts like a formula.
    text = "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in '",;') else text


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield ",".join(columns) + "\n"
    for row in rows:
        yield ",".join(map(csv_cell, row)) + "\n"


def items_csv(items: Items) -> str:
    return csv_cell(in_words(items))


def rules_csv(columns: Sequence[str], rules: Iterable[SpelledRule]) -> Iterator[str]:
    numbers = _numbers(",".join(["%.12g"] * len(columns[3:])), missing="")
    yield ",".join(columns) + "\n"
    for rule, left, right, measures in rules:
        yield f"{rule},{left},{right},{numbers(measures)}\n"


def rules_json(head: Mapping[str, Any], columns: Sequence[str], rules: Iterable[SpelledRule]) -> Iterator[str]:
    numbers = _numbers(", ".join(f'"{name}": %.12g' for name in columns[3:]), missing="null")
    records = (
        f'{{"rule": {rule}, "antecedent": {left}, "consequent": {right}, {numbers(measures)}}}'
        for rule, left, right, measures in rules
    )
    return document(head, "rules", records)


def itemsets_json(head: Mapping[str, Any], itemsets: Iterable[Itemset]) -> Iterator[str]:
    records = (
        f'{{"itemset": {each.itemset}, "items": {items_json(each.items)}, "support": {each.support:.12g}}}'
        for each in itemsets
    )
    return document(head, "itemsets", records)


def document(head: Mapping[str, Any], key: str, records: Iterable[str]) -> Iterator[str]:
    yield f'{json.dumps(head)[:-1]},\n "{key}": ['
    separator = "\n  "
    for record in records:
        yield separator + record
        separator = ",\n  "
    yield "]}\n"


def items_json(items: Items) -> str:
    return f"[{', '.join([_item_json(item.column, item.term) for item in items])}]"


@lru_cache(maxsize=100_000)
def _item_json(column: str, term: str) -> str:
    return json.dumps({"column": column, "term": term})


def _numbers(pattern: str, missing: str) -> Callable[[Collection[float | None]], str]:
    """One format call for a whole row is several times as fast as one for each number."""

    def spell(values: Collection[float | None]) -> str:
        if None not in values:
            return pattern % tuple(values)
        return (pattern % tuple([nan if value is None else value for value in values])).replace("nan", missing)

    return spell
