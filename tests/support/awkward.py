"""One seeded table with gaps, negative numbers, and names and values that need quoting on every warehouse."""

import random

VALUES = ["a", "A", "á", "it's 50%% :v", "end\\", "\\'\n)\nSELECT \\\n日本"]
TYPES = {"select": float, "it's 100%": float, "rule": int, "two words": str}
FUZZY = {
    "low": {"falling": [-4, 0]},
    "medium": {"triangle": [-4, 0, 5]},
    "high": {"rising": [0, 5]},
}
CRISP = {"small": {"between": [-9, 1]}, "large": {"between": [0, 9]}}
FIVE_TNORMS = ["product", "min", "lukasiewicz", "drastic", "yager:2"]


def rows(count=24):
    rng = random.Random(count)
    draws = {float: lambda: rng.randint(-12, 12) / 2, int: lambda: rng.randint(-6, 6), str: lambda: rng.choice(VALUES)}
    return [{name: None if rng.random() < 0.1 else draws[kind]() for name, kind in TYPES.items()} for _ in range(count)]


def spec(terms):
    return {
        "columns": {name: {"categories": True} if kind is str else {"terms": terms} for name, kind in TYPES.items()}
    }
