"""Times sqlfuzzy on tables, and prints Markdown. docs/benchmarks.md gives the method."""

import argparse
import math
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import servers
from shapes import UNSEEN, generated
from timing import best_of, has_nuggets, mine, mine_file, nuggets, print_table, timed
from workloads import NAMES, export, flights, spec_of, workload

from sqlfuzzy.counting.planner import PLANS

OTHER_TNORMS = ["lukasiewicz", "drastic", "yager:2", "yager:3"]


def race(given):
    """Against nuggets, from the same CSV file to counted rules."""
    yield "t-norm", "table", "plan", "rules", "seconds", "GB", "nuggets: rules", "seconds", "GB", "ratio"
    for tnorm in given.tnorms:
        for each in (workload(name, given.folder) for name in given.only or NAMES):
            peers = [partial(nuggets, each.data, each.spec, tnorm)] * has_nuggets(tnorm)
            ours, *theirs = best_of(given.repeats, partial(mine_file, each, "--tnorm", tnorm), *peers)
            against = [*_figures(theirs[0]), _times(theirs[0].seconds / ours.seconds)] if theirs else [""] * 4
            yield tnorm, each.name, ours.plans, *_figures(ours), *against


def tnorms(given):
    """The other t-norms, in seconds and as a multiple of min's."""
    yield "table", "min", *OTHER_TNORMS
    for each in (workload(name, given.folder) for name in given.only or NAMES):
        runners = [partial(mine_file, each, "--tnorm", tnorm) for tnorm in ["min", *OTHER_TNORMS]]
        first, *others = (timing.seconds for timing in best_of(given.repeats, *runners))
        yield each.name, first, *(f"{seconds:.2f} ({_times(seconds / first)})" for seconds in others)


def shapes(given):
    """`auto` against each plan, on generated tables that no cost was fitted to. A plan is stopped once it is behind."""
    yield "engine", "table", "auto picks", "seconds", "best plan", "seconds", "ratio"
    for engine, name in product(given.engines, given.only or UNSEEN):
        each = generated(name, given.folder, engine)
        with servers.loaded(engine, each) as (source, _, _):
            run = partial(mine, *source, "--spec", each.spec, *each.options)
            [auto] = best_of(given.repeats, run)
            plans = [plan for plan in PLANS if plan != "layers" or (engine == "duckdb" and "min" in each.options)]
            timings = best_of(given.repeats, *(partial(run, "--plan", plan, patience=auto.seconds) for plan in plans))
        best = min([auto, *timings], key=lambda timing: timing.seconds)
        yield engine, name, auto.plans, auto.seconds, best.plans, best.seconds, _times(auto.seconds / best.seconds)


def engines(given):
    """The flights on each engine, against its direct plan, which is stopped once it is --patience times behind."""
    yield "engine", "t-norm", "plan", "rules", "seconds", "direct takes", "export and nuggets take"
    each = workload("flights", given.folder)
    for name in given.engines:
        with servers.loaded(name, each) as (source, table, engine):
            for tnorm in given.tnorms:
                run = partial(mine, *source, "--spec", each.spec, *each.options, "--tnorm", tnorm)
                [ours] = best_of(given.repeats, run)
                direct = peer = ""
                if given.patience:
                    ratio = run("--plan", "direct", patience=given.patience * ours.seconds).seconds / ours.seconds
                    direct = _times(ratio) if ratio < math.inf else f"over {given.patience:g}×"
                if name == "postgresql" and has_nuggets(tnorm):
                    exporting = servers.export_seconds(table, engine, copy := given.folder / "exported.csv")
                    peer = _times((exporting + nuggets(copy, each.spec, tnorm).seconds) / ours.seconds)
                yield name, tnorm, ours.plans, ours.rules, ours.seconds, direct, peer


def scale(given):
    """Ever more copies of the flights, from Parquet, with --memory-limit 4GB."""
    yield "rows", "t-norm", "plan", "rules", "seconds", "GB", "seconds for a million rows"
    for copies in map(int, given.only or [10, 100, 306]):
        data = export(flights(given.folder, copies), given.folder / f"flights{copies}.parquet")
        each = workload("flights", given.folder)._replace(data=data, spec=spec_of("flights", given.folder))
        for tnorm in given.tnorms:
            ours, rows = mine_file(each, "--tnorm", tnorm, "--memory-limit", "4GB"), copies * 327_346
            yield rows, tnorm, ours.plans, *_figures(ours), ours.seconds / rows * 1e6


def printing(given):
    """Printing 100,000 rules of a finished run."""
    yield "format", "seconds", "GB"
    each = workload("wine", given.folder)
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        workspace = Path(folder) / "wine.duckdb"
        options = ["--tnorm", "min", "--min-confidence", "0.3", "--workspace", workspace]
        assert mine(each.data, "--spec", each.spec, *each.options, *options).rules >= 100_000
        for form in ["csv", "json"]:
            command = [sys.executable, "-m", "sqlfuzzy", "rules", workspace, "--format", form, "--limit", 100_000]
            [ours] = best_of(given.repeats, partial(timed, command))
            yield form, ours.seconds, ours.gigabytes


def _figures(timing):
    return timing.rules, timing.seconds, timing.gigabytes


def _times(ratio):
    return f"{ratio:.1f}×"


def main():
    suites = {suite.__name__: suite for suite in (race, tnorms, shapes, engines, scale, printing)}
    about = "\n".join(f"  {name:9} {suite.__doc__}" for name, suite in suites.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=about, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", nargs="?", default="race", choices=[*suites, "all"])
    parser.add_argument("--only", nargs="+", help="the suite's tables, or numbers of copies")
    parser.add_argument("--engines", nargs="+", default=servers.available())
    parser.add_argument("--tnorms", nargs="+", default=["product", "min"], choices=["product", "min"])
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many counts")
    parser.add_argument("--patience", type=float, default=12, help="for `engines`; 0 leaves the direct plan out")
    parser.add_argument("--folder", type=Path, default=Path.home() / ".cache" / "sqlfuzzy-benchmarks")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for suite in suites.values() if given.suite == "all" else [suites[given.suite]]:
        print(f"\n{suite.__doc__}\n")
        print_table(suite(given))


if __name__ == "__main__":
    main()
