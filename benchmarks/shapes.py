"""Generated tables of other shapes than the race's: some to fit the planner's costs to, and some to check it on."""

from typing import NamedTuple

from workloads import Workload, export, partition, write_spec


class Shape(NamedTuple):
    rows: int
    numbers: int
    categories: int = 0
    terms: dict = partition([0.25, 0.5, 0.75])
    missing: float = 0.0
    options: tuple[str, ...] = ("--min-support", "0.02")
    tnorm: str = "product"


SEVEN = partition([0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
POINTS = {
    "dip": {"points": [[0.2, 1], [0.5, 0.1], [0.9, 0.4]]},
    "hump": {"points": [[0.1, 0], [0.45, 0.8], [0.55, 1], [0.9, 0]]},
    "late": {"points": [[0.3, 0], [0.6, 0.3], [0.8, 1]]},
}
FIVE = partition([0.25, 0.4, 0.5, 0.6, 0.75])
TWO = partition([0.3, 0.7])


def options(min_support, max_length=4):
    return ("--min-support", str(min_support), "--max-length", str(max_length))


FITTED = {
    "40-numbers": Shape(10_000, 40, options=options(0.1, 3)),
    "7-terms": Shape(100_000, 6, 2, SEVEN, options=options(0.01), tnorm="min"),
    "thresholds": Shape(100_000, 7, 2, options=(*options(0.03), "--threshold", "0.4")),
    "points": Shape(50_000, 6, 2, POINTS, tnorm="min"),
    "categories": Shape(100_000, 2, 10, options=options(0.04)),
    "nulls": Shape(100_000, 9, 2, missing=0.4, options=options(0.01), tnorm="lukasiewicz"),
    "no-cap": Shape(50_000, 7, 2, options=options(0.02, 0)),
    "high-support": Shape(500_000, 12, 2, options=options(0.25), tnorm="min"),
    "pairs": Shape(60_000, 28, 1, options=options(0.05, 2), tnorm="min"),
    "tiny": Shape(2000, 7, 3),
}
UNSEEN = {
    "survey": Shape(40_000, 14, 3, FIVE, options=options(0.03, 3)),
    "sensors": Shape(400_000, 5, 0, FIVE, options=options(0.01), tnorm="min"),
    "ledger": Shape(300_000, 3, 5, options=options(0.01)),
    "lab": Shape(20_000, 20, 1, missing=0.25, options=options(0.04, 3), tnorm="min"),
    "halves": Shape(80_000, 12, 0, TWO, options=options(0.08)),
    "wide-pairs": Shape(50_000, 50, 4, options=options(0.05, 2)),
    "deep": Shape(30_000, 8, 1, TWO, options=options(0.03, 0), tnorm="min"),
    "curves": Shape(120_000, 9, 1, POINTS, missing=0.1, options=options(0.06, 3), tnorm="yager:2"),
    "few-rows": Shape(4000, 12, 4, options=options(0.03), tnorm="lukasiewicz"),
    "one-number": Shape(150_000, 1, 9, SEVEN, options=options(0.02, 3)),
}
ROW_STORE_SHARE = 0.1  # of a shape's rows, so that every plan ends within seconds


def generated(name, folder, engine):
    """Columns lean on one of three hidden factors, so that there are rules to find."""
    shape = (FITTED | UNSEEN)[name]
    rows = int(shape.rows * (ROW_STORE_SHARE if engine in ("sqlite", "postgresql", "mysql", "firebird") else 1))

    def uniform(seed):
        return f"(hash(range * 1000 + {seed}) % 1000003 / 1000003)"

    def value(n):
        mixed = f"0.5 * {uniform(n % 3)} + 0.5 * {uniform(n + 10)}"
        return f"CASE WHEN {uniform(n + 100)} >= {shape.missing} THEN {mixed} END"

    numbers = {f"n{n}": f"round({value(n)}, 4)" for n in range(shape.numbers)}
    kinds = {f"c{n}": f"'v' || floor(({value(n + 50)}) ** 2 * {3 + n * 5 % 13})::INT" for n in range(shape.categories)}
    select = ", ".join(f"{expression} AS {column}" for column, expression in (numbers | kinds).items())
    data = export(f"SELECT {select} FROM range({rows})", folder / f"{name}_{rows}.csv")
    spec = write_spec(folder / f"{name}.toml", dict.fromkeys(numbers, shape.terms) | dict.fromkeys(kinds))
    return Workload(name, data, spec, (*shape.options, "--tnorm", shape.tnorm))
