"""What the steps of a plan cost, in seconds on two cores. Only their ratios matter: see docs/plans.md."""

from typing import NamedTuple


class Prices(NamedTuple):
    statement: float
    aggregate: float  # planning one SUM
    value: float  # adding one product to a SUM
    degree: float  # working out one degree
    stored: float  # writing one value to a work table
    scanned: float  # reading a row and finding its group, among few
    joined: float  # a row out of a join
    merged: float  # a row into a GROUP BY with many groups


_ROW_STORE = Prices(3e-3, 2e-5, 25e-9, 40e-9, 60e-9, 250e-9, 500e-9, 700e-9)
_BY_ENGINE = {
    "duckdb": Prices(2e-3, 7e-5, 0.8e-9, 2.5e-9, 4e-9, 4e-9, 8e-9, 20e-9),
    "trino": Prices(0.3, 3e-3, 4e-9, 8e-9, 20e-9, 20e-9, 40e-9, 100e-9),
}
# One value under each form of t-norm, against the product.
EFFORT = {"product": 1.0, "min": 1.4, "lukasiewicz": 1.7, "drastic": 1.9, "yager": 4.0, "other": 30.0}


def prices_for(engine: str) -> Prices:
    return _BY_ENGINE.get(engine, _ROW_STORE)
