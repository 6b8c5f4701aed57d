"""How often the short list is empty when each column is shuffled, so that there is nothing to find.

python benchmarks/shuffled.py FILE TARGET [--runs 20]
"""

import argparse
import random

import duckdb
import pyarrow

import sqlfuzzy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("target")
    parser.add_argument("--runs", type=int, default=20)
    given = parser.parse_args()
    columns = duckdb.sql(f"FROM '{given.file}'").to_arrow_table().to_pydict()
    for tnorm in ("product", "min"):
        for target in (None, given.target):
            empty = rules = 0
            for rng in map(random.Random, range(given.runs)):
                table = pyarrow.table({name: rng.sample(values, len(values)) for name, values in columns.items()})
                run = sqlfuzzy.mine(table, tnorm=tnorm, target=target)
                empty += not run.short_list()
                rules += run.rule_count
            print(f"{tnorm}, target {target}: empty in {empty} of {given.runs}, of {rules // given.runs:,} rules each")


if __name__ == "__main__":
    main()
