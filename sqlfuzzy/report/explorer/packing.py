"""Rules as columns of numbers, which a browser reads much faster than as many objects."""

import struct
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from math import inf, nan
from typing import Any

from sqlfuzzy.model.filters import ItemsetFilter
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report.explorer.measures import is_mean
from sqlfuzzy.store.measures import UNBOUNDED
from sqlfuzzy.store.reading import read_itemsets
from sqlfuzzy.store.run import StoredRun

Numbers = tuple[int, ...]
# A place takes 2 bytes and a double 8, which sets how many values places can name, and when they save room.
_MAX_PLACES = 2**16
_MAX_DISTINCT_SHARE = 0.75


class Packed:
    """The page's rules, with each distinct itemset stored once and referred to by its place."""

    def __init__(self, run: StoredRun, rules: Sequence[Rule]) -> None:
        self.run, self.rules = run, rules
        self.sides = [(_numbers(rule.antecedent), _numbers(rule.consequent)) for rule in rules]
        needed = {itemset for sides in self.sides for itemset in _with_simpler(*sides)}
        self.places = {itemset: place for place, itemset in enumerate(sorted(needed))}
        self.items = run.itemset(sorted({item for itemset in needed for item in itemset}))

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """The distinct pairs of an antecedent's and a consequent's lengths."""
        return sorted({(len(left), len(right)) for left, right in self.sides})

    def measure(self, name: str) -> list[Any]:
        return [rule.measures[name] for rule in self.rules]

    def data(self) -> dict[str, Any]:
        columns = {
            "rule": [rule.rule for rule in self.rules],
            "antecedent": [self.places[left] for left, _ in self.sides],
            "consequent": [self.places[right] for _, right in self.sides],
        }
        measures = {}
        for name in self.run.measures:
            missing = inf if name in UNBOUNDED else nan
            measures[name] = _measure_column([missing if value is None else value for value in self.measure(name)])
        return {
            "rules": {name: _encoded("i", values) for name, values in columns.items()},
            "measures": measures,
            "itemsets": list(self.places),
            "supports": self._supports(),
        }

    def _supports(self) -> list[float | None]:
        supports: list[float | None] = [None] * len(self.places)
        if self.rules and not is_mean(self.run):
            min_support = min(max(min(self.measure("support")), 0), 1)
            wanted = ItemsetFilter(min_support=min_support, max_length=max(map(len, self.places)), sort="itemset")
            for each in read_itemsets(self.run, wanted):
                if (place := self.places.get(_numbers(each.items))) is not None:
                    supports[place] = float(f"{each.support:.7g}")
        return supports


def _numbers(items: Iterable[Item]) -> Numbers:
    return tuple([item.item for item in items])


def _with_simpler(left: Numbers, right: Numbers) -> Iterator[Numbers]:
    """Yields a rule's sides, and the itemsets that give its confidence without each condition."""
    yield left
    yield right
    if len(left) == 1:
        return
    for place in range(len(left)):
        rest = left[:place] + left[place + 1 :]
        yield rest
        yield tuple(sorted(rest + right))


def _measure_column(values: list[float]) -> dict[str, str]:
    """Returns a measure as doubles. If many rules share a value, each is stored once, with every rule's place."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    if len(places) > min(_MAX_PLACES, _MAX_DISTINCT_SHARE * len(values)):
        return {"values": _encoded("d", values)}
    return {"values": _encoded("d", list(places)), "places": _encoded("H", [places[value] for value in values])}


def _encoded(kind: str, values: list[Any]) -> str:
    """Returns little-endian numbers in base64. `kind` is their code in `struct`."""
    return b64encode(struct.pack(f"<{len(values)}{kind}", *values)).decode()
