"""Seeded random tables and specs: every shape, NULLs, negative numbers, ties and awkward names."""

import random

NAMES = ["select", "a b", 'q"uote', "it's", "x--7", "100%", ":name", "naïve", "a,b", "a=b", "{{ x }}", "tick`", "Order"]
VALUES = ["a", "A", "á", "a ", "it's", "50%", ":v", "back\\slash", "'; DROP TABLE t; --", "007", "日本", "NULL"]
TNORMS = ["product", "min", "lukasiewicz", "drastic", "yager:2", "yager:0.5", "yager:300"]


def random_term(rng):
    at = sorted(rng.sample(range(-8, 9), 4))
    shape = rng.choice(["falling", "rising", "triangle", "trapezoid", "points", "between", "values", "upright"])
    term = {
        "falling": {"falling": at[1:3]},
        "rising": {"rising": [at[0] + 0.1, at[2]]},
        "triangle": {"triangle": [at[0], at[1], at[3]]},
        "trapezoid": {"trapezoid": at},
        "points": {"points": [[x, rng.choice([0, 0.1, 0.3, 0.7, 1])] for x in at]},
        "between": {"between": [at[0], at[2]]},
        "values": {"values": at},
        "upright": {"trapezoid": [at[0], at[0], at[2], rng.choice(at[2:])]},
    }[shape]
    if rng.random() < 0.25:
        term["threshold"] = rng.choice([0.3, 0.5, 1])
    if rng.random() < 0.15:
        term["hedge"] = rng.choice(["very", "somewhat", "not", "not very"])
    return term


def random_column(rng):
    """A column's entry in the spec, its type, and a function that draws a value."""
    kind = rng.choice(["categories", "partition", "terms", "terms", "degree"])
    if kind == "categories":
        values = rng.sample(VALUES, rng.randint(1, 4))
        return {"categories": True}, str, lambda: rng.choice(values)
    if kind == "degree":
        return {"terms": {"is": {"degree": True}}}, float, lambda: rng.choice([0.0, 0.1, 0.25, 0.7, 1.0])
    if kind == "partition":
        at = sorted(rng.sample(range(-8, 9), 3))
        terms = {"low": {"falling": at[:2]}, "medium": {"triangle": at}, "high": {"rising": at[1:]}}
    else:
        terms = {name: random_term(rng) for name in rng.sample(NAMES, rng.randint(1, 3))}
    return {"terms": terms}, float, lambda: rng.randint(-9, 9) + rng.choice([0.0, 0.0, 0.5, 0.1])


def random_case(seed):
    """Rows, their column types, a spec and settings."""
    rng = random.Random(seed)
    columns = {name: random_column(rng) for name in rng.sample(NAMES, rng.randint(3, 5))}
    gaps = rng.choice([0, 0.1, 0.3])
    rows = [
        {name: None if rng.random() < gaps else draw() for name, (*_, draw) in columns.items()}
        for _ in range(rng.choice([5, 10, 20, 25]))
    ]
    settings = {
        "min_support": rng.choice([0.01, 0.04, 0.1, 0.2]),
        "min_confidence": rng.choice([0, 0.3, 0.5, 0.8]),
        "max_length": rng.choice([0, 0, 3, 4]),
        "max_consequent": rng.choice([None, None, 1, 2]),
        "threshold": rng.choice([0, 0, 0, 0.5]),
    }
    types = {name: kind for name, (_, kind, _) in columns.items()}
    return rows, types, {"columns": {name: entry for name, (entry, *_) in columns.items()}}, settings
