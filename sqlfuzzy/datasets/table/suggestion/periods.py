"""Tells dates that stand for weeks, months or years from dates that stand for days."""

from datetime import date
from itertools import pairwise
from statistics import median_low

from sqlfuzzy.datasets.table.suggestion.statistics import EXACT_ENDS, Distribution

WEEK = 7
SLACK = 0.25  # of a step: months differ in length, and a holiday moves a date
MIN_EVEN_STEPS = 0.75  # a series may have holes


def are_periods(dates: Distribution) -> bool:
    """Whether dates such as 20240131 come at even steps of a week or more, so that their weekdays are accidents."""
    if dates.distinct < 3 or dates.values[0] < 1_01_01 or dates.values[-1] > 9999_12_31:
        return False
    days = [date(n // 10_000, n // 100 % 100, n % 100).toordinal() for n in map(int, dates.values)]
    # A sketch of many dates skips some, except at its ends.
    stretches = [days] if len(days) == dates.distinct else [days[:EXACT_ENDS], days[-EXACT_ENDS:]]
    steps = [later - earlier for stretch in stretches for earlier, later in pairwise(stretch)]
    usual, mean = median_low(steps), (days[-1] - days[0]) / (dates.distinct - 1)
    even = sum(abs(step - usual) <= SLACK * usual for step in steps)
    return usual >= WEEK and mean >= (1 - SLACK) * usual and even >= MIN_EVEN_STEPS * len(steps)
