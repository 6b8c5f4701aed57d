"""What to read from a run. Each field is a keyword of `rules()` or `itemsets()`, and an option of that command."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlfuzzy.settings import DEGREE, NOT_NEGATIVE, POSITIVE, Options, option


@dataclass(frozen=True, kw_only=True)
class Filter(Options):
    min_support: float | None = option(float, "S", "Least support.", DEGREE)
    max_length: int | None = option(int, "K", "Most items.", NOT_NEGATIVE)
    containing: Sequence[str] = option(list, "COL[=TERM]", "Only those that have this.")
    limit: int | None = option(int, "N", "Show the first N.", NOT_NEGATIVE)


@dataclass(frozen=True, kw_only=True)
class RuleFilter(Filter):
    min_confidence: float | None = option(float, "C", "Least confidence.", DEGREE)
    min_lift: float | None = option(float, "L", "Least lift.", NOT_NEGATIVE)
    at_least: Sequence[str] = option(list, "MEASURE=V", "Least value of any other measure.")
    max_p_value: float | None = option(float, "P", "Greatest corrected p-value.", DEGREE)
    antecedent: Sequence[str] = option(list, "COL[=TERM]", "Only rules with this on the left side.")
    consequent: Sequence[str] = option(list, "COL[=TERM]", "Only rules with this on the right side.")
    non_redundant: bool = option(bool, "", "Only rules more confident than each simpler rule.", default=False)
    min_improvement: float | None = option(float, "D", "Least gain on each simpler rule and on the base rate.", DEGREE)
    sort: str | None = option(str, "MEASURE", "Best first by this measure.  [default: lift]")


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(Filter):
    min_length: int | None = option(int, "K", "Fewest items.", POSITIVE)
    closed: bool = option(bool, "", "Only itemsets with more support than each superset.", default=False)
    maximal: bool = option(bool, "", "Only itemsets with no frequent superset.", default=False)
    sort: str = option(str, "BY", "support, length or itemset.", default="support")
