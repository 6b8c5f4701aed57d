import csv
import json
import os
import signal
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
