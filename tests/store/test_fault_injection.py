"""Whatever breaks a run, and whenever, earlier runs stay whole and nothing is left that `drop` cannot remove.

Each mishap strikes in each step of the method, and at points spread over the naming of the finished run.
With SQLFUZZY_TEST_EVERY_STATEMENT=1 it strikes before every statement that writes.
"""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from checks import FIXTURES
from databases import eventually
from fault_injection import before_each_write, before_write, ctrl_c, full_disk, kill_9, mine_in_a_process

import sqlfuzzy
from sqlfuzzy.model.errors import SqlfuzzyError

pytestmark = pytest.mark.slow
OLD = {"table": "patients", "spec": FIXTURES / "paper.toml", "min_support": 0.46, "max_length": 2, "name": "kept"}
OLD_RULES, NEW_RULES = 4, 3


def moments(engine, options):
    steps = []
    with before_each_write(lambda step, sql: steps.append(step)):
        sqlfuzzy.mine(engine.source, **options)
    if os.environ.get("SQLFUZZY_TEST_EVERY_STATEMENT"):
        return range(len(steps))
    naming = max(at for at, step in enumerate(steps) if step) + 1
    spread = range(len(steps) - 1, naming, (naming - len(steps)) // 4)
    return sorted({*spread, *([naming] if options.get("replace") else map(steps.index, steps))})


def survive(engine, replace, strike, *, cleans_up=False):
    """`strike(options, number)` mines, with a mishap before that statement."""
    sqlfuzzy.mine(engine.source, **OLD)
    before = engine.objects()
    options = OLD | {"min_confidence": 0.7} | ({"replace": True} if replace else {"name": "new"})

    def back_to_the_start():
        if replace:
            sqlfuzzy.mine(engine.source, **OLD, replace=True)
        else:
            sqlfuzzy.drop(engine.source, "new")

    numbers = moments(engine, options)
    back_to_the_start()
    left_unfinished = 0
    for number in numbers:
        strike(options, number)
        states = [(run.run, run.state) for run in sqlfuzzy.runs(engine.source)]
        whole = {name: len(sqlfuzzy.open_run(engine.source, name).rules()) for name, s in states if s == "finished"}
        done = {"kept": NEW_RULES} if replace else {"kept": OLD_RULES, "new": NEW_RULES}
        assert whole in ({"kept": OLD_RULES}, done), (number, states)
        assert engine.sql("SELECT COUNT(*) FROM kept_rules") == [(whole["kept"],)], number
        if (options["name"], "unfinished") in states:
            left_unfinished += 1
            sqlfuzzy.drop(engine.source, options["name"])
        if whole == done:
            back_to_the_start()
        assert engine.objects() == before, number
    assert engine.sql("SELECT COUNT(*) FROM patients") == [(13,)]
    assert (left_unfinished == 0) == cleans_up


@pytest.fixture(params=["new", "replace"])
def replace(request, monkeypatch):
    monkeypatch.setattr("sqlfuzzy.store.swap.SWAP_TIMEOUT_SECONDS", 0)
    return request.param == "replace"


def test_ctrl_c(patients, replace):
    def strike(options, number):
        with before_write(number, ctrl_c), pytest.raises(KeyboardInterrupt):
            sqlfuzzy.mine(patients.source, **options)

    survive(patients, replace, strike, cleans_up=True)


def skip_if_it_has_no_other_process(engine):
    if engine.name == "spark":
        pytest.skip("its session belongs to this process, so test_spark.py has these tests")
    if getattr(engine, "is_embedded", False):
        pytest.skip("the engine is inside this process")


def test_kill_9(patients, replace):
    skip_if_it_has_no_other_process(patients)

    def strike(options, number):
        assert mine_in_a_process(patients.source, options, number, kill_9) == -signal.SIGKILL

    survive(patients, replace, strike)


def test_a_lost_connection(patients, replace):
    patients.only("postgresql", "mysql", "firebird")

    def strike(options, number):
        with before_write(number, patients.end_sessions), pytest.raises(SqlfuzzyError, match="was lost"):
            sqlfuzzy.mine(patients.source, **options)

    survive(patients, replace, strike)


def test_a_full_disk(patients, replace):
    patients.only("duckdb", "sqlite")

    def strike(options, number):
        assert mine_in_a_process(patients.source, options, number, full_disk) == 3

    survive(patients, replace, strike)


@contextmanager
def a_statement_that_takes_hours(engine):
    skip_if_it_has_no_other_process(engine)
    engine.create("t", {"n": int}, [{"n": n} for n in range(300)])
    engine.sql("CREATE VIEW v AS SELECT a.n AS n FROM t a, t b, t c, t d, t e WHERE ABS(a.n-b.n+c.n-d.n+e.n) > 896")
    Path("spec.toml").write_text("[columns.n.terms]\nlow = { falling = [1, 9] }")
    announcing = (
        "import sys; sys.path[:0] = [sys.argv.pop()]; import fault_injection; from sqlfuzzy.cli.app import main\n"
        "with fault_injection.before_first('7777', lambda: print(flush=True)): main()"
    )
    arguments = ["mine", engine.source, "v", "--where", "n <> 7777", "--spec", "spec.toml"]
    command = [sys.executable, "-c", announcing, *arguments, FIXTURES.parent / "tests/support"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"\n"
            eventually(lambda: engine.name in ("duckdb", "sqlite") or engine.busy_with("7777"))
            time.sleep(0.2)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=["int", "term"])
def test_a_signal_cancels_the_statement(engine, sent):
    with a_statement_that_takes_hours(engine) as process:
        process.send_signal(sent)
        assert process.wait(30) == 130
    assert engine.name in ("duckdb", "sqlite") or not engine.busy_with("7777")
    assert engine.objects() <= {"t", "v", "sqlfuzzy_runs", "sqlfuzzy_objects"}
    assert sqlfuzzy.runs(engine.source) == []


def test_a_killed_run_leaves_no_statement_going_once_it_is_dropped(engine):
    engine.only("postgresql", "mysql", "firebird", "trino", "clickhouse")
    with a_statement_that_takes_hours(engine) as process:
        process.kill()
    sqlfuzzy.drop(engine.source, "fuzzy1")
    eventually(lambda: not engine.busy_with("7777"))
    assert engine.objects() == {"t", "v", "sqlfuzzy_runs", "sqlfuzzy_objects"}


def test_a_name_that_a_killed_run_never_took_is_not_its_own(patients):
    skip_if_it_has_no_other_process(patients)
    written = []
    with before_each_write(lambda step, sql: written.append(sql)):
        sqlfuzzy.mine(patients.source, **OLD)
    number = next(
        at for at, sql in enumerate(written) if re.match(r"(CREATE VIEW|(RENAME|ALTER) .* TO) \S*kept_rules\b", sql)
    )
    sqlfuzzy.drop(patients.source, "kept")
    for name in ("sqlfuzzy_runs", "sqlfuzzy_objects"):  # so that the same statements run again
        patients.sql(f"DROP TABLE {name}")
    assert mine_in_a_process(patients.source, OLD, number, kill_9) == -signal.SIGKILL
    patients.sql("CREATE VIEW kept_rules AS SELECT age FROM patients")
    sqlfuzzy.drop(patients.source, "kept")
    assert patients.objects() == {"patients", "kept_rules", "sqlfuzzy_runs", "sqlfuzzy_objects"}
