"""Merges equal baskets into one with a weight. Among millions, many are equal once their rare items are gone."""

from sqlfuzzy.datasets.degrees import Holdings, slices
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.store.job import Job

# Merging pays if it leaves at most this share of the first slice's lines. All the slices together merge further.
MAX_LEFT = 0.6
MIN_SLICES = 3  # with fewer, the trial takes too large a share of the work


def merge_equal_baskets(job: Job, holdings: Holdings, used: Sql) -> Holdings | None:
    """Returns the merged baskets, or None if a trial on the first slice shows that merging would not pay."""
    db, writer, sql = job.db, job.writer, job.db.render.macros("counting/baskets/merging")
    parts = slices(job, holdings.basket_count, holdings.size)
    if len(parts) < MIN_SLICES or holdings.fuzzy or holdings.weighted or not db.dialect.has_lists:
        return None
    first, *others = (
        sql.distinct_baskets(db.render("counting/baskets/narrowed", holdings=holdings, used=used, slice=each))
        for each in parts
    )
    distinct, _ = writer.work_table("distinct", {}, first)
    if (db.fetch(sql.share_left(distinct))[0][0] or 1) > MAX_LEFT:
        writer.drop(distinct)
        return None
    for select in others:
        db.run("engines/statements/insert", table=distinct, select=select)
    merged, count = writer.work_table("merged", {}, sql.merged(distinct))
    table, size = writer.work_table("holdings", {}, sql.as_lines(merged))
    writer.drop(distinct, merged)
    return Holdings(table, size, count, holdings.total, fuzzy=False, weighted=True)
