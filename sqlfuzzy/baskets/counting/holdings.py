"""What the basket plans count in: which basket holds which item."""

from typing import NamedTuple

from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Ident

LINES_IN_A_SLICE = 8_000_000


class Holdings(NamedTuple):
    table: Ident  # b, item, and `degree` and `weight` where they are not all 1. Baskets are numbered from 0.
    size: int
    basket_count: int
    total: float
    fuzzy: bool
    weighted: bool


def slices(job: Job, basket_count: int, line_count: int) -> list[range | None]:
    """Ranges of baskets to work on in turn, so that hash tables stay small. None is all of them.

    Row stores keep to their own memory limits, and would read the whole table for each slice.
    """
    if job.db.dialect.needs_indexes or line_count <= LINES_IN_A_SLICE:
        return [None]
    size = -(-basket_count // -(-line_count // LINES_IN_A_SLICE))
    return [range(start, min(start + size, basket_count)) for start in range(0, basket_count, size)]
