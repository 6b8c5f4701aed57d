"""Among millions of baskets many are equal, once their rare items are gone. Those are counted once, with a weight."""

from sqlfuzzy.baskets.counting.holdings import Holdings, slices
from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Sql

# Of the first slice's lines. All the slices together merge further than one does.
MOST_LEFT = 0.6


def merge_equal_baskets(job: Job, holdings: Holdings, used: Sql) -> Holdings | None:
    """None where it would not pay, which a trial on the first slice tells."""
    db, owner, sql = job.db, job.owner, job.db.render.macros("baskets/counting/merging")
    parts = slices(job, holdings.basket_count, holdings.size)
    if len(parts) == 1 or holdings.fuzzy or holdings.weighted or not db.dialect.has_lists:
        return None
    first, *others = (
        sql.distinct_baskets(db.render("baskets/counting/narrowed", holdings=holdings, used=used, slice=each))
        for each in parts
    )
    distinct, _ = owner.work("distinct", {}, first)
    if (db.fetch(sql.share_left(distinct))[0][0] or 1) > MOST_LEFT:
        owner.drop(distinct)
        return None
    for select in others:
        db.run("objects/insert", table=distinct, select=select)
    merged, count = owner.work("merged", {}, sql.merged(distinct))
    table, size = owner.work("holdings", {}, sql.as_lines(merged))
    owner.drop(distinct, merged)
    return Holdings(table, size, count, holdings.total, fuzzy=False, weighted=True)
