import csv
import gc
import inspect
import json
import os
import re
import signal
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from databases import ENGINES, empty_database

pytest.register_assert_rewrite("checks")

from checks import FIXTURES  # noqa: E402

from sqlfuzzy.cli.app import exit_status  # noqa: E402

# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would never see theirs.
signal.signal(signal.SIGINT, signal.default_int_handler)
DATA = Path(os.environ["SQLFUZZY_DATA"]).resolve() if os.environ.get("SQLFUZZY_DATA") else None
EMBEDDED = {"duckdb", "sqlite"}
QUICK = "not (server or browser or public_data or slow)"
FIXTURE_MARKS = {"browser": "browser", "data": "public_data"}


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """With no path, -k or -m, runs the quick tests on every core. `pytest tests` runs them all."""
    option = config.option
    if config.args_source != config.ArgsSource.ARGS and not option.keyword and not option.markexpr:
        option.markexpr = QUICK
        is_worker = hasattr(config, "workerinput")  # it comes through here too, and must start no workers of its own
        if not is_worker and getattr(option, "numprocesses", 0) is None and not option.usepdb:
            option.numprocesses = "auto"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Marks each test by what it needs, and deselects it on the engines that it is not for."""
    kept, deselected = [], []
    for item in items:
        engines = engines_used(item)
        if engines - EMBEDDED:
            item.add_marker("server")
        for fixture, mark in FIXTURE_MARKS.items():
            if fixture in item.fixturenames and fixture not in parameters(item):
                item.add_marker(mark)
        if engines <= engines_allowed(item.function):
            kept.append(item)
        else:
            deselected.append(item)
    config.hook.pytest_deselected(items=deselected)
    items[:] = kept


def pytest_collection_finish():
    """Spares the tests the collector's passes over the libraries that are now imported."""
    gc.freeze()


def parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def engines_used(item):
    """The engine that a test is given, or else those that its parameters or the name of its file name."""
    given = parameters(item)
    if "engine" in given:
        return {given["engine"]}
    words = [item.path.stem.removeprefix("test_"), *(value for value in given.values() if isinstance(value, str))]
    return set(words) & set(ENGINES)


@cache
def engines_allowed(test):
    """The engines that a test lists in an unconditional `engine.only("a", "b")`, or else all of them."""
    call = re.search(r'^    \w+\.only\(([\w", ]+)\)', inspect.getsource(test), re.MULTILINE)
    listed = re.findall(r'"(\w+)"', call[1]) if call else []
    return set(listed or ENGINES)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=ENGINES)
def engine(request, tmp_path):
    """An empty database, on each engine in turn."""
    with empty_database(request.param, tmp_path) as database:
        yield database


@pytest.fixture
def duck(tmp_path):
    with empty_database("duckdb", tmp_path) as database:
        yield database


@pytest.fixture
def patients(engine):
    """The worked example, as the table `patients`."""
    with (FIXTURES / "paper.csv").open() as file:
        rows = [{name: int(value) for name, value in row.items()} for row in csv.DictReader(file)]
    engine.create("patients", dict.fromkeys(rows[0], int), rows)
    return engine


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        return Outcome(exit_status([str(each) for each in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def data():
    """The folder of public data sets."""
    if DATA is None or not DATA.is_dir():
        pytest.skip("SQLFUZZY_DATA does not name the folder of public data")
    return DATA
