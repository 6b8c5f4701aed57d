"""Items, terms and numbers in the page's words."""

from collections.abc import Iterable
from math import floor, isfinite, log10

from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.model.terms import Item, Term, as_text
from sqlfuzzy.report.explorer.dates import day_text, is_date, on_axis
from sqlfuzzy.store.run import StoredRun

_MAX_DECIMALS = 20
_CURVES = {
    "falling": "fully up to {0}, fading out by {1}",
    "rising": "begins at {0}, fully from {1}",
    "triangle": "begins at {0}, fully at {1}, fading out by {2}",
    "trapezoid": "begins at {0}, fully from {1} to {2}, fading out by {3}",
}


def is_sparse(run: StoredRun) -> bool:
    """Tells whether a record holds only a few of a great many columns, as a basket does."""
    return kind_of(run.settings).absence_is_a_value


def is_presence(run: StoredRun, item: Item) -> bool:
    """Tells whether the item says only that a record holds something, so that its term goes without saying."""
    return item.term == "present" and is_sparse(run)


def value_text(value: float, *, dates: bool = False) -> str:
    """Returns a place on an axis in full. Up to four digits have no comma, as they may be a year."""
    if dates:
        return day_text(value)
    return f"{value:,.12g}" if abs(value) >= 10_000 else f"{value:.12g}"


def mean_decimals(differences: Iterable[float]) -> int:
    """Returns the decimals to write means with: enough for three digits of their largest difference from the base."""
    largest = max(map(abs, differences), default=0) or 1
    return min(max(2 - floor(log10(largest)), 0), _MAX_DECIMALS)


def term_in_words(run: StoredRun, item: Item) -> str:
    """Returns what a term of a number column means, by its break points."""
    term = on_axis(run, item).definition
    words = _shape_in_words(term, dates=is_date(run, item))
    return f"{' '.join(term.hedges)} ({words})" if term.hedges else words


def _shape_in_words(term: Term, *, dates: bool) -> str:
    if term.shape == "missing":
        return "no value"
    if term.shape == "degree":
        return "the value is the degree"
    if term.shape == "values":
        return "exactly " + " or ".join(day_text(value) if dates else as_text(value) for value in term.arguments)
    if term.shape == "points":
        return "degree " + ", ".join(f"{y:g} at {value_text(x, dates=dates)}" for x, y in term.points)
    texts = [value_text(float(x), dates=dates) for x in term.arguments]
    if term.shape == "between":
        ends = zip(("from", "up to"), term.arguments, texts, strict=True)
        return " ".join(f"{word} {text}" for word, x, text in ends if isfinite(x)) or "any value"
    return _CURVES[term.shape].format(*texts)
