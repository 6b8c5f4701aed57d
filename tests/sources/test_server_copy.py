"""With --workspace, a server is only read, only the mined columns leave it, and the file keeps no rows."""

import datetime
import os
from pathlib import Path

import duckdb
import pytest
from fault_injection import before_each_write

import sqlfuzzy
from sqlfuzzy import InputError
from sqlfuzzy.engines.alchemy import AlchemyDatabase

TYPES = {"id": int, "n": int, "x": float, "town": str, "day": datetime.date, "at": datetime.datetime, "ok": bool}
TYPES |= {"secret": str}
ROWS = [
    {
        "id": n,
        "n": n % 40 if n % 7 else None,
        "x": n % 3 * 2 + n % 11 / 8,
        "town": ["Köln", "it's", "NA"][n % 3],
        "day": datetime.date(2024, 1 + n % 2, 1 + n % 20),
        "at": datetime.datetime(2024, 3, 1, n % 24, 30),
        "ok": n % 3 > 0,
        "secret": f"s{n % 2}",
    }
    for n in range(120)
]
COPIED = {"workspace": "w.duckdb"}
SPEC = {"columns": {"big": {"from": "x", "terms": {"high": {"rising": [0, 5]}}}, "ok": {"categories": True}}}


def supports(run):
    return {frozenset(map(str, each.items)): each.support for each in run.itemsets()}


@pytest.fixture
def fetched(monkeypatch):
    """Each SELECT whose rows left the server for a copy."""
    selects, stream = [], AlchemyDatabase.stream

    def watched(db, sql):
        if " AS c1" in sql:
            selects.append(str(sql).partition("\nFROM ")[0].lower())
        return stream(db, sql)

    monkeypatch.setattr(AlchemyDatabase, "stream", watched)
    return selects


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": "secret", "where": "secret = 's1'"},
        {"exclude": "secret", "holdout": 0.3},
        {"columns": "x,day_month", "target": "town=NA"},
        {"columns": "x,town", "mean": "n", "weight": "id"},
        {"columns": "x,town", "missing": "NA", "where": "n > 9"},
        {"spec": SPEC},
        {"basket": "n", "item": "town"},
        {"item": "town,ok"},
    ],
    ids=lambda options: "-".join(options),
)
def test_a_copy_gives_the_same_run(engine, options, fetched):
    engine.only("postgresql", "mysql", "firebird", "clickhouse")
    engine.create("t", TYPES, ROWS)
    options = {"min_support": 0.1, "max_length": 2, **options}
    copied = sqlfuzzy.mine(engine.source, "t", **COPIED, **options)
    assert engine.objects() == {"t"}
    assert supports(copied) == pytest.approx(supports(sqlfuzzy.mine(engine.source, "t", **options)))
    assert supports(copied)
    assert len(fetched) == 1
    truths = [sqlfuzzy.open_run(engine.source, **place).explain(1).to_dict()["truths"] for place in (COPIED, {})]
    assert truths[0] == pytest.approx(truths[1])
    assert fetched == [fetched[0]] * 2
    assert "secret" not in fetched[0]


@pytest.mark.parametrize(
    ("engines", "kind", "literals"),
    [
        ("postgresql mysql", "DECIMAL(6, 2)", ["1.50", "20.00"]),
        ("postgresql mysql", "DECIMAL(18, 0)", ["900719925474099301", "900719925474099302"]),
        ("postgresql mysql", "DECIMAL(20, 1)", ["900719925474099301", "900719925474099302"]),
        ("postgresql", "NUMERIC", ["900719925474099301", "900719925474099302"]),
        ("postgresql mysql", "FLOAT4", ["0.1", "1234567"]),
        ("postgresql mysql", "CHAR(5)", ["'ab'", "'AB'"]),
        ("postgresql mysql", "TIME", ["'01:02:03'", "'23:00:00'"]),
        ("postgresql", "TIMESTAMPTZ", ["'2024-02-29 23:30:00+09'", "'1999-12-31 00:00:00+00'"]),
        ("postgresql", "DATE", ["'2024-02-29'", "'infinity'"]),
        ("mysql", "BIT(1)", ["1", "0"]),
    ],
)
def test_categories_are_those_of_the_server(engine, engines, kind, literals):
    engine.only("postgresql", "mysql")
    engine.only(*engines.split())
    engine.create("t", {"x": kind}, [])
    engine.sql(f"INSERT INTO t VALUES ({'), ('.join(literals)})")
    options = {"spec": {"columns": {"x": {"categories": True}}}, "timezone": "Asia/Tokyo"}
    there = supports(sqlfuzzy.mine(engine.source, "t", **options))
    assert supports(sqlfuzzy.mine(engine.source, "t", **COPIED, **options)) == there


