"""Finds functional dependencies: columns that fix another, such as a name and its code."""

from sqlfuzzy.datasets.degrees import Rows
from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.terms import Attribute

# With fewer rows to a value, one column fixes another by chance.
ROWS_TO_A_VALUE = 10
SCREENED_ROWS = 2000
# The check grows with the square of the columns.
MAX_COLUMNS = 60


def find_dependencies(db: Database, rows: Rows) -> list[tuple[str, str]]:
    """Pairs of a column of categories and a column that has one value within each of them."""
    names = dict(enumerate((attribute.name for attribute in rows.attributes), 1))
    if len(names) > MAX_COLUMNS:
        return []
    varied = {o: each for o, each in enumerate(rows.attributes, 1) if not _has_one_value(each)}
    suspects = {
        o: [other for other, each in varied.items() if each.source != attribute.source]
        for o, attribute in varied.items()
        if (attribute.mode == "categories" or all(term.shape in ("values", "missing") for term in attribute.terms))
        and 1 < len(attribute.terms) <= rows.count / ROWS_TO_A_VALUE
    }
    # A few rows clear nearly every pair, and all the rows decide the rest.
    for first in (SCREENED_ROWS, None) if rows.count > SCREENED_ROWS else (None,):
        suspects = {o: others for o, others in suspects.items() if others}
        checks = [
            db.render("datasets/table/suggestion/fixed_by", rows=rows, o=o, others=others, first=first)
            for o, others in suspects.items()
        ]
        for (o, others), [varying] in zip(list(suspects.items()), db.fetch_all(checks), strict=True):
            suspects[o] = [other for other, varies in zip(others, varying, strict=True) if not varies]
    pairs = [(o, other) for o, others in suspects.items() for other in others]
    return [(names[o], names[other]) for o, other in pairs if o < other or (other, o) not in pairs]


def _has_one_value(attribute: Attribute) -> bool:
    """Whether it is one category and empty cells, which any column would seem to fix."""
    return attribute.mode == "categories" and sum(term.shape != "missing" for term in attribute.terms) == 1
