"""What is particular to Spark, on a classic session and on one of Connect."""

import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, islice
from unittest import mock

import pytest
from checks import assert_equals_oracle
from databases import eventually, server_url
from generated import TNORMS, random_case
from spark import Spark, classic_session, connect_url

import sqlfuzzy
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.spark import SparkDatabase
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.sources.locate import locate

TERMS = {"terms": {"low": {"falling": [0, 9]}, "high": {"rising": [0, 9]}}}
SPEC = {"columns": dict.fromkeys("abc", TERMS)}
ROWS = [{"a": n % 10, "b": n % 7, "c": n * n % 10} for n in range(400)]
QUICK = {"spec": SPEC, "max_length": 2, "min_confidence": 0.3, "defer_short_list": True}


@pytest.fixture(params=["classic", "connect"])
def spark(request, tmp_path):
    server_url("spark")
    database = Spark(tmp_path, request.param)
    yield database
    database.remove()


@pytest.fixture
def table(spark):
    spark.create("t", dict.fromkeys("abc", int), ROWS)
    return spark


def before_statement(words, action):
    """Does the action once, before the first statement that has the words."""
    frame, pending = SparkDatabase._frame, [action]

    def watched(db, sql):
        if words in sql and pending:
            pending.pop()()
        return frame(db, sql)

    return mock.patch.object(SparkDatabase, "_frame", watched)


@pytest.mark.parametrize(
    ("plan", "tnorm"), [*(("cube", each) for each in TNORMS[:5]), ("layers", "min"), ("prefix", "min")]
)
def test_each_tnorm(spark, plan, tnorm):
    rows, types, spec, settings = random_case("spark 36")  # it has NULLs and awkward names, and each t-norm differs
    spark.create("t", types, rows)
    settings |= {"max_length": 3, "defer_short_list": True}
    run = sqlfuzzy.mine(spark.session, "t", spec=spec, tnorm=tnorm, plan=plan, **settings)
    assert run.levels[1]["plan"] == plan
    assert_equals_oracle(run, rows, spec)
    assert run.rule_count


def test_sparks_own_types(spark):
    values = {
        "CAST('ab' AS CHAR(4))": "ab",
        "'ab '": "ab ",
        "concat('$', '{env:HOME}\\u0000')": "${env:HOME}\0",
        "TIMESTAMP_NTZ '2024-02-29 10:20:00.500'": "2024-02-29 10:20:00.5",
        "TIMESTAMP '2024-11-03 06:30:00Z'": "2024-11-03 01:30:00",
        "DATE '2024-02-29'": "2024-02-29",
        "0.1F": "0.1",
        "20.00BD": "20",
        "1e20": "1e+20",
        "true": "true",
    }
    columns = ", ".join(f"{value} AS c{n}" for n, value in enumerate(values))
    cases = "explode(array('a', 'A')) AS letter"
    query = f"SELECT {columns}, double('nan') AS nan, letter COLLATE UTF8_LCASE AS `${{x}}` FROM (SELECT {cases})"
    spec = {name: {"categories": True} for name in (*(f"c{n}" for n in range(len(values))), "${x}")} | {"nan": TERMS}
    options = {"min_count": 1, "max_length": 1, "timezone": "America/New_York", "defer_short_list": True}
    run = sqlfuzzy.mine(spark.session, query=query, spec={"columns": spec}, **options)
    assert [item.term for each in run.itemsets() for item in each.items] == [*values.values(), "A", "a"]
    spark.sql("SET TIME ZONE 'Asia/Tokyo'")
    assert [sum(row) for row in spark.sql("SELECT * FROM fuzzy1_degrees")] == [len(values) + 1] * 2


def test_a_lent_session_comes_back_as_it_was(table):
    session = table.session
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    session.conf.set("spark.sql.parser.escapedStringLiterals", "true")
    session.conf.set("spark.sql.ansi.enabled", "false")
    session.table("t").createTempView("mine")
    table.sql(f"CREATE SCHEMA {table.place}_runs")

    def state():
        return dict(table.sql("SET")), session.catalog.currentDatabase(), table.objects(), session.getTags()

    def fail():
        raise KeyboardInterrupt

    before = state()
    run = sqlfuzzy.mine(session, f"{table.place}.t", schema=f"{table.place}_runs", **QUICK)
    assert state() == before
    with before_statement("_f2`", fail), pytest.raises(KeyboardInterrupt):
        sqlfuzzy.mine(session, "mine", schema=f"{table.place}_runs", **QUICK)
    assert state() == before
    assert [each.state for each in sqlfuzzy.runs(session, schema=f"{table.place}_runs")] == ["finished"]
    assert_equals_oracle(run, ROWS, SPEC)
    table.sql(f"DROP SCHEMA {table.place}_runs CASCADE")


