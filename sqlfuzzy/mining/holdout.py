"""Measures each rule again, on rows that it was not mined from."""

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import Planner
from sqlfuzzy.datasets.materialized import Data
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.mining.rules import Itemsets, Rules
from sqlfuzzy.store.job import Job

_LAYOUT = {"rule": "integer", "support": "double", "antecedent_support": "double", "consequent_support": "double"}


def hold_out(job: Job, data: Data, levels: list[Level], itemsets: Itemsets, rules: Rules) -> Ident | None:
    """Makes <run>_holdout, if rows were set aside."""
    if job.settings.holdout is None:
        return None
    db, first = job.db, levels[0]
    held = data.held_out({item for item, *_ in db.query("store/level", table=first.frequent, k=1)})
    assert held is not None
    job.note(f"{held.row_count:,} more {job.settings.records} are held out, to measure the rules on.")
    job.progress("holdout")
    with db.step("holdout"):
        supports, _ = job.writer.work_table("held", {"itemset": "integer", "support": "double"})
        plan = Planner(job, held.degrees, 0.0, first)
        for level in levels[: itemsets.longest]:
            again = Level(level.k, level.frequent, level.frequent_count, level.frequent)
            totals = (
                plan.totals(again)
                if level.k > 1
                else db.render("engines/statements/all_rows", relation=held.item_totals)
            )
            db.run(
                "mining/holdout/supports",
                supports=supports,
                totals=totals,
                total=held.total,
                keys=itemsets.keys,
                k=level.k,
            )
        job.writer.index(supports, [Sql("itemset")])
        holdout = job.writer.table("holdout", _LAYOUT)
        db.run("mining/holdout/rules", holdout=holdout, keys=rules.keys, itemsets=itemsets, supports=supports)
        job.writer.index(holdout, [Sql("rule")])
    return holdout
