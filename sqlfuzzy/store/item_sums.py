"""What a run keeps of all its items, even of the rare ones that it does not name."""

from sqlfuzzy.store.run import StoredRun


def item_totals(run: StoredRun) -> dict[int, float]:
    """Returns the sum of each item's degrees by its number, for a run with --appended-by."""
    return {item: float(total) for item, total in run.db.query("store/level", table=run.table("s1"), k=1)}


def columns_with_unnamed_items(run: StoredRun) -> set[int]:
    """Returns the numbers of the columns that had a category too rare to be named."""
    named = {item.item for item in run.all_items}
    found = {o for item, o in run.db.query("store/level", table=run.table("c1"), k=1) if item not in named}
    # C1 lacks the other terms of --target COL=TERM, so there is no telling whether that column had any.
    return found | {item.o for item in run.all_items if item.side == "consequent"} if run.target_term else found
