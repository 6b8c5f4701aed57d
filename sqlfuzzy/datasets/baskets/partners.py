"""<run>_partners: the products that go best with each item, for recommendations.

Most of a shop's products are too rare for the default support, yet each has a few that are often bought with it.
"""

from math import ceil

from sqlfuzzy.datasets.baskets.items import Items
from sqlfuzzy.datasets.degrees import Holdings
from sqlfuzzy.datasets.materialized import MIN_RECORDS_TO_NAME
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.store.job import Job

LAYOUT = {"item": "integer", "partner": "integer", "confidence": "double"}
MAX_PARTNERS = 30  # of an item, beyond those that are frequent with it
# A bulk order joins every product to every other. It would cost the most, and say the least.
MAX_ITEMS = 50
MIN_SHARE_OF_BASKETS = 0.8  # that are no bulk orders. In denser data, the frequent itemsets serve better
# The pairs to count, beyond which a sample of the baskets is taken.
MAX_PAIRS, MAX_PAIRS_IN_A_ROW_STORE = 100_000_000, 10_000_000


def write_partners(job: Job, holdings: Holdings, items: Items, default_min_support: float) -> None:
    """Makes <run>_partners if the run has the default support and that misses pairs."""
    db, writer, settings = job.db, job.writer, job.settings
    if settings.states_support or settings.top or settings.target is not None or settings.max_length == 1:
        return
    if default_min_support * holdings.basket_count <= MIN_RECORDS_TO_NAME:
        return
    select = db.render("datasets/baskets/sizes", holdings=holdings)
    sizes, basket_count = writer.work_table("sizes", {"b": "integer", "n_items": "integer"}, select)
    counts = {size: count for size, count in db.query("datasets/baskets/size_counts", sizes=sizes) if size <= MAX_ITEMS}
    if not counts or sum(counts.values()) < MIN_SHARE_OF_BASKETS * basket_count:
        return
    writer.index(sizes, [Sql("b")])
    max_pairs = MAX_PAIRS_IN_A_ROW_STORE if db.dialect.needs_indexes else MAX_PAIRS
    share = min(1.0, max_pairs / sum(size * size * count for size, count in counts.items()))
    select = db.render("datasets/baskets/ordinary", holdings=holdings, sizes=sizes, max_items=MAX_ITEMS, share=share)
    ordinary, _ = writer.work_table("ordinary", holdings_layout(holdings.fuzzy, holdings.weighted), select)
    writer.index(ordinary, [Sql("b"), Sql("item")])
    db.run(
        "datasets/baskets/partners",
        partners=writer.table("partners", LAYOUT),
        holdings=holdings._replace(table=ordinary),
        items=items.items,
        ancestors=items.ancestors,
        own=items.own,
        norm=job.tnorm,
        min_baskets=MIN_RECORDS_TO_NAME,
        max_partners=MAX_PARTNERS,
        frequent_baskets=ceil(default_min_support * share * sum(counts.values())),
    )
    writer.drop(sizes, ordinary)


def holdings_layout(fuzzy: bool, weighted: bool) -> dict[str, str]:
    """The columns of a table of holdings."""
    layout = {"b": "integer", "item": "integer"}
    if fuzzy:
        layout["degree"] = "double"
    if weighted:
        layout["weight"] = "double"
    return layout
