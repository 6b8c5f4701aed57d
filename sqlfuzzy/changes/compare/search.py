"""Finds the segments that may tell two groups apart, by the guided search on a sample of each."""

from itertools import combinations

from sqlfuzzy.changes.compare.groups import Groups
from sqlfuzzy.changes.compare.regression import Segment
from sqlfuzzy.datasets.materialized import CELL_LAYOUT, Cells
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.mining.findings.significance import MAX_CONDITIONS
from sqlfuzzy.mining.guided.beam import BeamSearch, varied
from sqlfuzzy.store.job import Job

# The size of each group's sample, in cells, and its limits in records.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 1_000_000, 5_000, 25_000
JOINED_ROWS = 5_000_000  # at one level
KEPT_BY_LENGTH = {1: 30, 2: 24, 3: 10}


def promising_segments(job: Job, groups: Groups) -> list[Segment]:
    """Returns the segments that stand out in the sample, and their single conditions."""
    if not groups.conditions:
        return []
    cells = _cells(job, groups)
    leads = BeamSearch(job, cells, groups.conditions, JOINED_ROWS).leads(cells.records, 1, MAX_CONDITIONS)
    segments: list[Segment] = []
    for length, count in KEPT_BY_LENGTH.items():
        for lead in varied((each for each in leads if len(each.items) == length), count):
            segment = tuple(sorted(lead.items, key=lambda item: item.item))
            segments += [*combinations(segment, 1), segment]
    return list(dict.fromkeys(segments))


def _cells(job: Job, groups: Groups) -> Cells:
    """Both groups' cells. A record's y1 is what it adds to the difference between them."""
    db, writer, outcome = job.db, job.writer, groups.outcome
    max_rows = int(min(max(SAMPLE_CELLS / groups.a.width, MIN_SAMPLE), MAX_SAMPLE))
    rare = None if groups.a.mean_item else outcome
    a, b = (data.cells(groups.conditions, [outcome] if outcome else [], max_rows, rare) for data in groups[:2])
    select = db.render("changes/contrast", a=a.records, b=b.records, has_outcome=outcome is not None)
    records, record_count = writer.work_table("contrast", {"r": "integer", "weight": "double", "y1": "double"}, select)
    cells, cell_count = writer.work_table("cells", CELL_LAYOUT, db.render("changes/both_cells", a=a.cells, b=b.cells))
    writer.index(cells, [Sql("r"), Sql("cell")])
    writer.drop(a.records, a.cells, b.records, b.cells)
    return Cells(records, cells, a.degrees, record_count, cell_count)
