"""What a run on the flights scans, shuffles and stores on Trino, by Trino's own statistics.

    .ci/trino start
    python benchmarks/scale.py FOLDER [--copies 1 10] [--plans auto direct] [--tnorm product] [--repeats 3]

The flights become four Parquet files in FOLDER. They are read through the read-only catalog, and mined into `lake`.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path
from statistics import median

import duckdb
import requests
import sqlalchemy as sa
from workloads import export, flights, spec_of

import sqlfuzzy

SCHEMA = "sqlfuzzy_scale"
FILES = 4
UNITS = {"B": 1, "kB": 2**10, "MB": 2**20, "GB": 2**30, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
FIGURES = {
    "read MB": ("physicalInputDataSize", 1e6),
    "shuffled MB": ("internalNetworkInputDataSize", 1e6),
    "written MB": ("physicalWrittenDataSize", 1e6),
    "CPU s": ("totalCpuTime", 1),
}


def amount(text):
    """Trino's `1.5MB` or `20ms`, in bytes or seconds."""
    number, unit = re.fullmatch(r"([\d.]+)(\w+)", text).groups()
    return float(number) * UNITS[unit]


def load(engine, folder, copies):
    table = f"flights{copies}"
    whole, files = export(flights(folder, copies), folder / f"{table}.parquet"), folder / f"{table}_files"
    files.mkdir(exist_ok=True)
    for n in range(FILES):
        rows = f"FROM read_parquet('{whole}', file_row_number = true) WHERE file_row_number % {FILES} = {n}"
        export(f"SELECT * EXCLUDE (file_row_number) {rows}", files / f"{n}.parquet")
    columns = ", ".join(f"{name} {kind}" for name, kind, *_ in duckdb.sql(f"DESCRIBE FROM '{whole}'").fetchall())
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS lake.{SCHEMA}")
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS lake.{SCHEMA}.{table}")
        connection.exec_driver_sql(
            f"CREATE TABLE lake.{SCHEMA}.{table} ({columns}) "
            f"WITH (format = 'PARQUET', external_location = '{files.as_uri()}')"
        )
    return table


def mine(engine, table, **options):
    """The run, its seconds, and the coordinator's account of each statement."""
    cursors = []

    def note(connection, cursor, *statement):
        cursors.append(cursor)

    sa.event.listen(engine, "after_cursor_execute", note)
    started = time.perf_counter()
    run = sqlfuzzy.mine(engine, table, schema=f"lake.{SCHEMA}", **options)
    seconds = time.perf_counter() - started
    sa.event.remove(engine, "after_cursor_execute", note)
    address, headers = f"http://{engine.url.host}:{engine.url.port}/v1/query", {"X-Trino-User": engine.url.username}
    return run, seconds, [requests.get(f"{address}/{each.query_id}", headers=headers).json() for each in cursors]


def rows_by_worker(stage):
    rows = Counter()
    for task in stage["tasks"]:
        rows[task["taskStatus"]["nodeId"]] += task["stats"]["physicalInputPositions"]
    return sum(map(rows_by_worker, stage["subStages"]), rows)


def part_of(query):
    """By what it has read: a statement that only asks for the columns, or makes a view, reads nothing."""
    tables = query["inputs"] if query["queryStats"]["physicalInputPositions"] else []
    if any((each["catalogName"], each["schema"]) == ("archive", SCHEMA) for each in tables):
        return "source"
    copies = any(re.search(r"_(rows|cells|degrees|wide|long)_\d+$", each["table"]) for each in tables)
    return "its copies" if copies else "the rest"


def report(queries):
    print(f"  {'reading':12}{'statements':>12}{'rows read':>14}", *(f"{name:>12}" for name in FIGURES), "  by worker")
    for part in ("source", "its copies", "the rest"):
        chosen = [query for query in queries if part_of(query) == part]
        totals = [sum(amount(query["queryStats"][key]) for query in chosen) / unit for key, unit in FIGURES.values()]
        rows = sum((rows_by_worker(query["outputStage"]) for query in chosen if query.get("outputStage")), Counter())
        shares = ", ".join(f"{node} {n:,}" for node, n in sorted(rows.items()) if node != "coordinator")
        print(f"  {part:12}{len(chosen):12}{rows.total():14,}", *(f"{total:12.1f}" for total in totals), " ", shares)
    peak = max(amount(query["queryStats"]["peakUserMemoryReservation"]) for query in queries)
    print(f"  most memory of a statement, on all workers: {peak / 1e6:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1])
    parser.add_argument("--plans", nargs="+", default=["auto", "direct"])
    parser.add_argument("--tnorm", default="product")
    parser.add_argument("--min-support", type=float, default=0.02)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--port", type=int, default=8480)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(exist_ok=True)
    engine = sa.create_engine(f"trino://sqlfuzzy@127.0.0.1:{arguments.port}/archive/{SCHEMA}")
    options = {"spec": spec_of("flights", folder), "min_confidence": 0.6, "max_consequent": 1}
    options |= {"tnorm": arguments.tnorm, "min_support": arguments.min_support}
    for copies in arguments.copies:
        table, first = load(engine, folder, copies), None
        for plan in arguments.plans:
            times = []
            for _ in range(arguments.repeats):
                run, seconds, queries = mine(engine, table, plan=plan, **options)
                times.append(seconds)
                found = {each.items: each.support for each in run.itemsets()}
                first = first or found
                if found.keys() != first.keys() or any(abs(found[key] - first[key]) > 1e-9 for key in found):
                    raise SystemExit(f"The {plan} plan found other itemsets than the first run.")
                candidates = sum(level["candidates"] for level in run.levels[1:])
                sqlfuzzy.drop(engine, run.name, schema=f"lake.{SCHEMA}")
            each = ", ".join(f"{seconds:.1f}" for seconds in times)
            print(
                f"{table}, {plan}: {median(times):.1f} s ({each}); {candidates:,} candidates, {len(found):,} itemsets"
            )
            report(queries)


if __name__ == "__main__":
    main()
