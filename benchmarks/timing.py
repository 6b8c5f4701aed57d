"""Times whole processes: ours, and the peer's."""

import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

# The library folder of the version of nuggets to race under each t-norm.
NUGGETS = {"product": "NUGGETS_PRODUCT", "min": "NUGGETS_MIN"}
RACE = ["--min-confidence", "0.6", "--max-consequent", "1", "--format", "json", "--limit", "20"]


class Timing(NamedTuple):
    seconds: float  # infinite if it was stopped
    gigabytes: float
    rules: int | None
    plans: str


def timed(command, patience=None, **environment):
    """After `patience` seconds the process gets a Ctrl-C."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err, env=os.environ | environment)
        alarm = threading.Timer(patience or threading.TIMEOUT_MAX, os.kill, [process.pid, signal.SIGINT])
        alarm.daemon = True
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        alarm.cancel()
        out.seek(0)
        err.seek(0)
        rules, notes = re.search(r'"rule_count": (\d+)', out.read(1000)), err.read()
    if status and not (patience and seconds >= patience):
        raise SystemExit(f"A timed process failed:\n{notes}")
    said = re.search(r"Counting plans?: (.*)", notes)
    plans = ", ".join(dict.fromkeys(re.findall(r"(?:^|then )([a-z]+)", said[1]))) if said else ""
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Timing(math.inf if status else seconds, peak, rules and int(rules[1]), plans)


def mine(*arguments, patience=None):
    return timed([sys.executable, "-m", "sqlfuzzy", "mine", *RACE, *arguments], patience)


def mine_file(workload, *options, patience=None):
    """From the CSV file, in a new workspace."""
    with tempfile.TemporaryDirectory(dir=workload.data.parent) as folder:
        where = ["--spec", workload.spec, "--workspace", Path(folder) / "workspace.duckdb"]
        return mine(workload.data, *where, *workload.options, *options, patience=patience)


def has_nuggets(tnorm):
    return bool(os.environ.get(NUGGETS[tnorm]))


def nuggets(data, spec, tnorm):
    script = Path(__file__).with_name("nuggets.R")
    command = [os.environ.get("RSCRIPT", "Rscript"), script, data, spec, tnorm, 0.02, 0.6, 4]
    return timed(command, R_LIBS=os.environ[NUGGETS[tnorm]])


def best_of(repeats, *runners):
    """The quickest timing of each runner. They take turns, so that a busy spell slows them all."""
    rounds = [[run() for run in runners] for _ in range(repeats)]
    return [min(timings, key=lambda timing: timing.seconds) for timings in zip(*rounds, strict=True)]


def print_table(rows):
    """Prints rows as Markdown, each as soon as it comes. The first is the header."""
    for n, row in enumerate(rows):
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
        if n == 0:
            print("|---" * len(row) + "|")


def _cell(value):
    return f"{value:.2f}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)
