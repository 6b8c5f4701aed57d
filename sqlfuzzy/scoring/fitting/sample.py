"""The records on which a model's rules are chosen: all those of a small table, or a sample of a large one."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.materialized import Cells
from sqlfuzzy.datasets.records import ValueRecords
from sqlfuzzy.datasets.table.cells import make_cells
from sqlfuzzy.datasets.table.materialize import MaterializedTable
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.terms import Item, Term
from sqlfuzzy.scoring.fitting.outcome import Outcome
from sqlfuzzy.store.job import Job

# The size of a sample, in cells for two classes, and its limits in records.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 1_000_000, 8_000, 25_000
# Cells keep nothing of a record but its outcomes, so its number passes through as one.
_RECORD_NUMBER = Item(0, 0, "", Term("", "degree"))


class Sample(NamedTuple):
    """The same records in two forms, with the same numbers r."""

    records: ValueRecords
    cells: Cells


def draw(job: Job, data: MaterializedTable, outcome: Outcome) -> ValueRecords:
    """Stores a sample, with each record's number as x0. The rarest class has more than its share, and less weight."""
    max_rows = int(min(max(SAMPLE_CELLS / data.width / outcome.score_count**0.5, MIN_SAMPLE), MAX_SAMPLE))
    rarest = None if outcome.scale else min(outcome.items, key=lambda item: data.table.sums[item.item])
    records = data.records.sample(max_rows, rarest)
    layout = {"x0": "double", "weight": "double"} | _value_layout(data)
    table, _ = job.writer.work_table("drawn", layout, job.db.render("scoring/fitting/numbered", records=records))
    job.writer.index(table, [Sql("x0")])
    return ValueRecords(job.db, table, records.columns, records.weighted, records.size)


def with_cells(job: Job, data: MaterializedTable, drawn: ValueRecords, items: Sequence[Item]) -> Sample:
    """The drawn records, and their cells for these items."""
    cells = make_cells(job, drawn, items, [_RECORD_NUMBER])
    select = job.db.render("scoring/fitting/sample", cells=cells, values=drawn.values, columns=drawn.columns)
    table, _ = job.writer.work_table("values", {"r": "integer", "weight": "double"} | _value_layout(data), select)
    return Sample(ValueRecords(job.db, table, drawn.columns, drawn.weighted, drawn.size), cells)


def _value_layout(data: MaterializedTable) -> dict[str, str]:
    attributes = enumerate(data.table.rows.attributes, 1)
    return {f"x{o}": "double" if attribute.reads == "number" else "text" for o, attribute in attributes}
