"""Times sqlfuzzy on Spark, against `direct` and against Spark's own FPGrowth, and prints Markdown.

Each time is that of a whole process, from a Parquet file to counted rules. `start` is the part that both sides pay:
starting Spark, and counting the file's rows.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from baskets import MILLION_SUPPORTS, mixed
from timing import best_of, print_table, timed
from workloads import export, flights, spec_of


def race(given, miners, *arguments):
    command = [sys.executable, Path(__file__).with_name("spark_miners.py")]
    return best_of(given.repeats, *(partial(timed, [*command, miner, *arguments]) for miner in ("count", *miners)))


def table(given):
    """The flights, under product."""
    yield "start", "rules", "plans", "auto", "direct: rules", "seconds", "ratio"
    select = flights(given.folder) + (f" LIMIT {given.size}" if given.size else "")
    path = export(select, given.folder / f"flights{given.size or ''}.parquet")
    start, auto, direct = race(given, ("auto", "direct"), path, 0.02, spec_of("flights", given.folder))
    against = direct.rules, direct.seconds, direct.seconds / auto.seconds
    yield start.seconds, auto.rules, auto.plans, auto.seconds, *against


def baskets(given):
    """A million baskets."""
    yield "data", "support", "start", "rules", "plans", "seconds", "FPGrowth: rules", "seconds", "ratio"
    count = given.size or 1_000_000
    for name in given.only or MILLION_SUPPORTS:
        path = mixed(name, count, given.folder)
        support = MILLION_SUPPORTS[name]
        start, us, peer = race(given, ("auto", "fpgrowth"), path, support)
        against = peer.rules, peer.seconds, peer.seconds / us.seconds
        yield name, str(support), start.seconds, us.rules, us.plans, us.seconds, *against


def main():
    tables = {each.__name__: each for each in (table, baskets)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--only", nargs="+", help="only these sets of baskets")
    parser.add_argument("--size", type=int, help="another number of flights or baskets")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "sqlfuzzy-benchmarks")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    print_table(tables[given.table](given))


if __name__ == "__main__":
    main()