def test_settings_last_until_the_last_borrower_is_done(spark):
    setting = "spark.sql.variable.substitute"
    first, second = SparkDatabase(spark.session, ()), SparkDatabase(spark.session, ())
    first.close()
    assert spark.session.conf.get(setting) == "false"
    second.close()
    assert spark.session.conf.get(setting) == "true"


def test_a_data_frame_is_mined_and_not_copied(table):
    frame = table.session.table("t").where("b < 6").cache()
    run = sqlfuzzy.mine(frame, query="SELECT * FROM data WHERE a > 0", where="c < 9", **QUICK)
    assert_equals_oracle(run, [row for row in ROWS if row["b"] < 6 and row["a"] > 0 and row["c"] < 9], SPEC)
    assert run.explain(1).source == "same"
    assert not table.objects() & {"fuzzy1_source", "fuzzy1_degrees", "sqlfuzzy_frame"}
    assert frame.storageLevel.useMemory
    with sqlfuzzy.connect(frame), pytest.raises(InputError, match="Another data frame"):
        sqlfuzzy.mine(table.session.table("t"), **QUICK)


def test_a_data_frame_of_arrays_is_refreshed_only_from_a_data_frame(spark):
    def baskets(count):
        return spark.session.range(count).selectExpr("IF(id % 4 = 0, array('a', 'b'), array('a')) AS bought")

    options = {"item": "bought", "min_support": 0.1, "defer_short_list": True}
    assert [each.support for each in sqlfuzzy.mine(baskets(4), **options).itemsets()] == [1, 0.25, 0.25]
    with pytest.raises(InputError, match="the data frame"):
        sqlfuzzy.open_run(spark.session).refresh()
    sqlfuzzy.open_run(baskets(5)).refresh()
    assert [each.support for each in sqlfuzzy.open_run(spark.session).itemsets()] == [1, 0.4, 0.4]


def test_the_source_is_read_once(table):
    """It is emptied after its first reading, which would also make Spark forget rows that were only cached."""
    with before_statement("FROM `rows_", lambda: table.empty("t")):
        run = sqlfuzzy.mine(table.session, "t", **QUICK | {"defer_short_list": False})
    assert table.sql("SELECT COUNT(*) FROM t") == [(0,)]
    assert_equals_oracle(run, ROWS, SPEC)


@pytest.mark.parametrize(
    ("count", "partitions", "join"), [(10, 1, "Broadcast"), (150_000, 3, "Broadcast"), (4_000_001, None, "SortMerge")]
)
def test_a_work_table_is_joined_by_its_real_size(spark, count, partitions, join):
    with locate(spark.session).open() as db:
        select = Sql(f"SELECT explode(sequence(1L, {count})) AS n")
        assert db.create_work_table(Ident("numbers"), {"n": "bigint"}, select) == count
        [(plan,)] = db.fetch(Sql("EXPLAIN SELECT * FROM `numbers` x JOIN `numbers` y ON x.n = y.n"))
        assert join in plan
        if partitions:
            assert len(db.fetch(Sql("SELECT DISTINCT spark_partition_id() FROM `numbers`"))) == partitions


@pytest.mark.parametrize("grouping", ["", "GROUP BY part"])
def test_the_widest_statements_are_compiled(spark, grouping):
    """The JVM only interprets a method of over 8,000 bytes."""
    spark.sql("SET spark.sql.codegen.wholeStage = true")
    spark.sql("SET spark.sql.codegen.factoryMode = CODEGEN_ONLY")
    with locate(spark.session).open() as db:
        degrees = ", ".join(f"IF(id > {n}, id / {n + 1}, NULL) AS d{n}" for n in range(12))
        db.create_work_table(Ident("degrees"), {}, Sql(f"SELECT id % 3 AS part, {degrees} FROM range(20)"))
        itemsets = islice(combinations(range(12), 4), db.dialect.max_aggregates)
        sums = ", ".join(f"SUM({' * '.join(f'd{n}' for n in each)})" for each in itemsets)
        [(code,)] = db.fetch(Sql(f"EXPLAIN CODEGEN SELECT {sums} FROM `degrees` {grouping}"))
    assert re.search(r"\*\(\d\) HashAggregate.*sum\(", code)
    sizes = [int(size) for size in re.findall(r"maxMethodCodeSize:(-?\d+)", code)]
    assert 0 < min(sizes) <= max(sizes) < 8000, sizes


