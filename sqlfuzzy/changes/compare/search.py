"""Finds the segments that may tell two groups apart, by the guided search on a sample of each."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import combinations

from sqlfuzzy.changes.compare.groups import Groups
from sqlfuzzy.changes.compare.regression import Segment
from sqlfuzzy.datasets.materialized import CELL_LAYOUT, Cells
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.guided.beam import BeamSearch, varied
from sqlfuzzy.store.job import Job

# The size of each group's sample, in cells, and its limits in records.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 1_000_000, 5_000, 25_000
JOINED_ROWS = 4_000_000  # at one level
_RECORDS_LAYOUT = {"r": "integer", "weight": "double", "y1": "double"}
# How many segments of each length to keep: of those whose outcome differs between the groups or, without an outcome,
# whose size does; and of those that move the outcome in both, whose size may then matter.
CHANGED, DRIVERS = {1: 20, 2: 20, 3: 10}, {1: 15, 2: 10}
MAX_UNEVEN = 15  # single conditions whose size differs


def promising_segments(job: Job, groups: Groups) -> list[Segment]:
    """Returns the segments that stand out in the sample, and their single conditions."""
    if not groups.conditions:
        return []
    db, writer, outcome = job.db, job.writer, groups.outcome
    max_rows = int(min(max(SAMPLE_CELLS / groups.a.width, MIN_SAMPLE), MAX_SAMPLE))
    rare = None if groups.a.mean_item else outcome
    conditions, outcomes = list(groups.conditions), [outcome] if outcome else []
    a, b = (data.cells(conditions, outcomes, max_rows, rare) for data in (groups.a, groups.b))
    cells, cell_count = writer.work_table("cells", CELL_LAYOUT, db.render("changes/both_cells", a=a.cells, b=b.cells))
    writer.index(cells, [Sql("r"), Sql("cell")])
    writer.drop(a.cells, b.cells)

    def search(kept_by_length: dict[int, int], *, as_contrast: bool) -> Iterator[Segment]:
        select = db.render(
            "changes/both_records", a=a.records, b=b.records, has_outcome=bool(outcome), as_contrast=as_contrast
        )
        records, record_count = writer.work_table("both", _RECORDS_LAYOUT, select)
        beam = BeamSearch(job, Cells(records, cells, a.degrees, record_count, cell_count), conditions, JOINED_ROWS)
        leads = beam.leads(records, 1, max(kept_by_length))
        for length, count in kept_by_length.items():
            for lead in varied((each for each in leads if len(each.items) == length), count):
                yield from combinations(lead.items, 1)
                yield tuple(sorted(lead.items, key=lambda item: item.item))

    segments = list(search(CHANGED, as_contrast=True))
    if outcome:
        segments += search(DRIVERS, as_contrast=False)
        segments += combinations(nlargest(MAX_UNEVEN, conditions, key=lambda item: _gap(*groups.conditions[item])), 1)
    return list(dict.fromkeys(segments))


def _gap(in_a: float, in_b: float) -> float:
    """How clearly two supports differ."""
    return round((in_a - in_b) ** 2 / (in_a + in_b), 12)
