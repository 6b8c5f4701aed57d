"""Seconds for each command and each Python call, on each engine, as a generated table grows tenfold in one way.

python benchmarks/commands.py FOLDER [--engines duckdb sqlite] [--sizes small usual] [--steps fit compare]
"""

import argparse
import sys
import time
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import servers
from timing import timed
from workloads import Workload, export

import sqlfuzzy

# Rows, number columns, the values of a category, and what else `mine` is told.
SIZES = {
    "small": (300, 5, 12, {}),
    "usual": (10_000, 5, 12, {}),
    "rows ×10": (100_000, 5, 12, {}),
    "columns ×10": (10_000, 68, 12, {"max_length": 2}),
    "values ×10": (10_000, 5, 120, {}),
    "rules ×10": (10_000, 5, 12, {"min_support": 0.008, "min_confidence": 0.25}),
}
FIRST_HALF = "n1 < 1000"
# Each step's command after SOURCE, and the same as a call. A step may read the run of the latest `mine` or `fit`.
STEPS = {
    "suggest": (["suggest", "TABLE"], lambda at: at.on_table(sqlfuzzy.suggest)),
    "mine": (["mine", "TABLE", "OPTIONS"], lambda at: at.on_table(sqlfuzzy.mine, **at.options)),
    "rules": (["rules"], lambda at: at.run().rules()),
    "itemsets": (["itemsets", "--closed"], lambda at: at.run().itemsets(closed=True)),
    "explain": (["explain", 1], lambda at: at.run().explain(1)),
    "apply": (
        ["apply", "TABLE", "--key", "id", "--into", "scores", "--rule", 1],
        lambda at: at.run().apply(at.table, key="id", into="called", rule=1),
    ),
    "mean": (["mine", "TABLE", "--mean", "n0"], lambda at: at.on_table(sqlfuzzy.mine, mean="n0")),
    "target": (["mine", "TABLE", "--target", "n0"], lambda at: at.on_table(sqlfuzzy.mine, target="n0")),
    "explore": (["explore", "-o", "PAGE"], lambda at: at.run().explore(at.page)),
    "recheck": (["recheck", "--where", FIRST_HALF], lambda at: at.run().recheck(where=FIRST_HALF)),
    "refresh": (["refresh"], lambda at: at.run().refresh()),
    "compare": (
        ["compare", "TABLE", "--a", FIRST_HALF, "--mean", "n0"],
        lambda at: at.on_table(sqlfuzzy.compare, a=FIRST_HALF, mean="n0"),
    ),
    "fit": (["fit", "TABLE", "--mean", "n0"], lambda at: at.on_table(sqlfuzzy.fit, mean="n0")),
    "predict": (
        ["apply", "TABLE", "--key", "id", "--into", "predicted", "--predict"],
        lambda at: at.run().apply(at.table, key="id", into="foreseen", predict=True),
    ),
}


class Place(NamedTuple):
    """A loaded table, and what the steps need beside it."""

    source: object
    table: str
    schema: str | None
    options: dict
    page: Path

    def on_table(self, function, **options):
        return function(self.source, self.table, schema=self.schema, **options)

    def run(self):
        return sqlfuzzy.open_run(self.source, schema=self.schema)


def generated(rows, numbers, values, folder):
    def mixed(n):
        return f"(hash(range * 7 + {n % 3}) % 1000 + hash(range * 1009 + {n}) % 1000)::BIGINT"

    columns = [f"{mixed(n)} AS n{n}" for n in range(numbers)]
    columns += [f"'v' || floor(({mixed(n + 100)} / 2000) ** 2 * {values})::INT AS c{n}" for n in range(2)]
    select = f"SELECT range AS id, {', '.join(columns)} FROM range({rows})"
    return Workload("grown", export(select, folder / f"grown_{rows}_{numbers}_{values}.csv"), None)


@contextmanager
def loaded(engine, workload):
    """Yields the source, the table and the schema for the runs."""
    with servers.loaded(engine, workload) as ((source, name, *schema), _, _):
        yield source, name, schema[-1] if schema else None


def by_command(step, at):
    command, *words = STEPS[step][0]
    flags = [word for name, value in at.options.items() for word in ("--" + name.replace("_", "-"), value)]
    filled = {"TABLE": [at.table], "OPTIONS": flags, "PAGE": [at.page]}
    arguments = [each for word in words for each in filled.get(word, [word])]
    if at.schema:
        arguments += ["--schema", at.schema]
    return timed([sys.executable, "-m", "sqlfuzzy", command, at.source, *arguments]).seconds


def by_call(step, at):
    started = time.perf_counter()
    STEPS[step][1](at)
    return time.perf_counter() - started


def main():
    ways = {"command": by_command, "call": by_call}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engines", nargs="+", default=servers.available())
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    parser.add_argument("--steps", nargs="+", default=list(STEPS), choices=STEPS)
    parser.add_argument("--ways", nargs="+", default=list(ways), choices=ways)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    header = ["engine", "table", *given.steps]
    print(f"Seconds as a {' / as a '.join(given.ways)}.\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for engine, size in product(given.engines, given.sizes):
        *shape, options = SIZES[size]
        with TemporaryDirectory() as folder, loaded(engine, generated(*shape, given.folder)) as place:
            at = Place(*place, {"min_confidence": 0.35} | options, Path(folder) / "page.html")
            cells = [" / ".join(f"{ways[way](step, at):.1f}" for way in given.ways) for step in given.steps]
        print(f"| {engine} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
