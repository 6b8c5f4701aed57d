"""Fits an engine's `Costs` to the time that each plan takes on generated tables, and prints them.

python benchmarks/calibrate.py FOLDER ENGINE… It needs scipy.
"""

import contextlib
import copy
import io
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy
import servers
from scipy.optimize import least_squares
from shapes import FITTED, generated

from sqlfuzzy.cli.app import exit_status
from sqlfuzzy.counting.multilevel import MultiLevelPlan
from sqlfuzzy.counting.planner import NAMED_DEPTH
from sqlfuzzy.mining import apriori

UNITS = ["statement", "aggregate", "value", "degree", "stored", "scanned", "joined", "merged"]
MAX_SECONDS = 2  # a level that is forecast to take longer is left out
STEP = 1 + 1e-7  # small enough to leave a cube's statements as they are
PULL = 0.7  # towards the present costs, which keeps one that the tables say little about where it is


class EnoughError(BaseException):
    """Ends a run that has no more to show."""


def seconds_by_unit(plan, k, candidates):
    """The part of a plan's estimate that comes from each unit."""

    def estimate(**costs):
        task = copy.copy(plan.task)
        task.costs = task.costs._replace(**costs)
        if isinstance(plan, MultiLevelPlan):
            return type(plan)(task).cost(k, candidates)
        other = copy.copy(plan)
        other.task = task
        return other.cost(k, candidates)

    base = estimate()
    return [(estimate(**{unit: getattr(plan.task.costs, unit) * STEP}) - base) / (STEP - 1) for unit in UNITS]


def observe(engine, folder):
    """Returns the engine's costs, and for each level that was counted its name, its estimate's parts and its time."""
    observed, costs, checking = [], [], apriori.checking

    def timed_checking(job, data, search, planner, level):
        plan, k = planner._named, level.k
        if isinstance(plan, MultiLevelPlan):
            k = min(plan.task.max_length, NAMED_DEPTH)
        if not level.candidate_count or not plan.can_count(k) or getattr(plan, "depth", 0):
            raise EnoughError
        parts = seconds_by_unit(plan, k, level.candidate_count)
        if sum(parts) > MAX_SECONDS:
            raise EnoughError
        started = time.perf_counter()
        checking(job, data, search, planner, level)
        observed.append((f"{name} {plan.name} {k}", parts, time.perf_counter() - started))
        costs.append(plan.task.costs)

    for name in FITTED:
        each = generated(name, folder, engine)
        with servers.loaded(engine, each) as (source, _, _), patch.object(apriori, "checking", timed_checking):
            for plan in ["direct", "prefix", "cube", "layers"]:
                arguments = ["mine", *source, "--spec", each.spec, *each.options, "--plan", plan, "--format", "json"]
                silent = io.StringIO()
                with (
                    contextlib.suppress(EnoughError),
                    contextlib.redirect_stdout(silent),
                    contextlib.redirect_stderr(silent),
                ):
                    exit_status(list(map(str, [*arguments, "--limit", 1])))
    return costs[0], observed


def main():
    folder, *engines = sys.argv[1:]
    for engine in engines:
        costs, observed = observe(engine, Path(folder))
        names, parts, seconds = zip(*observed, strict=True)

        def errors(logs, parts=parts, seconds=seconds):
            return numpy.r_[numpy.log(numpy.dot(parts, numpy.exp(logs)) / seconds), PULL * logs]

        factors = numpy.exp(least_squares(errors, numpy.zeros(len(UNITS))).x)
        for name, row, taken in zip(names, parts, seconds, strict=True):
            print(f"{name:24} took {taken:6.3f}, estimate {sum(row):6.3f}, fitted {numpy.dot(row, factors):6.3f}")
        fitted = (f"{unit}={getattr(costs, unit) * factor:.2g}" for unit, factor in zip(UNITS, factors, strict=True))
        print(f"{engine}: Costs({', '.join(fitted)})", flush=True)


if __name__ == "__main__":
    main()
