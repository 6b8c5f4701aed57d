"""What the steps of a plan cost, in seconds on two cores. Only their ratios matter: see docs/plans.md."""

from typing import NamedTuple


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
