"""The rows that the checks mine, and their supports by brute force. No answer here comes from an engine."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from math import hypot

TNORMS: dict[str, Callable[[float, float], float]] = {
    "product": lambda a, b: a * b,
    "min": min,
    "lukasiewicz": lambda a, b: max(0, a + b - 1),
    "drastic": lambda a, b: min(a, b) if 1 in (a, b) else 0,
    "yager:2": lambda a, b: max(0, 1 - hypot(1 - a, 1 - b)),
}

# The thesis's thirteen patients: age, cholesterol, sugar, heart, and the degrees that it prints for young, middle,
# old and low. High is 1 minus low.
PATIENTS = [
    (60, 206, 0, 2, 0, 0.41, 0.92, 0.60),
    (54, 239, 0, 2, 0.20, 0.75, 0.83, 0.56),
    (54, 286, 0, 2, 0.20, 0.75, 0.83, 0.52),
    (52, 255, 0, 2, 0.29, 0.82, 0.78, 0.54),
    (68, 274, 1, 2, 0, 0.32, 1, 0.53),
    (54, 288, 1, 1, 0.20, 0.75, 0.83, 0.51),
    (46, 204, 0, 1, 0.44, 0.97, 0.67, 0.62),
    (37, 250, 0, 1, 0.59, 0.93, 0.31, 0.54),
    (71, 320, 0, 1, 0, 0.28, 1, 0.43),
    (74, 269, 0, 1, 0, 0.25, 1, 0.53),
    (29, 204, 0, 1, 0.71, 0.82, 0.25, 0.62),
    (70, 322, 0, 2, 0, 0.28, 1, 0.43),
    (67, 544, 0, 1, 0, 0.32, 1, 0),
]


def _curve(column: int, degree: Callable[[Sequence[float]], float]) -> dict[str, object]:
    return {"points": sorted({(row[column], degree(row)) for row in PATIENTS}), "threshold": 0.5}


PATIENT_TERMS = {
    "age": {
        "terms": {
            "young": _curve(0, lambda row: row[4]),
            "middle": _curve(0, lambda row: row[5]),
            "old": _curve(0, lambda row: row[6]),
        }
    },
    "cholesterol": {"terms": {"low": _curve(1, lambda row: row[7]), "high": _curve(1, lambda row: 1 - row[7])}},
    "sugar": {"terms": {"normal": {"values": [0]}, "high": {"values": [1]}}},
    "heart": {"terms": {"no": {"values": [1]}, "yes": {"values": [2]}}},
}

# Three numbers from 0 to 8, of which some are missing. Eighths are exact in binary.
NUMBERS = [tuple(None if (n + step) % 11 == 0 else (n * step + n // 9) % 9 for step in (1, 2, 4)) for n in range(40)]
NUMBER_TERMS = {name: {"terms": {"low": {"falling": [0, 8]}, "high": {"rising": [0, 8]}}} for name in "abc"}
NUMBER_DEGREES = {
    (name, f"{name} is {term}"): [0 if row[at] is None else abs(start - row[at] / 8) for row in NUMBERS]  # type: ignore[operator]
    for at, name in enumerate("abc")
    for term, start in (("low", 1), ("high", 0))
}

# Basket n has the goods whose numbers divide n.
_GOODS = {"bread": 2, "Bread": 3, "jam": 4, "tea": 5}
_BASKETS = [n for n in range(1, 60) if any(n % number == 0 for number in _GOODS.values())]
LINES = [(n, good) for n in _BASKETS for good, number in _GOODS.items() if n % number == 0]
BASKET_DEGREES = {(good, good): [float(n % number == 0) for n in _BASKETS] for good, number in _GOODS.items()}


def brute_force(degrees: Mapping[tuple[str, str], Sequence[float]], tnorm: str) -> dict[str, float]:
    """Returns the support of each itemset of two or three items that occurs. A key is an item's column and label."""
    found = {}
    for items in (*combinations(degrees, 2), *combinations(degrees, 3)):
        if len({column for column, _ in items}) == len(items):
            by_row = [reduce(TNORMS[tnorm], row) for row in zip(*(degrees[item] for item in items), strict=True)]
            if sum(by_row):
                found[" and ".join(sorted(label for _, label in items))] = sum(by_row) / len(by_row)
    return found
