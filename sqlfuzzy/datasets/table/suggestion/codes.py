"""Tells numbers that name something from numbers that measure something."""

import re
from itertools import pairwise
from math import sqrt

from sqlfuzzy.datasets.table.suggestion.shapes import Edges
from sqlfuzzy.datasets.table.suggestion.statistics import EXACT_ENDS, Distribution, Outcomes
from sqlfuzzy.model.terms import MAX_EXACT_INTEGER

MAX_SPECIAL_CODES = EXACT_ENDS - 2  # at each end of a column
MIN_ROWS_OF_A_CODE = 3
ROWS_TO_A_VALUE = 10
ENOUGH_ROWS = 20  # fewer rows may all differ by chance
MANY_ROWS = 200
WIDE_SPREAD = 1e9
_ID = re.compile(r"(?i:(^|[\W_])(id|key|uuid))$|[a-z](Id|ID)$|^[A-Z]ID$")
_THINGS = "store|shop|branch|flight|route|account|customer|product|item|order|invoice|part|phone|room|dept|department"
_CODE = re.compile(
    rf"(^|_)(zip|zipcode|postcode|postal|plz|fips|sku|code|cd|precinct|district)$|^(store|shop|branch|flight|route|dept)$"
    rf"|(^|_)({_THINGS})_?(number|num|nbr|no|nr)$"
)
_PARTY = re.compile(r"(^|_)(customer|client|user|account|patient|member|device|session|subject)(_?(name|number|no))?$")
_NINES = re.compile(r"-?9+[789](\.9+)?|-[1-9]")


def words_of(name: str) -> str:
    """A column's name in lower case, with `_` between its words."""
    return re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")


def names_a_party(name: str) -> bool:
    """Whether a column's name says that it tells who or what a row belongs to."""
    return bool(_ID.search(name) or _PARTY.search(words_of(name)))


def are_long_codes(found: Distribution) -> bool:
    """Whether the values are integers too long for a double, and not so spread out that their last digits are noise."""
    if not found.values or max(-found.values[0], found.values[-1]) < MAX_EXACT_INTEGER:
        return False
    is_spread_out = found.values[-1] - found.values[0] > WIDE_SPREAD and found.distinct > found.row_count / 2
    return not is_spread_out


def are_codes(name: str, found: Distribution, outcomes: Outcomes) -> bool:
    """Whether a column's whole numbers are identifiers or codes, by its name or by its values."""
    if not found.whole or found.row_count < ENOUGH_ROWS:
        return False
    low, high = found.values[0], found.values[-1]
    # Rows that were filtered out leave gaps. Among so many amounts so close together, some would be equal.
    room = 10 if found.row_count >= MANY_ROWS else 1.2
    counts_up = found.distinct == found.row_count and high - low < room * found.row_count
    if counts_up or _ID.search(name) or _CODE.search(words_of(name)):
        return True
    if found.distinct > min(len(found.values), found.row_count / ROWS_TO_A_VALUE) or low < 0:
        return False
    digits = len(f"{low:.0f}") if len(f"{low:.0f}") == len(f"{high:.0f}") else 0
    is_dense = found.distinct >= 0.8 * (high - low)
    if digits >= 5 and not is_dense and sum(value % 10 != 0 for value in found.values) > found.distinct / 2:
        return True
    return (digits >= 3 or is_dense) and _neighbours_are_unrelated(found, outcomes)


def _neighbours_are_unrelated(found: Distribution, outcomes: Outcomes) -> bool:
    """Whether the outcome differs between values, and as much between neighbouring ones as between any two."""
    if not outcomes.items:
        return False
    rows = [share * found.row_count * outcomes.rows_per_row for share in found.shares]
    for sums, spread in zip(found.outcomes, outcomes.spreads, strict=True):
        means = [
            (after - before) / share
            for (before, after), share in zip(pairwise([0.0, *sums]), found.shares, strict=True)
        ]
        freedom = found.distinct - 1
        overall = sum(n * (mean - sums[-1]) ** 2 for n, mean in zip(rows, means, strict=True)) / spread.variance
        pairs = zip(pairwise(means), pairwise(rows), strict=True)
        adjacent = sum((a - b) ** 2 / (1 / m + 1 / n) for (a, b), (m, n) in pairs) / spread.variance
        # Both are chi-squares. A rare outcome widens them, by the values that have only a row or two of it.
        noise = sqrt(2 * freedom + spread.step**2 / spread.variance * sum(1 / n for n in rows))
        if overall - freedom > 6 * noise and adjacent - freedom > 0.7 * (overall - freedom):
            return True
    return False


def without_codes(found: Distribution) -> tuple[Distribution, Edges]:
    """The sketch without any codes at its ends, such as -9999, which are no amounts; and where those begin."""
    if found.distinct < 4:
        return found, Edges()
    lowest = _codes_at_start(found.values, found.shares, found.row_count)
    highest = _codes_at_start(found.values[lowest:][::-1], found.shares[lowest:][::-1], found.row_count)
    amounts = found.without_ends(lowest, highest)
    return amounts, Edges(
        (found.values[lowest - 1], amounts.values[0]) if lowest else None,
        (amounts.values[-1], found.values[-highest]) if highest else None,
    )


def _codes_at_start(values: list[float], shares: list[float], row_count: int) -> int:
    for count in range(min(MAX_SPECIAL_CODES, len(values) - 3), 0, -1):
        # The other end may have codes too, which must not widen the range.
        far = values[max(count + 2, len(values) - 1 - MAX_SPECIAL_CODES)]
        gap, rest = abs(values[count] - values[count - 1]), abs(far - values[count])
        rows = sum(shares[:count]) * row_count
        if all(_NINES.fullmatch(f"{value:.12g}") for value in values[:count]):
            is_lone_negative = values[count - 1] < 0 <= values[count] and shares[count - 1] > 3 * shares[count]
            if (is_lone_negative and rows >= MIN_ROWS_OF_A_CODE) or (gap > 2 * rest and abs(values[0]) >= 9):
                return count
        elif count == 1 and gap > 10 * rest and rows >= max(MIN_ROWS_OF_A_CODE, row_count / 100):
            return count
    return 0