def test_ctrl_c_cancels_only_our_jobs(spark):
    tracker = classic_session().sparkContext.statusTracker()
    endless = "SELECT MAX(id % 7) AS a, 1 AS b, 2 AS c FROM range(0, 1000000000000, 1, 1)"

    def theirs():
        context = classic_session().sparkContext
        context.setJobGroup("theirs", "")
        classic_session().sql(endless).collect()

    def interrupt():
        eventually(lambda: len(tracker.getActiveJobsIds()) == 2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with ThreadPoolExecutor(2) as pool:
        other = pool.submit(theirs)
        try:
            pool.submit(interrupt)
            with pytest.raises(KeyboardInterrupt):
                sqlfuzzy.mine(spark.session, query=endless, spec=SPEC)
            eventually(lambda: tracker.getActiveJobsIds() == tracker.getJobIdsForGroup("theirs")[:1])
            assert not other.done()
        finally:
            classic_session().sparkContext.cancelAllJobs()
    assert spark.objects() == set()


def test_a_swap_that_broke_off_is_finished_without_the_work_tables(table, monkeypatch):
    def broken(db, sql):
        if sql.startswith("ALTER TABLE") or failed:
            failed.append(sql)
            raise DatabaseError("The connection was lost.")
        return frame(db, sql)

    frame, failed = SparkDatabase._frame, []
    sqlfuzzy.mine(table.session, "t", name="r", **QUICK | {"max_length": 1})
    with mock.patch.object(SparkDatabase, "_frame", broken), pytest.raises(DatabaseError, match="unfinished"):
        sqlfuzzy.mine(table.session, "t", name="r", replace=True, **QUICK)
    monkeypatch.setattr("sqlfuzzy.store.swap.SWAP_TIMEOUT_SECONDS", 0)
    assert_equals_oracle(sqlfuzzy.open_run(table.session, "r"), ROWS, SPEC)
    assert table.sql("SELECT MAX(length) FROM r_itemsets") == [(2,)]


def test_two_sessions_share_a_catalog(table):
    sqlfuzzy.mine(table.session, "t", **QUICK | {"max_length": 1})
    assert len(sqlfuzzy.runs(table.session)) == 1
    sqlfuzzy.drop(classic_session(), "fuzzy1", schema=table.place)
    assert sqlfuzzy.runs(table.session) == []


def test_rows_that_are_added_to_the_catalog_at_once_all_arrive(spark):
    with locate(spark.session).open() as db:
        log = db.ident("sqlfuzzy_objects")
        db.run("engines/statements/create_table", name=log, layout={"n": "integer"})
        db.execute_all([db.render.sql.insert_values(log, [Sql(n)]) for n in range(16)])
    assert spark.sql("SELECT n FROM sqlfuzzy_objects ORDER BY n") == [(n,) for n in range(16)]


def test_a_data_frame_is_mined_in_a_workspace(table):
    assert_equals_oracle(sqlfuzzy.mine(table.session.table("t"), workspace="runs.duckdb", **QUICK), ROWS, SPEC)
    assert table.objects() == {"t"}


def test_bad_places_and_values_are_the_users_faults(spark):
    with pytest.raises(InputError, match=r"catalog\.schema"):
        sqlfuzzy.mine(spark.session, "t", schema="a.b.c")
    with pytest.raises(InputError, match="nowhere"):
        sqlfuzzy.mine(spark.session, query="SELECT 1 AS a, 2 AS b, 3 AS c", spec=SPEC, schema="nowhere")
    spark.create("t", {"a": str}, [{"a": "one"}])
    with pytest.raises(InputError, match=r"'one'.* cannot be cast") as raised:
        sqlfuzzy.mine(spark.session, query="SELECT CAST(a AS DOUBLE) AS a, 2 AS b, 3 AS c FROM t", spec=SPEC)
    assert "\n" not in str(raised.value)


def test_a_url_on_the_command_line(table, cli):
    if not isinstance(table.source, str):
        pytest.skip("it is for Connect")
    place = ["--schema", table.place]
    mined = cli("mine", connect_url(), f"{table.place}.t", *place, "--max-length", 2, "--format", "json", "--limit", 3)
    assert mined.json()["rule_count"] == table.sql("SELECT COUNT(*) FROM fuzzy1_rules")[0][0] > 0
    assert cli("drop", table.source, "--run", "fuzzy1").status == 0
    assert table.objects() == {"t", "sqlfuzzy_runs", "sqlfuzzy_objects"}  # so the session that it names lives on


def test_bad_urls_show_no_token():
    server_url("spark")
    with socket.socket() as ours:  # bound and not listening, so it refuses
        ours.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(DatabaseError, match=f"Cannot connect to {address}") as refused:
            sqlfuzzy.runs(f"{address}/;token=hunter2")
        with pytest.raises(InputError, match="Cannot read the URL") as unread:
            sqlfuzzy.runs(f"{address}/;hunter2")
    assert "hunter2" not in f"{refused.value}{unread.value}"
