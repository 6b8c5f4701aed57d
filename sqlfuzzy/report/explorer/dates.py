"""Dates on a chart's axis. A run reads a date as yyyymmdd, which has gaps, so charts count days from 1970 instead."""

from dataclasses import replace
from datetime import MAXYEAR, MINYEAR, date, timedelta
from math import isfinite

from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

_EPOCH = date(1970, 1, 1)


def is_date(run: StoredRun, item: Item) -> bool:
    return any(each.name == item.column and each.part == "date" for each in run.manifest.attributes)


def day_number(yyyymmdd: float) -> float:
    """Returns the days since 1970. A break point need not be a real date, so a day past a month's end runs on."""
    if not isfinite(yyyymmdd):
        return yyyymmdd
    year, month_and_day = divmod(int(yyyymmdd), 10_000)
    month, day = divmod(month_and_day, 100)
    first = date(min(max(year, MINYEAR), MAXYEAR), min(max(month, 1), 12), 1)
    return float((first - _EPOCH).days + day - 1)


def day_text(day: float) -> str:
    within = min(max(day, (date.min - _EPOCH).days), (date.max - _EPOCH).days)
    return (_EPOCH + timedelta(days=round(within))).isoformat()


def on_axis(run: StoredRun, item: Item) -> Item:
    """Returns the item as a chart draws it: if it is a date's, with its break points as day numbers."""
    if not is_date(run, item):
        return item
    term = item.definition
    if term.shape == "points":
        return replace(item, definition=replace(term, arguments=tuple((day_number(x), y) for x, y in term.points)))
    return replace(item, definition=replace(term, arguments=tuple(day_number(float(x)) for x in term.arguments)))
