"""A brute-force miner in exact fractions. It shares no code with the product."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import reduce
from itertools import combinations, pairwise

FORGIVEN = 1 - Fraction(1, 10**9)


def exact(number):
    return Fraction(str(number))


def missing(value):
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def shape_degree(term, value):
    if "values" in term:
        return Fraction(value in term["values"])
    if "between" in term:
        return Fraction(term["between"][0] <= value <= term["between"][1])
    x = exact(value)
    if "degree" in term:
        return x
    if "points" in term:
        points = [(exact(at), exact(degree)) for at, degree in term["points"]]
        x = min(max(x, points[0][0]), points[-1][0])
        return next(p + (q - p) * (x - a) / (b - a) for (a, p), (b, q) in pairwise(points) if a <= x <= b)

    def up(a, b):
        return Fraction(x >= b) if a == b else min(max((x - a) / (b - a), Fraction(0)), Fraction(1))

    def down(a, b):
        return Fraction(x <= a) if a == b else 1 - up(a, b)

    [(shape, at)] = [(key, list(map(exact, at))) for key, at in term.items() if key not in ("threshold", "hedge")]
    if shape in ("rising", "falling"):
        return (up if shape == "rising" else down)(*at)
    return min(up(*at[:2]), down(*at[-2:]))


def degree(term, value, threshold=0):
    if term.get("missing"):
        return Fraction(missing(value))
    if missing(value):
        return Fraction(0)
    d = shape_degree(term, value)
    for hedge in reversed(term.get("hedge", "").split()):
        d = {"very": d * d, "somewhat": Fraction(math.sqrt(d)), "not": 1 - d}[hedge]
    return d if d >= exact(term.get("threshold", threshold)) * FORGIVEN else Fraction(0)


def tnorm(name):
    def yager(a, b):
        if a == 1 or b == 1:
            return min(a, b)
        with localcontext(prec=40, Emin=-(10**9), Emax=10**9):
            w = Decimal(name.partition(":")[2])
            u, v = (Decimal(each.numerator) / each.denominator for each in (1 - a, 1 - b))
            return Fraction(1 - min(1, (u**w + v**w) ** (1 / w)))

    return {
        "product": lambda a, b: a * b,
        "min": min,
        "lukasiewicz": lambda a, b: max(Fraction(0), a + b - 1),
        "drastic": lambda a, b: a if b == 1 else b if a == 1 else Fraction(0),
    }.get(name, yager)


def fuzzify(rows, spec, threshold=0):
    """Each (column, term) with its degree in every row. A row is a dict."""
    degrees = {}
    for column, entry in spec["columns"].items():
        values = [row[column] for row in rows]
        terms = entry.get("terms") or {str(value): {"values": [value]} for value in values if not missing(value)}
        for name, term in terms.items():
            degrees[column, name] = [degree(term, value, threshold) for value in values]
    return degrees


def supports(degrees, norm="product", max_length=0, weights=None):
    """The support of every itemset, frequent or not."""
    combine, found = tnorm(norm), {}
    for length in range(1, (max_length or len({column for column, _ in degrees})) + 1):
        for items in combinations(degrees, length):
            if len({column for column, _ in items}) == length:
                by_row = [reduce(combine, row) for row in zip(*(degrees[item] for item in items), strict=True)]
                weighed = list(map(exact, weights or [1] * len(by_row)))
                found[frozenset(items)] = sum(d * w for d, w in zip(by_row, weighed, strict=True)) / sum(weighed)
    return found


def frequent(all_supports, min_support):
    return {items: support for items, support in all_supports.items() if support >= exact(min_support) * FORGIVEN}


def rules(itemsets, min_confidence, max_consequent=None):
    """(antecedent, consequent) to (support, confidence, lift)."""
    found = {}
    for items, support in itemsets.items():
        for size in range(1, min(len(items) - 1, max_consequent or len(items)) + 1):
            for right in map(frozenset, combinations(items, size)):
                confidence = support / itemsets[items - right]
                if confidence >= exact(min_confidence) * FORGIVEN:
                    found[items - right, right] = (support, confidence, confidence / itemsets[right])
    return found
