"""What the steps of a counting plan cost on an engine."""

from typing import NamedTuple


class Costs(NamedTuple):
    """The seconds that each step takes on two cores. Only their ratios matter. The defaults are a row store's."""

    statement: float = 3e-3
    aggregate: float = 2e-5  # planning one SUM
    value: float = 25e-9  # adding one product to a SUM
    degree: float = 40e-9  # working out one degree
    stored: float = 60e-9  # writing one value to a work table
    scanned: float = 250e-9  # reading a row and finding its group, among few
    joined: float = 500e-9  # a row out of a join
    merged: float = 700e-9  # a row into a GROUP BY with many groups
    bit_count_factor: float = 1.0  # how many times as long as usual it takes to count the bits of a word
    arithmetic_share: float = 1.0  # of `value`: the part that grows with a dearer t-norm, or with more sums at once
