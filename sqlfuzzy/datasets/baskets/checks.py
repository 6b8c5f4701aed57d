"""Catches baskets that were read in a way that the user cannot have meant."""

from sqlfuzzy.datasets.baskets.items import Items
from sqlfuzzy.datasets.baskets.lines import Snapshot
from sqlfuzzy.datasets.degrees import Holdings
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.model.errors import InputError, listing
from sqlfuzzy.model.text import counted
from sqlfuzzy.store.job import Job

_LIST_SEPARATORS = ",;|"
_NEARLY_ALL = 0.99
_MIN_BASKETS_TO_DOUBT = 20


def check_baskets(job: Job, snapshot: Snapshot, items: Items, holdings: Holdings, totals: Ident) -> None:
    """Raises or notes. A plain long table with some basket of two lines needs no statement."""
    db, lines = job.db, snapshot.lines

    def count_like(patterns: list[str], exceptions: list[str]) -> int:
        context = {"items": items.items, "patterns": patterns, "exceptions": exceptions}
        return int(db.query("datasets/baskets/items_like", **context)[0][0])

    column = lines.items[0].name
    if lines.separator is not None and count_like(["[%", "{%"], ["%]%", "%}%"]):
        raise InputError(
            f"The lists in {column!r} are in brackets, which --separator would leave in the items' names. Make them "
            "arrays or plain text with --query, or save the data as Parquet or JSON lines."
        )
    one_line_each = not lines.is_packed and not items.ancestors and snapshot.count == holdings.basket_count
    if one_line_each and not job.settings.basket_lines:
        for separator in _LIST_SEPARATORS:
            if count_like([f"%{separator}%"], []):
                raise InputError(
                    f"Each basket has one line, and {column!r} seems to hold lists. Add --separator '{separator}'."
                )
    for name in items.own:
        [(conflicts,)] = db.query("datasets/baskets/own_conflicts", holdings=holdings, items=items.items, column=name)
        if conflicts:
            raise InputError(
                f"--basket-columns needs one value for each basket, and {name!r} has several in "
                f"{counted(int(conflicts), 'basket')}. Add it to --basket, or choose one value with --query."
            )
    if lines.one_hot and holdings.basket_count >= _MIN_BASKETS_TO_DOUBT:
        context = {"totals": totals, "items": items.items, "min_baskets": int(_NEARLY_ALL * holdings.basket_count)}
        if common := [name for (name,) in db.query("datasets/baskets/common_items", **context)]:
            job.note(f"Nearly every basket holds {listing(common)}. Name a key with --basket, and --exclude the rest.")