def test_a_zero_date_is_missing(engine):
    engine.only("mysql")
    engine.create("t", {"x": datetime.date}, [{"x": "2024-02-29"}, {"x": "0000-00-00"}])
    spec = {"columns": {"x": {"part": "year", "terms": {"any": {"between": [0, 3000]}}}}}
    assert supports(sqlfuzzy.mine(engine.source, "t", spec=spec, **COPIED)) == {frozenset(["x is any"]): 0.5}


def test_long_decimal_keys_stay_apart(engine):
    engine.only("postgresql")
    engine.create(
        "t", {"sale": "NUMERIC", "good": str}, [{"sale": 2**60 + n // 2, "good": "abac"[n]} for n in range(4)]
    )
    run = sqlfuzzy.mine(engine.source, "t", basket="sale", item="good", **COPIED)
    assert run.rows == 2
    scores = run.apply("t", rule=list(run.rules()), into="scores")
    assert {int(key) for key, *_ in scores.read()} == {2**60, 2**60 + 1}


def test_arrays_are_baskets_and_names_that_differ_in_case_are_refused(engine):
    engine.only("postgresql")
    engine.sql("""CREATE TABLE t AS SELECT ARRAY['tea', 'it''s'] AS goods, 1 AS a, 2 AS "A" """)
    assert len(supports(sqlfuzzy.mine(engine.source, "t", item="goods", **COPIED))) == 3
    with pytest.raises(InputError, match="cannot tell the columns a, A apart"):
        sqlfuzzy.mine(engine.source, "t", **COPIED)
    run = sqlfuzzy.mine(engine.source, "t", spec={"columns": {"A": {"categories": True}}}, **COPIED)
    assert supports(run) == {frozenset(["A is 2"]): 1}


@pytest.fixture
def reader(engine):
    """The URL of a role that may only read the table t."""
    engine.only("postgresql")
    name = f"reader_{os.urandom(4).hex()}"
    engine.create("t", TYPES, ROWS)
    engine.sql(f"CREATE ROLE {name} LOGIN PASSWORD 'word'")
    engine.sql(f"GRANT USAGE ON SCHEMA {engine.place} TO {name}; GRANT SELECT ON t TO {name}")
    yield engine.url.set(username=name, password="word")
    engine.sql(f"DROP OWNED BY {name}; DROP ROLE {name}")


def test_the_errors_of_who_cannot_write_name_the_option(engine, reader):
    engine.only("postgresql")
    replica = engine.url.update_query_dict({"options": f"{reader.query['options']} -cdefault_transaction_read_only=on"})
    for url in (reader, replica):
        with pytest.raises(InputError, match="--workspace FILE"):
            sqlfuzzy.mine(url, "t")
        with pytest.raises(InputError, match="--workspace FILE"):
            sqlfuzzy.fit(url, "t", target="ok")
        with pytest.raises(InputError, match="--workspace FILE"):
            sqlfuzzy.compare(url, "t", a="n > 9")
        assert sqlfuzzy.mine(url, "t", **COPIED).rows == len(ROWS)


def test_the_later_commands_fetch_only_the_runs_columns(engine, reader, cli, fetched):
    engine.only("postgresql")
    table = f"{engine.place}.t"

    def run(command, *arguments):
        outcome = cli(command, reader.render_as_string(hide_password=False), *arguments, "--workspace", "w.duckdb")
        assert outcome.status == 0, outcome.err
        assert not {"changed", "longer"} & set(outcome.err.split())
        return outcome

    run("mine", table, "--columns", "x,n", "--target", "ok", "--appended-by", "id")
    for command in ("rules", "itemsets", "sql", "runs"):
        run(command)
    assert len(fetched) == 1
    assert "truth_dienes" in run("rules", "--truths", "--format", "csv").out
    assert run("explain", 1, "--format", "json").json()["truths"]
    run("explore", "-o", "page.html")
    assert len(fetched) == 4
    scores = run("apply", table, "--key", "id", "--into", "scores", "--predict", "--format", "json").json()["rows"]
    assert [row["predicted"] for row in scores] == [str(row["ok"]).lower() for row in ROWS]
    assert {rule["status"] for rule in run("recheck", table, "--format", "json").json()["rules"]} == {"holds"}
    engine.insert("t", [list({**row, "id": row["id"] + 1000}.values()) for row in ROWS[:30]])
    assert run("recheck", "--where", "id >= 1000", "--format", "json").json()["rows"] == 30
    assert run("refresh", "--format", "json").json()["rows"] == 150
    assert run("explain", 1, "--format", "json").json()["truths"]
    run("fit", table, "--columns", "x,n", "--target", "ok")
    run("suggest", table, "--columns", "x")
    assert run("compare", table, "--columns", "x", "--a", "n > 9", "--format", "json").json()["a"]["rows"] > 50
    run("drop", "--run", "fuzzy1")
    assert [select for select in fetched if "secret" in select or "town" in select] == []
    assert engine.objects() == {"t"}


def test_what_needs_the_rows_in_the_file_is_refused(engine):
    engine.only("postgresql")
    engine.create("t", TYPES, ROWS)
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, **COPIED)
    with pytest.raises(InputError, match="--keep-view"):
        sqlfuzzy.mine(engine.source, "t", keep_view=True, **COPIED)
    with pytest.raises(InputError, match="--view"):
        run.apply("t", key="id", into="scores", view=True)
    with pytest.raises(InputError, match="Give its URL"):
        sqlfuzzy.open_run("w.duckdb").refresh()
    assert len(sqlfuzzy.open_run("w.duckdb").rules()) == run.rule_count > 0
    engine.update("t", "x", 0)
    with pytest.raises(InputError, match="has changed"):
        run.truths([1])


@pytest.mark.slow
@pytest.mark.parametrize("make", [sqlfuzzy.mine, sqlfuzzy.fit])
def test_no_row_is_ever_written_to_the_file_or_its_log(engine, make):
    engine.only("postgresql")
    noise = "md5(n::text) || md5(n::text || 'a') || md5(n::text || 'b')"
    engine.sql(f"CREATE TABLE t AS SELECT random() AS x, n % 2 AS y, {noise} AS z FROM generate_series(1, 100000) n")
    spec = {"columns": {"x": {"terms": {"high": {"rising": [0, 1]}}}, "y": {"categories": True}}}
    spec["columns"]["z"] = {"terms": {"none": {"values": ["none"]}}}
    sizes = []

    def measure(*_):
        sizes.append(sum(path.stat().st_size for path in Path().glob("w.duckdb*") if path.is_file()))

    with before_each_write(measure):
        make(engine.source, "t", spec=spec, target="y", **COPIED)
    measure()
    # The digits of z alone cannot be stored in less than 4.8 MB.
    assert max(sizes) < 4_500_000
    assert [path.name for path in Path().iterdir()] == ["w.duckdb"]
    with duckdb.connect("w.duckdb") as workspace:
        for (name,) in workspace.sql("SHOW TABLES").fetchall():
            assert workspace.sql(f"SELECT COUNT(*) FROM {name}").fetchall()[0][0] < 500
