"""Seconds for each command and each Python call, on each engine, as a generated table grows tenfold in one way.

python benchmarks/commands.py FOLDER [--engines duckdb sqlite] [--sizes small usual]
"""

import argparse
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import servers
from timing import timed
from workloads import Workload, export

import sqlfuzzy

# Rows, number columns, the values of a category, and what else `mine` is told.
SIZES = {
    "small": (300, 5, 12, {}),
    "usual": (30_000, 5, 12, {}),
    "rows ×10": (300_000, 5, 12, {}),
    "columns ×10": (30_000, 68, 12, {"max_length": 2}),
    "values ×10": (30_000, 5, 120, {}),
    "rules ×10": (30_000, 5, 12, {"min_support": 0.008, "min_confidence": 0.25}),
}
COMMANDS = {
    "rules": [],
    "itemsets": ["--closed"],
    "explain": ["1"],
    "apply": ["--key", "id", "--into", "scores", "--rule", 1],
    "explore": ["-o"],
    "sql": [],
    "runs": [],
    "drop": ["--run", "timed"],
}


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


def by_command(source, table, schema, options, folder):
    def seconds(command, *arguments):
        where = ["--schema", schema] if schema else []
        return timed([sys.executable, "-m", "sqlfuzzy", command, source, *arguments, *where]).seconds

    flags = [word for name, value in options.items() for word in ("--" + name.replace("_", "-"), value)]
    more = {"apply": [table], "explore": [folder / "page.html"]}
    yield seconds("suggest", table)
    yield seconds("mine", table, *flags, "--name", "timed")
    for command, arguments in COMMANDS.items():
        yield seconds(command, *arguments, *more.get(command, []))


def by_call(source, table, schema, options, folder):
    def run():
        return sqlfuzzy.open_run(source, schema=schema)

    for call in [
        lambda: sqlfuzzy.suggest(source, table, schema=schema),
        lambda: sqlfuzzy.mine(source, table, schema=schema, **options),
        lambda: run().rules(),
        lambda: run().itemsets(closed=True),
        lambda: run().explain(1),
        lambda: run().apply(table, key="id", into="called", rule=1),
        lambda: run().explore(folder / "page.html"),
        lambda: run().sql(),
        lambda: sqlfuzzy.runs(source, schema=schema),
        lambda: run().drop(),
    ]:
        started = time.perf_counter()
        call()
        yield time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engines", nargs="+", default=servers.available())
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    header = ["engine", "table", "suggest", "mine", *COMMANDS]
    print(f"Seconds as a command / as a call.\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for engine in given.engines:
        for size in given.sizes:
            workload = generated(*SIZES[size][:-1], given.folder)
            with TemporaryDirectory() as name, loaded(engine, workload) as place:
                both = [
                    list(way(*place, {"min_confidence": 0.35} | SIZES[size][-1], Path(name)))
                    for way in (by_command, by_call)
                ]
            cells = [f"{command:.1f} / {call:.1f}" for command, call in zip(*both, strict=True)]
            print(f"| {engine} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
