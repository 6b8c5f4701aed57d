"""How true and how complete the findings are, on generated tables.

python benchmarks/findings.py noise [--runs 200]     how often noise gives a finding
python benchmarks/findings.py guided [--runs 20]     the guided search's best finding against the exhaustive one's
python benchmarks/findings.py race --peer COMMAND FILE...   whole process against `COMMAND FILE y yes`
"""

import argparse
import shlex
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_of, timed

import sqlfuzzy

SHAPES = ("plain", "wide", "weighted", "skewed", "repeated", "mean", "rare", "no outcome")


def columns_of(rng, rows, count, skewed=False):
    """Independent columns: numbers, counts, categories, and numbers with gaps."""
    makers = [
        lambda: rng.lognormal(0, 2, rows) if skewed else rng.normal(size=rows),
        lambda: rng.poisson(rng.uniform(0.2, 4), rows),
        lambda: rng.choice(list("abcdef"), rows, p=rng.dirichlet(np.full(6, 0.5 if skewed else 5))),
        lambda: np.where(rng.random(rows) < 0.15, np.nan, rng.exponential(size=rows)),
    ]
    return pd.DataFrame({f"c{n}": makers[n % len(makers)]() for n in range(count)})


def noise(seed):
    """A table with nothing to find, its shape, and the options to mine it with."""
    rng, shape = np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]
    rows = 120 if shape == "repeated" else int(rng.integers(200, 3000))
    frame = columns_of(rng, rows, 50 if shape == "wide" else int(rng.integers(4, 9)), skewed=shape == "skewed")
    frame["y"] = np.where(rng.random(rows) < (0.02 if shape == "rare" else 0.3), "yes", "no")
    options = {} if shape == "no outcome" else {"target": "y"}
    if shape == "weighted":
        frame["w"], options["weight"] = rng.lognormal(0, 1.5, rows), "w"
    if shape == "mean":
        frame["y"], options = rng.lognormal(0, 1.2, rows), {"mean": "y"}
    if shape == "repeated":
        frame = frame.loc[frame.index.repeat(rng.integers(5, 30, rows))]
    return frame, shape, options


def count_false_findings(given):
    runs, false = Counter(), Counter()
    for seed in range(given.seed, given.seed + given.runs):
        frame, shape, options = noise(seed)
        runs[shape] += 1
        false[shape] += bool(sqlfuzzy.mine(frame, **options).short_list())
    for shape in SHAPES:
        print(f"{shape}: {false[shape]} of {runs[shape]}")
    print(f"A finding in {false.total()} of {runs.total()} runs.")


def driven(seed):
    """A table whose outcome follows three rules of one to three conditions."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(1000, 5000))
    frame = columns_of(rng, rows, int(rng.integers(8, 15)))
    chance = np.full(rows, 0.08)
    for _ in range(3):
        meets = np.ones(rows, dtype=bool)
        for name in rng.choice(frame.columns, rng.integers(1, 4), replace=False):
            column = frame[name]
            is_number = pd.api.types.is_numeric_dtype(column)
            meets &= column > column.quantile(rng.uniform(0.3, 0.7)) if is_number else column == column.mode()[0]
        chance += rng.uniform(0.15, 0.5) * meets
    return frame.assign(y=np.where(rng.random(rows) < chance, "yes", "no"))


def best_score(frame, search):
    """The best finding's gain on the base rate, times the root of its coverage."""
    found = sqlfuzzy.mine(frame, target="y=yes", search=search).short_list()
    return max((rule.coverage**0.5 * (rule.confidence - rule.base_rate) for rule in found), default=0.0)


def compare_searches(given):
    close = 0
    for seed in range(given.seed, given.seed + given.runs):
        guided, exhaustive = (best_score(driven(seed), search) for search in ("guided", "exhaustive"))
        close += guided >= 0.98 * exhaustive
        print(f"seed {seed}: guided {guided:.4f}, exhaustive {exhaustive:.4f}")
    print(f"Within 2% or better in {close} of {given.runs}.")


def mine(file):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--target", "y=yes", "--workspace", Path(folder) / "runs.duckdb"]
        return timed([sys.executable, "-m", "sqlfuzzy", "mine", file, *options])


def race(given):
    for file in given.files:
        peer = partial(timed, [*shlex.split(given.peer), file, "y", "yes"])
        ours, theirs = best_of(given.repeats, partial(mine, file), peer)
        print(
            f"{file}: {ours.seconds:.2f} s, {ours.gigabytes:.2f} GB; "
            f"the peer {theirs.seconds:.2f} s; {theirs.seconds / ours.seconds:.1f}x"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for name, function, runs in (("noise", count_false_findings, 200), ("guided", compare_searches, 20)):
        command = commands.add_parser(name)
        command.add_argument("--runs", type=int, default=runs)
        command.add_argument("--seed", type=int, default=0)
        command.set_defaults(function=function)
    command = commands.add_parser("race")
    command.add_argument("files", nargs="+")
    command.add_argument("--peer", required=True)
    command.add_argument("--repeats", type=int, default=3)
    command.set_defaults(function=race)
    given = parser.parse_args()
    given.function(given)


if __name__ == "__main__":
    main()
