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
    "duckdb": Prices(2e-3, 1e-4, 0.8e-9, 2.5e-9, 4e-9, 8e-9, 8e-9, 20e-9),
    "trino": Prices(0.3, 3e-3, 4e-9, 8e-9, 20e-9, 20e-9, 40e-9, 100e-9),
}


class Traits(NamedTuple):
    """What a t-norm does to the work."""

    effort: float  # for one value, against the product
    kept: float  # the share of pairs of fuzzy degrees whose t-norm is above 0
    power: float  # a fuzzy item lowers an itemset's support as if its own were raised to this


TRAITS = {
    "product": Traits(1.0, 1.0, 0.93),
    "min": Traits(3.0, 1.0, 0.72),
    "lukasiewicz": Traits(2.6, 0.6, 1.2),
    "drastic": Traits(2.6, 0.35, 1.6),
    "yager": Traits(5.0, 0.85, 0.93),
    "other": Traits(30.0, 1.0, 0.72),
}


def prices_for(engine: str) -> Prices:
    return _BY_ENGINE.get(engine, _ROW_STORE)
