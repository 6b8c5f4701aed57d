"""What to read from a run. Each field is a keyword of a method of `Run`, and an option of its command."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlfuzzy.model.options import (
    COUNT,
    DEGREE,
    NOT_NEGATIVE,
    POSITIVE,
    TEXT,
    TEXTS,
    Constraint,
    Options,
    option,
    switch,
)


@dataclass(frozen=True, kw_only=True)
class Filter(Options):
    """The filters that rules and itemsets share."""

    min_support: float | None = option(DEGREE, "S", "Minimum support.")
    max_length: int | None = option(COUNT, "K", "Maximum number of items.")
    containing: Sequence[str] = option(TEXTS, "COL[=TERM]", "Only those that have this.")
    limit: int | None = option(COUNT, "N", "Show the first N.")


@dataclass(frozen=True, kw_only=True)
class RuleFilter(Filter):
    """Which rules to read, and in what order."""

    min_confidence: float | None = option(DEGREE, "C", "Minimum confidence.")
    min_lift: float | None = option(NOT_NEGATIVE, "L", "Minimum lift.")
    at_least: Sequence[str] = option(TEXTS, "MEASURE=V", "Minimum value of any other measure.")
    max_p_value: float | None = option(DEGREE, "P", "Maximum corrected p-value.")
    antecedent: Sequence[str] = option(TEXTS, "COL[=TERM]", "Only rules with this on the left side.")
    consequent: Sequence[str] = option(TEXTS, "COL[=TERM]", "Only rules with this on the right side.")
    non_redundant: bool = switch("Only rules more confident than each simpler rule.")
    min_improvement: float | None = option(DEGREE, "D", "Minimum gain on each simpler rule and on the base rate.")
    sort: str | None = option(TEXT, "MEASURE", "Best first by this measure.  [default: lift]")


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(Filter):
    """Which itemsets to read, and in what order."""

    min_length: int | None = option(POSITIVE, "K", "Minimum number of items.")
    closed: bool = switch("Only itemsets with more support than each superset.")
    maximal: bool = switch("Only itemsets with no frequent superset.")
    sort: str = option(TEXT, "BY", "support, length or itemset.", default="support")


_EXAMPLES = Constraint(int, "a whole number from 0 to 10,000", ge=0, le=10_000)


@dataclass(frozen=True, kw_only=True)
class Question(Options):
    """Which rule to explain, and which rows to show with it."""

    antecedent: Sequence[str] = option(TEXTS, "COL=TERM", "A condition of the rule.")
    consequent: Sequence[str] = option(TEXTS, "COL=TERM", "A conclusion of the rule.")
    examples: int = option(_EXAMPLES, "N", "Rows to show for the rule, and against it.", default=3)
    show: Sequence[str] = option(TEXTS, "COLS", "Further columns to show in those rows.")


@dataclass(frozen=True, kw_only=True)
class Scoring(Options):
    """Which rows to score, and what to write."""

    key: str | None = option(TEXT, "COL", "The column that names a row, or a basket.  [required]")
    into: str | None = option(TEXT, "NAME", "The table to make. It must not exist.  [required]")
    predict: bool = switch("One row for each key, with the predicted term.")
    recommend: int | None = option(POSITIVE, "K", "For baskets: up to K items that each one lacks, with their rules.")
    zeros: bool = switch("Also write the degrees that are 0.")
    query: str | None = option(TEXT, "SQL", "Score this SELECT in place of TABLE.")
    where: str | None = option(TEXT, "SQL", "Score only the rows that meet this condition.")
