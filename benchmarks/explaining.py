"""Whole-process seconds of `explain` and `apply` on the short list, beside a plain `mine`.

    python benchmarks/explaining.py FOLDER [--copies 10] [--table] [--repeats 3]

The rows are the flights, with a column `id` for `apply`: a CSV file or, with --table, a DuckDB table.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
from workloads import export, flights

import sqlfuzzy


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sqlfuzzy", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--table", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    select = f"SELECT row_number() OVER () AS id, * FROM ({flights(given.folder, given.copies)})"
    file = export(select, given.folder / f"keyed_flights{given.copies}.csv")

    with TemporaryDirectory() as folder:
        database = Path(folder) / "runs.duckdb"
        source, table = [file, "--workspace", database], file
        if given.table:
            with duckdb.connect(database) as connection:
                connection.execute(f"CREATE TABLE flights AS FROM '{file}'")
            source, table = [database], "flights"
        mine = ["mine", *source, *[table] * given.table, "--exclude", "id"]
        apply = ["apply", *source, table, "--key", "id", "--into"]

        def report(name, arguments):
            print(f"{name:16} {median(seconds(*arguments(n)) for n in range(given.repeats)):.2f}", flush=True)

        report("mine", lambda n: mine)
        longest = max(sqlfuzzy.open_run(database).short_list(), key=lambda rule: len(rule.antecedent))
        report("explain", lambda n: ["explain", *source, longest.rule])
        report("apply", lambda n: [*apply, f"scores{n}"])
        seconds(*mine, "--target", "origin")
        report("apply --predict", lambda n: [*apply, f"predictions{n}", "--predict"])


if __name__ == "__main__":
    main()
