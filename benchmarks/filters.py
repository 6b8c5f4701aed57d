"""Seconds for the Python calls that compare a run's itemsets or rules with each other, on each engine.

python benchmarks/filters.py FOLDER [--engines duckdb sqlite]
"""

import argparse
import time
from pathlib import Path

import servers
from commands import generated, loaded

import sqlfuzzy

CALLS = {
    "all rules": lambda run: run.rules(),
    "non-redundant": lambda run: run.rules(non_redundant=True),
    "min-improvement": lambda run: run.rules(min_improvement=0.02),
    "closed": lambda run: run.itemsets(closed=True),
    "maximal": lambda run: run.itemsets(maximal=True),
}


def seconds(call, run):
    started = time.perf_counter()
    call(run)
    return f"{time.perf_counter() - started:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engines", nargs="+", default=servers.available())
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    print(f"| engine | itemsets | rules | {' | '.join(CALLS)} |\n{'|---' * (3 + len(CALLS))}|")
    workload = generated(3000, 9, 12, given.folder)
    for engine in given.engines:
        with loaded(engine, workload) as (source, table, schema):
            run = sqlfuzzy.mine(source, table, schema=schema, min_support=0.01, min_confidence=0.3, max_length=5)
            cells = [f"{run.itemset_count:,}", f"{run.rule_count:,}", *(seconds(call, run) for call in CALLS.values())]
        print(f"| {engine} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
