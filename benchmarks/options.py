"""What each option of `mine` costs on the flights, with automatic terms, as a multiple of a plain `mine`.

python benchmarks/options.py FOLDER [--copies 1 10] [--repeats 3]
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import best_of, timed
from workloads import export, flights

CASES = [
    "mine",
    "suggest",
    "mine --target origin",
    "mine --target arr_delay=high",
    "mine --antecedent-only month,day --consequent-only arr_delay",
    "mine --top 20",
    "mine --top 20 --by lift",
    "mine --weight distance",
    "mine --holdout 0.3",
    "mine --terms 5",
    "mine --crisp",
    "mine --where month<7",
    "mine --non-redundant",
    "mine --min-improvement 0.05",
]


def run(case, data):
    command, *options = case.split()
    with TemporaryDirectory(dir=data.parent) as folder:
        return timed([sys.executable, "-m", "sqlfuzzy", command, data, *options, "--workspace", f"{folder}/w.duckdb"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    columns = []
    for copies in given.copies:
        data = export(flights(given.folder, copies), given.folder / f"flights{copies if copies > 1 else ''}.csv")
        seconds = [each.seconds for each in best_of(given.repeats, *(partial(run, case, data) for case in CASES))]
        columns.append([f"{data.stem}", "---", *(f"{each:.2f} s ({each / seconds[0]:.1f}×)" for each in seconds)])
    for row in zip(["command", "---", *(f"`{case}`" for case in CASES)], *columns, strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
