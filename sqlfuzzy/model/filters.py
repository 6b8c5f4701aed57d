"""What to read from a run. Each field is a keyword of `rules()` or `itemsets()`, and an option of that command."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlfuzzy.model.options import DEGREE, NOT_NEGATIVE, POSITIVE, Options, Range, option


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


_EXAMPLES = Range("from 0 to 10,000", lambda n: 0 <= n <= 10_000)


@dataclass(frozen=True, kw_only=True)
class Question(Options):
    antecedent: Sequence[str] = option(list, "COL=TERM", "A condition of the rule.")
    consequent: Sequence[str] = option(list, "COL=TERM", "A conclusion of the rule.")
    examples: int = option(int, "N", "Rows to show for the rule, and against it.", _EXAMPLES, 3)
    show: Sequence[str] = option(list, "COLS", "Further columns to show in those rows.")


@dataclass(frozen=True, kw_only=True)
class Scoring(Options):
    key: str | None = option(str, "COL", "The column that names a row, or a basket.  [required]")
    into: str | None = option(str, "NAME", "The table to make. It must not exist.  [required]")
    predict: bool = option(bool, "", "One row for each key, with the predicted term.", default=False)
    zeros: bool = option(bool, "", "Also write the degrees that are 0.", default=False)
    query: str | None = option(str, "SQL", "Score this SELECT in place of TABLE.")
    where: str | None = option(str, "SQL", "Score only the rows that meet this condition.")
