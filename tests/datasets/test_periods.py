"""Dates that stand for weeks, months or years have no weekdays."""

import random

import pandas as pd
import pytest

import sqlfuzzy


def every(step, count):
    return list(pd.date_range("1901-01-01", periods=count, freq=step))


def mined_columns(dates, **options):
    frame = pd.DataFrame({"d": dates * 2 + [None] * 6})
    frame["y"] = [str(n % 2) for n in range(len(frame))]
    return {item.column for item in sqlfuzzy.mine(frame, max_length=2, min_support=1e-6, **options).items()}


WEEKS_WITH_HOLIDAYS = [day + pd.Timedelta(days=int(n % 9 == 0)) for n, day in enumerate(every("W", 60))]
SPARSE_EVENTS = random.Random(1).sample(every("D", 9000), 60)


@pytest.mark.parametrize("options", [{}, {"target": "y"}])
@pytest.mark.parametrize(
    ("dates", "has_weekdays"),
    [
        *((every(step, 30), False) for step in ("W", "SMS", "MS", "ME", "BME", "QS", "YS")),
        (every("MS", 1300), False),
        (every("MS", 40)[:10] + every("MS", 40)[20:], False),
        (WEEKS_WITH_HOLIDAYS, False),
        (every("D", 4), True),
        (every("B", 30), True),
        (every("D", 9000), True),
        (SPARSE_EVENTS, True),
    ],
)
@pytest.mark.slow
def test_weekdays(dates, has_weekdays, options):
    columns = mined_columns(dates, **options)
    assert ("d_weekday" in columns, "d_hour" in columns) == (has_weekdays, False)


def test_a_weekday_that_is_asked_for_stays():
    assert "d_weekday" in mined_columns(every("MS", 30), columns="d_weekday,y")
