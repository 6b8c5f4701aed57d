"""Generated tables of other shapes than the race's, for checking the choice that `auto` makes."""

from typing import NamedTuple

from workloads import Workload, export, partition, write_spec


class Shape(NamedTuple):
    rows: int
    numbers: int
    categories: int = 0
    terms: dict = partition([0.25, 0.5, 0.75])
    missing: float = 0.0
    options: tuple[str, ...] = ("--min-support", "0.02")


SEVEN = partition([0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
POINTS = {
    "dip": {"points": [[0.2, 1], [0.5, 0.1], [0.9, 0.4]]},
    "hump": {"points": [[0.1, 0], [0.45, 0.8], [0.55, 1], [0.9, 0]]},
    "late": {"points": [[0.3, 0], [0.6, 0.3], [0.8, 1]]},
}
SHAPES = {
    "40-numbers": Shape(10_000, 40, options=("--min-support", "0.06")),
    "7-terms": Shape(100_000, 8, 2, SEVEN, options=("--min-support", "0.005")),
    "thresholds": Shape(100_000, 8, 2, options=("--min-support", "0.02", "--threshold", "0.4")),
    "points": Shape(50_000, 7, 2, POINTS),
    "categories": Shape(100_000, 2, 14),
    "no-numbers": Shape(100_000, 0, 14),
    "nulls": Shape(100_000, 10, 2, missing=0.4, options=("--min-support", "0.005")),
    "no-cap": Shape(50_000, 8, 3, options=("--min-support", "0.01", "--max-length", "0")),
    "high-support": Shape(1_000_000, 12, 2, options=("--min-support", "0.25")),
    "tiny": Shape(300, 6, 4),
}


def generated(name, folder):
    """Columns lean on one of three hidden factors, so that there are rules to find."""
    shape = SHAPES[name]

    def uniform(seed):
        return f"(hash(range * 1000 + {seed}) % 1000003 / 1000003)"

    def value(n):
        mixed = f"0.5 * {uniform(n % 3)} + 0.5 * {uniform(n + 10)}"
        return f"CASE WHEN {uniform(n + 100)} >= {shape.missing} THEN {mixed} END"

    numbers = {f"n{n}": f"round({value(n)}, 4)" for n in range(shape.numbers)}
    kinds = {f"c{n}": f"'v' || floor(({value(n + 50)}) ** 2 * {3 + n * 5 % 13})::INT" for n in range(shape.categories)}
    select = ", ".join(f"{expression} AS {column}" for column, expression in (numbers | kinds).items())
    data = export(f"SELECT {select} FROM range({shape.rows})", folder / f"{name}.csv")
    spec = write_spec(folder / f"{name}.toml", dict.fromkeys(numbers, shape.terms) | dict.fromkeys(kinds))
    return Workload(name, data, spec, shape.options)
