"""Times sqlfuzzy on baskets, against pyfim and mlxtend, and prints Markdown. docs/benchmarks.md gives the method."""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from timing import best_of, print_table, timed
from workloads import export

SUPPORTS = {
    "chess": 0.6,
    "groceries": 0.001,
    "retail": 0.001,
    "mushroom": 0.2,
    "income_items": 0.05,
    "adult_items": 0.05,
}
RACE = ["--basket", "basket", "--item", "item", "--min-confidence", 0.9, "--max-consequent", 1, "--max-length", 0]
MILLION_SUPPORTS = {"retail": 0.001, "groceries": 0.001, "income_items": 0.02}
# Each basket is half of one real basket and half of another, both drawn at random, so that few are equal.
MIXED = """
    WITH real AS (SELECT dense_rank() OVER (ORDER BY basket) - 1 AS b, item FROM '{path}'),
    halves AS (SELECT 2 * b + CAST(hash(item) % 2 AS BIGINT) AS half, item FROM real),
    drawn AS (
        SELECT n // 2 AS basket, 2 * CAST(hash(n) % (SELECT MAX(b) + 1 FROM real) AS BIGINT) + n % 2 AS half
        FROM range(2 * {count}) r(n)
    )
    SELECT CAST(basket AS INTEGER) AS basket, item FROM drawn JOIN halves USING (half)
"""


def public(name):
    return Path(os.environ["SQLFUZZY_DATA"]) / f"{name}.parquet"


def mixed(name, count, folder):
    return export(MIXED.format(path=public(name), count=count), folder / f"{name}_{count}.parquet")


def ours(support, *source):
    printing = ["--format", "json", "--limit", 20]
    return timed([sys.executable, "-m", "sqlfuzzy", "mine", *source, *RACE, "--min-support", support, *printing])


def from_file(path, support, folder):
    with tempfile.TemporaryDirectory(dir=folder) as place:
        return ours(support, path, "--workspace", Path(place) / "workspace.duckdb")


def peer(name, path, support):
    python = os.environ.get("PEER_PYTHON", sys.executable)
    return timed([python, Path(__file__).with_name("basket_peers.py"), name, path, support])


def race(given):
    """From the same Parquet file to counted rules."""
    yield "data", "support", "rules", "seconds", "pyfim: rules", "seconds", "ours / pyfim", "mlxtend", "mlxtend / ours"
    for name in given.only or SUPPORTS:
        path, support = public(name), SUPPORTS[name]
        peers = [partial(peer, each, path, support) for each in ("pyfim", "mlxtend")]
        us, fim, mlx = best_of(given.repeats, partial(from_file, path, support, given.folder), *peers)
        against = fim.rules, fim.seconds, us.seconds / fim.seconds, mlx.seconds, mlx.seconds / us.seconds
        yield name, str(support), us.rules, us.seconds, *against


def million(given):
    """A million baskets, or with --millions more."""
    yield "data", "support", "rules", "seconds", "GB", "pyfim: rules", "seconds", "GB", "ratio"
    for name in given.only or MILLION_SUPPORTS:
        path, support = mixed(name, given.millions * 1_000_000, given.folder), MILLION_SUPPORTS[name]
        runners = partial(from_file, path, support, given.folder), partial(peer, "pyfim", path, support)
        us, fim = best_of(given.repeats, *runners)
        against = fim.rules, fim.seconds, fim.gigabytes, fim.seconds / us.seconds
        yield name, str(support), us.rules, us.seconds, us.gigabytes, *against


def postgresql(given):
    """The same race on tables in the server of SQLFUZZY_TEST_POSTGRESQL, in a schema of its own."""
    import psycopg

    yield "data", "support", "rules", "seconds"
    url, schema = os.environ["SQLFUZZY_TEST_POSTGRESQL"], f"sqlfuzzy_race_{os.urandom(4).hex()}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            for name in given.only or SUPPORTS:
                lines = duckdb.execute("SELECT basket, item FROM read_parquet(?)", [str(public(name))]).fetchall()
                kind = "text" if isinstance(lines[0][1], str) else "integer"
                connection.execute(f"CREATE TABLE {schema}.{name} (basket integer, item {kind})")
                with connection.cursor().copy(f"COPY {schema}.{name} FROM STDIN") as copy:
                    for line in lines:
                        copy.write_row(line)
                connection.execute(f"ANALYZE {schema}.{name}")
                run = partial(ours, SUPPORTS[name], url, f"{schema}.{name}", "--schema", schema)
                [timing] = best_of(given.repeats, run)
                yield name, str(SUPPORTS[name]), timing.rules, timing.seconds
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


def main():
    tables = {each.__name__: each for each in (race, million, postgresql)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--only", nargs="+", help="only these rows")
    parser.add_argument("--millions", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "sqlfuzzy-benchmarks")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    print_table(tables[given.table](given))


if __name__ == "__main__":
    main()
