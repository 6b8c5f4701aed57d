"""The records on which a model's rules are chosen: all those of a small table, or a sample of a large one."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.materialized import Cells
from sqlfuzzy.datasets.records import ValueRecords
from sqlfuzzy.datasets.table.cells import make_cells
from sqlfuzzy.datasets.table.materialize import MaterializedTable
from sqlfuzzy.model.terms import Item
from sqlfuzzy.scoring.fitting.outcome import Outcome
from sqlfuzzy.store.job import Job

# The size of a sample, in cells for two classes, and its limits in records.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 1_000_000, 8_000, 25_000


class Sample(NamedTuple):
    """The same records in two forms, with the same numbers r."""

    records: ValueRecords
    cells: Cells


def draw(job: Job, data: MaterializedTable, outcome: Outcome, items: Sequence[Item]) -> Sample:
    """Stores a sample, and its cells for these items. The rarest class has more than its share, and less weight."""
    max_rows = int(min(max(SAMPLE_CELLS / data.width / outcome.score_count**0.5, MIN_SAMPLE), MAX_SAMPLE))
    rarest = None if outcome.scale else min(outcome.items, key=lambda item: data.table.sums[item.item])
    records = data.records.sample(max_rows, rarest)
    layout = {"r": "integer", "weight": "double"}
    for o, attribute in enumerate(data.table.rows.attributes, 1):
        layout[f"x{o}"] = "double" if attribute.reads == "number" else "text"
    table, _ = job.writer.work_table("drawn", layout, job.db.render("scoring/fitting/drawn", records=records))
    drawn = ValueRecords(job.db, table, records.columns, records.weighted, records.size)
    return Sample(drawn, make_cells(job, drawn, items, [], has_numbers=True))
