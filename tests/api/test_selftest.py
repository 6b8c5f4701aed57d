"""`selftest` passes on a sound engine, fails on a broken one, and leaves no trace."""

import csv
import io
import re
from pathlib import Path

import jinja2
import pytest
from checks import FIXTURES
from fault_injection import before_each_write, before_write, ctrl_c

import sqlfuzzy
from sqlfuzzy.api.conformance.checks import _Traps


def with_status(result, status):
    return {each.check for each in result.checks if each.status == status}


@pytest.fixture
def override(monkeypatch):
    """Adds a macro to the end of an engine's file, where it replaces any of that name."""

    def add(engine, macro):
        read = jinja2.PackageLoader.get_source

        def get_source(loader, environment, name):
            source, *rest = read(loader, environment, name)
            return source + macro if name == f"engines/{engine}.sql.j2" else source, *rest

        monkeypatch.setattr(jinja2.PackageLoader, "get_source", get_source)

    return add


@pytest.mark.slow
def test_it_passes_and_leaves_nothing(engine):
    result = sqlfuzzy.selftest(engine.source)
    assert [each for each in result.checks if each.status == "failed"] == []
    assert all(
        re.search("NaN|(prefix|layers|cube|masks|bitmaps) plan", name) for name in with_status(result, "skipped")
    )
    assert len(with_status(result, "ok")) >= 22
    assert engine.objects() == set()


@pytest.mark.slow
def test_the_users_runs_and_catalog_stay_as_they_were(patients):
    patients.only("duckdb", "sqlite", "postgresql", "mysql")

    def state():
        return patients.objects(), [patients.sql(f"SELECT * FROM sqlfuzzy_{name}") for name in ("runs", "objects")]

    sqlfuzzy.mine(patients.source, "patients")
    before, written = state(), []
    with before_each_write(lambda _, sql: written.append(sql)):
        assert sqlfuzzy.selftest(patients.source).passed
    assert state() == before
    assert [sql for sql in written if re.search("sqlfuzzy_(runs|objects)|fuzzy1|patients", sql)] == []


@pytest.mark.parametrize(
    ("macro", "failing"),
    [
        ("{% macro least(values) %}LEAST({{ values|join }}, 0.4){% endmacro %}", "min, by the direct plan"),
        ("{% macro number(x, kind) %}CAST({{ x }} AS DOUBLE){% endmacro %}", "NaN is missing"),
        ("{% macro category(x, kind) %}TRIM({{ x }}){% endmacro %}", "texts that a collation merges stay apart"),
        ("{% macro weekday(x) %}EXTRACT(DOW FROM {{ x }}){% endmacro %}", "the parts of a date"),
        ("{% macro bit_count(word) %}1{% endmacro %}", "baskets, by the bitmaps plan"),
        ("{% macro bit_and(x, y) %}no_such({{ x }}){% endmacro %}", "product, by the cube plan"),
        ("{% macro bit_and(x, y) %}{{ undefined_name }}{% endmacro %}", "baskets, by the masks plan"),
    ],
)
@pytest.mark.slow
def test_a_broken_override_fails_its_check_and_not_all(duck, override, macro, failing):
    override("duckdb", macro)
    result = sqlfuzzy.selftest(duck.source)
    assert not result.passed
    assert failing in with_status(result, "failed")
    assert {"nothing is left behind", "baskets, by the lists plan"} <= with_status(result, "ok")
    assert duck.objects() == set()


@pytest.mark.slow
def test_the_report_of_a_failure(cli, override):
    override("duckdb", "{% macro number(x, kind) %}CAST({{ x }} AS DOUBLE){% endmacro %}")
    outcome = cli("selftest", FIXTURES / "paper.csv")
    assert outcome.status == 1
    assert (
        "FAILED   NaN is missing\n         expected: x is high: 0.5\n         got:      x is high: 1.0\n" in outcome.out
    )
    assert re.match(r"sqlfuzzy \d\S+\npython   3\S+ on \w+\nengine   duckdb \d", outcome.out)
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_csv_and_json(duck, cli):
    document = cli("selftest", duck.source, "--format", "json").json()
    rows = list(csv.DictReader(io.StringIO(cli("selftest", duck.source, "--format", "csv").out)))
    assert document["passed"]
    assert [(row["check"], row["status"]) for row in rows] == [(each["check"], "ok") for each in document["checks"]]
    assert rows[0]["engine"] == document["versions"]["engine"]


@pytest.mark.slow
def test_ctrl_c_leaves_nothing(engine):
    engine.only("sqlite", "postgresql", "mysql")
    written = []
    with before_each_write(lambda _, sql: written.append(sql)):
        sqlfuzzy.selftest(engine.source)
    for number in [0, 1, 2, 3, *range(20, len(written), len(written) // 8), len(written) - 3]:
        with before_write(number, ctrl_c), pytest.raises(KeyboardInterrupt):
            sqlfuzzy.selftest(engine.source)
        assert engine.objects() == set(), number


def test_the_report_names_no_host_user_or_path(engine, cli, monkeypatch):
    engine.only("sqlite", "postgresql", "mysql")
    private = ["/srv/ana/shop.db", r"C:\Users\ana\shop.db", "'ana'@'db.example'", "10.1.2.3", "fe80::1", engine.source]
    if url := getattr(engine, "url", None):
        private += [url.host, url.username, engine.place]

    def fail(self):
        raise RuntimeError(f"refused for {' and '.join(private)} in {Path.cwd()}")

    monkeypatch.setattr(_Traps, "nan", fail)
    out = cli("selftest", engine.source).out
    assert "RuntimeError: refused for ***" in out
    assert [name for name in [*private, "ana", str(Path.cwd())] if name in out] == []


def test_a_place_that_takes_no_table_is_an_error_and_not_a_report(engine, cli):
    engine.only("duckdb", "postgresql", "mysql")
    outcome = cli("selftest", engine.source, "--schema", "nowhere")
    assert (outcome.status, outcome.out) == (2, "")
    assert "Cannot create a table here" in outcome.err
