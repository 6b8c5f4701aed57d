"""Terms over each item's own quantities: from a spec, or from the percentiles of the item."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from sqlfuzzy.datasets.table.attributes import reading
from sqlfuzzy.datasets.table.suggestion.shapes import Edges, percentiles, terms_at
from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError, LimitError, listing, unknown
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.model.terms import ANY_QUANTITY, MAX_MAGNITUDE, Attribute, Term, category

MAX_CATEGORIES = 1_000_000
MAX_OF_AN_ITEM = 1000  # each of its lines is compared with them all
PIECES_LAYOUT = {
    "item": "integer",
    **dict.fromkeys(("x0", "x1", "at_x0", "y0", "y1", "least_degree"), "double"),
    "hedges": "integer",
}


def asked_for(
    spec: list[Attribute] | None, known: Collection[str], quantity: Column, note: Callable[[str], None]
) -> list[Attribute]:
    """The items that a spec names, then all others if it has an entry for the column of quantities itself."""
    rest: Attribute | None = None if spec else Attribute(quantity.name, quantity.name, mode="auto")
    own: dict[str, Attribute] = {}
    unsold = []
    for entry in spec or ():
        if entry.part or entry.source != entry.name:
            raise InputError(f"columns.{entry.name} has `from` or `part`, which do not apply to baskets.")
        if any(term.shape == "missing" for term in entry.terms):
            raise InputError(f"columns.{entry.name} has a `missing` term, which does not apply to baskets.")
        if entry.mode == "terms" and reading(entry, replace(quantity, name=entry.name)) == "text":
            raise InputError(f"The terms of {entry.name!r} are over quantities, so their values must be numbers.")
        if entry.name in known and entry.name != quantity.name:
            own[entry.name] = entry
        elif names.find(entry.name, [quantity.name]):
            rest = entry
        else:
            unsold.append(entry.name)
    if unsold and not own and not rest:
        raise unknown("item", unsold[0], known, "in the baskets")
    if unsold:
        note(f"The spec names items that no basket has: {listing(unsold)}.")
    others = [replace(rest, name=name, source=name) for name in sorted(known) if name not in own] if rest else []
    return [*own.values(), *others]


def with_terms(db: Database, asked: list[Attribute], amounts: Sql, selection: Selection) -> list[Attribute]:
    automatic = _automatic(db, amounts, selection) if any(each.mode == "auto" for each in asked) else {}
    by_value = {each.name for each in asked if each.mode == "categories"}
    categories = _categories(db, amounts, by_value) if by_value else {}
    if degrees := {each.name for each in asked if any(term.shape == "degree" for term in each.terms)}:
        for name, most in sorted(db.query("datasets/baskets/above_one", amounts=amounts)):
            if name in degrees:
                raise InputError(f"The quantities of {name!r} are declared as degrees, but reach {most!r}, above 1.")

    def terms(each: Attribute) -> tuple[Term, ...]:
        found = automatic if each.mode == "auto" else categories
        return each.terms if each.mode == "terms" else (*found.get(each.name, (ANY_QUANTITY,)), *each.terms)

    return [replace(each, mode="terms", terms=terms(each)) for each in asked]


def _automatic(db: Database, amounts: Sql, selection: Selection) -> dict[str, tuple[Term, ...]]:
    """An item that is nearly always taken in one quantity gets none."""
    terms, shares = {}, percentiles(selection.terms)
    for name, *at, fractions in db.query("datasets/baskets/quantiles", amounts=amounts, shares=shares):
        if len(points := sorted(set(map(float, at)))) > 1:
            terms[name] = tuple(terms_at(points, Edges(), crisp=selection.crisp, whole=not fractions))
    return terms


def _categories(db: Database, amounts: Sql, wanted: Collection[str]) -> dict[str, tuple[Term, ...]]:
    rows = db.query("datasets/baskets/quantities", amounts=amounts, limit=MAX_CATEGORIES + 1)
    if len(rows) > MAX_CATEGORIES:
        raise LimitError(f"The items come in more than {MAX_CATEGORIES:,} quantities, the limit for categories.")
    terms = defaultdict(list)
    for name, quantity in sorted(rows):
        terms[name].append(category(float(quantity)))
        if name in wanted and len(terms[name]) > MAX_OF_AN_ITEM:
            raise LimitError(
                f"The item {name!r} comes in more than {MAX_OF_AN_ITEM:,} quantities, the limit for categories. "
                "Give it `auto = true` or terms."
            )
    return {name: tuple(each) for name, each in terms.items()}


def pieces(term: Term) -> Iterator[Row]:
    """A term as data, since its items are too many for a CASE: straight pieces from x0 up to, but without, x1.

    A piece is x0, x1, the degree at exactly x0, and the degrees that it tends to at its two ends.
    """
    if term.shape == "values":
        points = [(float(x), y) for x in sorted(set(term.arguments)) for y in (0.0, 1.0, 0.0)]
    else:
        points = [(max(-MAX_MAGNITUDE, min(x, MAX_MAGNITUDE)), y) for x, y in term.points]
    points = [(-MAX_MAGNITUDE, points[0][1]), *points, (MAX_MAGNITUDE, points[-1][1])]
    tops: dict[float, float] = {}
    for x, y in points:
        tops[x] = max(y, tops.get(x, y))
    for (x0, y0), (x1, y1) in pairwise(points):
        if x1 > max(x0, 0) and (tops[x0] or y1 or "not" in term.hedges):
            yield x0, x1, tops[x0], y0, y1
