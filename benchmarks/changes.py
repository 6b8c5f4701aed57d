"""Times `compare` against `mine`, and `refresh` against a fresh run.

python benchmarks/changes.py compare FLIGHTS_WEATHER   # a file of flights with their weather
python benchmarks/changes.py refresh FOLDER            # needs SQLFUZZY_TEST_POSTGRESQL; FOLDER keeps the flights
"""

import sys
import tempfile
from pathlib import Path

import click
import duckdb
import sqlalchemy
from servers import _engine, _place
from timing import best_of, timed
from workloads import workload

SEASONS = ["--a", "month(departure) IN (6, 7, 8)", "--b", "month(departure) IN (12, 1, 2)"]
AIRPORTS = ["--a", "origin = 'JFK'", "--b", "origin = 'LGA'"]
COMPARISONS = {
    "summer, winter: mean delay": (SEASONS, ["--mean", "arr_delay"]),
    "JFK, LGA: cancelled": (AIRPORTS, ["--target", "cancelled=true", "--exclude", "arr_delay"]),
    "JFK, the rest: mean delay": (AIRPORTS[:2], ["--mean", "arr_delay"]),
}
TYPES = {"BIGINT": "INTEGER", "DOUBLE": "DOUBLE PRECISION", "VARCHAR": "TEXT"}
ADDED_SHARE = 0.01


def sqlfuzzy(*arguments):
    return timed([sys.executable, "-m", "sqlfuzzy", *arguments])


@click.group()
def main():
    pass


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=3)
def compare(data, repeats):
    """compare should take at most twice as long as mine, on the same file with the same outcome."""
    print("| comparison | mine | compare | ratio |\n|---|---|---|---|")
    for name, (groups, outcome) in COMPARISONS.items():

        def mine(outcome=outcome):
            with tempfile.TemporaryDirectory() as folder:
                return sqlfuzzy("mine", data, *outcome, "--workspace", Path(folder) / "workspace.duckdb")

        mined, compared = best_of(repeats, mine, lambda options=groups + outcome: sqlfuzzy("compare", data, *options))
        print(f"| {name} | {mined.seconds:.1f} s | {compared.seconds:.1f} s | {compared.seconds / mined.seconds:.2f} |")


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--data", default="flights10", type=click.Choice(["flights", "flights10"]))
@click.option("--repeats", default=2)
def refresh(folder, data, repeats):
    """After 1% more rows, refresh should be at least 5 times as fast as a fresh run."""
    folder.mkdir(parents=True, exist_ok=True)
    flights = workload(data, folder)
    with _place("postgresql", folder) as (url, schema):
        engine = _engine("postgresql", url)
        count = load(engine, schema, flights.data)
        added = round(count * ADDED_SHARE)
        mine = ["mine", url, f"{schema}.flights", "--schema", schema, "--spec", flights.spec, *flights.options]
        append(engine, schema, 0, count - repeats * added)
        first = sqlfuzzy(*mine, "--name", "kept", "--appended-by", "id")
        print(f"The first run, with --appended-by: {first.seconds:.1f} s")
        print("| rows | added | fresh run | refresh | ratio |\n|---|---|---|---|---|")
        for start in range(count - repeats * added, count, added):
            append(engine, schema, start, start + added)
            refreshed = sqlfuzzy("refresh", url, "--schema", schema, "--run", "kept").seconds
            fresh = sqlfuzzy(*mine, "--name", "fresh", "--replace").seconds
            print(f"| {start + added:,} | {added:,} | {fresh:.1f} s | {refreshed:.1f} s | {fresh / refreshed:.1f} |")


def load(engine, schema, path):
    """Copies the file to the table `waiting`, numbered in its order, and returns its number of rows."""
    described = duckdb.connect().execute(f"FROM '{path}' LIMIT 0").description
    names = ", ".join(name for name, *_ in described)
    columns = ", ".join(f"{name} {TYPES[str(kind)]}" for name, kind, *_ in described)
    with engine.begin() as connection, path.open("rb") as file:
        connection.exec_driver_sql(f"CREATE UNLOGGED TABLE {schema}.waiting (id SERIAL, {columns})")
        connection.exec_driver_sql(f"CREATE TABLE {schema}.flights (id INTEGER, {columns})")
        statement = f"COPY {schema}.waiting ({names}) FROM STDIN (FORMAT csv, HEADER)"
        with connection.connection.cursor().copy(statement) as copy:
            while block := file.read(1 << 20):
                copy.write(block)
        return connection.scalar(sqlalchemy.text(f"SELECT COUNT(*) FROM {schema}.waiting"))


def append(engine, schema, after, last):
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        rows = f"SELECT * FROM {schema}.waiting WHERE id > {after} AND id <= {last}"
        connection.exec_driver_sql(f"INSERT INTO {schema}.flights {rows}")
        connection.exec_driver_sql(f"VACUUM ANALYZE {schema}.flights")


if __name__ == "__main__":
    main()
