"""CSV and JSON, yielded line by line as the rows arrive. Measures have 12 significant digits."""

import csv
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import nan
from types import SimpleNamespace
from typing import Any

from sqlfuzzy.model.records import Itemset, in_words
from sqlfuzzy.model.terms import Item
from sqlfuzzy.model.text import printable

# A rule's number, its sides as `items_csv` or `items_json` encodes them, and its measures.
EncodedRule = tuple[int, str, str, Collection[float | None]]
_NUMBER = "%.12g"
_FORMULA_STARTS = ("=", "+", "-", "@")
# `writerow` returns what the file's `write` does, which here is the line itself.
_ECHO = SimpleNamespace(write=str)
_CSV = csv.writer(_ECHO, lineterminator="")
_QUOTED_CSV = csv.writer(_ECHO, lineterminator="", quoting=csv.QUOTE_ALL)


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield _csv_row(columns) + "\n"
    for row in rows:
        yield _csv_row(row) + "\n"


def _csv_row(row: Sequence[object]) -> str:
    cells = [_csv_cell(value) for value in row]
    line: str = _CSV.writerow(cells)
    # Some spreadsheets split at a semicolon outside quotes, and would run a formula that follows it.
    return _QUOTED_CSV.writerow(cells) if ";" in line else line


def _csv_cell(value: object) -> object:
    """Rounds a float, and keeps text from acting as a spreadsheet's formula or a terminal's control code."""
    if value is None or isinstance(value, int):
        return value
    if not isinstance(value, str):
        return _NUMBER % value
    return "'" + printable(value) if value.lstrip().startswith(_FORMULA_STARTS) else printable(value)


def items_csv(items: Iterable[Item]) -> str:
    return _csv_row([in_words(items)])


def items_json(items: Iterable[Item]) -> str:
    return f"[{', '.join([_item_json(item.column, item.term) for item in items])}]"


@lru_cache(maxsize=100_000)
def _item_json(column: str, term: str) -> str:
    return json.dumps({"column": column, "term": term})


def rules_csv(columns: Sequence[str], rules: Iterable[EncodedRule]) -> Iterator[str]:
    pattern = ",".join(_NUMBER for _ in columns[3:])
    yield _csv_row(columns) + "\n"
    for rule, left, right, measures in rules:
        yield f"{rule},{left},{right},{_numbers(pattern, measures, '')}\n"


def rules_json(columns: Sequence[str], rules: Iterable[EncodedRule]) -> Iterator[str]:
    pattern = ", ".join(f"{json.dumps(name)}: {_NUMBER}" for name in columns[3:])
    for rule, left, right, measures in rules:
        yield f'{{"rule": {rule}, "antecedent": {left}, "consequent": {right}, {_numbers(pattern, measures, "null")}}}'


def _numbers(pattern: str, values: Collection[float | None], missing: str) -> str:
    """Formats a rule's measures in one call, which takes half the time of passing each through `csv` or `json`."""
    if None not in values:
        return pattern % tuple(values)
    return (pattern % tuple([nan if value is None else value for value in values])).replace("nan", missing)


def itemset_json(each: Itemset) -> str:
    return f'{{"itemset": {each.itemset}, "items": {items_json(each.items)}, "support": {_NUMBER % each.support}}}'


def json_document(head: Mapping[str, Any], key: str, records: Iterable[str]) -> Iterator[str]:
    """Yields the object `head`, with the encoded records as a list under `key`. `json` cannot stream a list."""
    yield f'{json.dumps(head).removesuffix("}")},\n "{key}": ['
    separator = "\n  "
    for record in records:
        yield separator + record
        separator = ",\n  "
    yield "]}\n"
