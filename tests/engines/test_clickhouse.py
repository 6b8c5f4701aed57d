"""ClickHouse's own traps: where its SQL or its driver differs from the standard, a run must not."""

import re

import pytest
import sqlalchemy as sa
from checks import FIXTURES, assert_equals_oracle
from databases import empty_database
from fault_injection import before_each_write

import sqlfuzzy
from sqlfuzzy.engines.clickhouse import with_plain_names
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.errors import DatabaseError, InputError
from sqlfuzzy.sources.locate import locate

PAPER = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "max_length": 2}
RISING = {"terms": {"high": {"rising": [0, 4]}}}
CATEGORIES = {"categories": True}


@pytest.fixture
def engine(tmp_path):
    with empty_database("clickhouse", tmp_path) as database:
        yield database


def supports(source, columns, **options):
    options = {"table": None if "query" in options else "t", "min_support": 1e-6, "max_length": 1} | options
    run = sqlfuzzy.mine(source, spec={"columns": columns}, **options)
    return {each.items[0].term: each.support for each in run.itemsets()}


@pytest.mark.parametrize(
    "marked",
    [
        "SELECT a.x< AS x>, b.x, b.y< AS y> FROM a, b",
        "SELECT DISTINCT a.`x`< AS `x`> FROM (SELECT b.x< AS x>\nFROM b) a",
        "SELECT f(1, a.x, 2), [1, a.y, 2], a.z + 1, a.w AS v FROM a, d.t, b GROUP BY 1, a.x, a.y",
        r"SELECT 'it\'s, a.x, ', `, a.x, ` FROM a",
        "(/* yours */ SELECT a.x, ')', $$)$$, (1) -- it's )\n, a.y FROM a) UNION ALL SELECT b.x< AS x> FROM b",
    ],
)
def test_only_our_selected_columns_are_renamed(marked):
    assert with_plain_names(re.sub("<.*?>", "", marked)) == re.sub("[<>]", "", marked)


@pytest.mark.parametrize("scheme", ["clickhouse", "clickhousedb", "clickhousedb+connect"])
def test_each_scheme(patients, cli, scheme):
    url = patients.url.set(drivername=scheme).render_as_string(hide_password=False)
    assert cli("mine", url, "patients", "--spec", PAPER["spec"], "--min-support", 0.46, "--max-length", 2).status == 0
    assert patients.sql("SELECT COUNT(*) FROM fuzzy1_rules") == [(4,)]


def test_columns_with_our_own_names_are_not_shadowed_for_any_reader(engine):
    rows = [{"x2": 1.0, "x1": 3.0, "d1": 2.0, "y": "u"}, {"x2": 4.0, "x1": 0.0, "d1": 4.0, "y": "v"}] * 10
    engine.create("t", {"x2": float, "x1": float, "d1": float, "y": str, "id": int}, [])
    engine.insert("t", [[*row.values(), n] for n, row in enumerate(rows)])
    spec = {"columns": {"x2": RISING, "x1": RISING, "d1": RISING, "y": CATEGORIES}}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec)
    assert_equals_oracle(run, rows, spec)
    assert set(engine.sql("SELECT * FROM fuzzy1_degrees")) == {(0.25, 0.75, 0.5, 1, 0), (1, 0, 1, 0, 1)}
    scoring = {"key": "id", "rule": run.rules()}
    stored = list(run.apply("t", into="stored", **scoring).read())
    run.apply("t", into="live", view=True, **scoring)
    assert sorted(engine.sql("SELECT * FROM live")) == sorted(engine.sql(run.to_sql("t", **scoring))) == stored


def test_the_views_of_a_run_need_no_settings_of_their_reader(patients):
    sqlfuzzy.mine(patients.source, "patients", **PAPER)
    assert patients.sql("SELECT getSetting('join_use_nulls')") == [(False,)]
    assert ("age is old",) in patients.sql("SELECT items FROM fuzzy1_itemsets")
    joined = "SELECT antecedent, consequent, item FROM fuzzy1_rules JOIN fuzzy1_rule_items USING rule"
    assert {item for *rule, item in patients.sql(joined) if rule == ["age is old", "sugar is normal"]} == {3, 6}


@pytest.mark.parametrize("way", ["query", "view"])
def test_the_users_sql_means_what_it_does_in_their_own_client(engine, way):
    engine.sql("CREATE TABLE t ENGINE = Memory AS SELECT number AS x FROM numbers(2)")
    # Here y is 10 or 11, as the alias hides the column, and a row with no match gets 0. The last column is `b.x`.
    query = "SELECT t.x + 10 AS x, x AS y, b.z, b.x FROM t LEFT JOIN (SELECT 1 AS x, 7 AS z) b ON b.x = t.x -- it's"
    engine.sql(f"CREATE VIEW v AS {query}")
    source = {"query": query} if way == "query" else {"table": "v"}
    columns = dict.fromkeys(["y", "z", "b.x"], CATEGORIES)
    assert supports(engine.source, columns, **source) == dict.fromkeys(["10", "11", "0", "7", "1"], 0.5)
    assert sorted(map(sum, engine.sql("SELECT * FROM fuzzy1_degrees"))) == [3, 3]


def test_an_accounts_settings_do_not_change_the_result(patients):
    settings = {
        "join_default_strictness": "ANY",
        "count_distinct_implementation": "uniq",
        "empty_result_for_aggregation_by_empty_set": "1",
        "use_query_cache": "1",
        "query_cache_nondeterministic_function_handling": "ignore",
        "query_cache_system_table_handling": "ignore",
        "query_limit": "2000",
        "async_insert": "1",
        "wait_for_async_insert": "0",
    }
    url = patients.url.update_query_dict(settings).render_as_string(hide_password=False)
    found, expected = (sqlfuzzy.mine(each, "patients", **PAPER).rules() for each in (url, patients.source))
    assert list(found) == list(expected)
    assert len(found) == 4


def test_a_limit_that_would_cut_the_rows_short_is_an_error(engine):
    engine.sql("CREATE TABLE t AS SELECT number AS x FROM numbers(200000)")
    limited = engine.url.update_query_dict({"max_rows_to_read": "100000", "read_overflow_mode": "break"})
    with pytest.raises(sqlfuzzy.SqlfuzzyError, match="Limit for rows"):
        supports(limited.render_as_string(hide_password=False), {"x": RISING})


def test_a_lent_connection_keeps_its_settings_and_names_the_database(patients):
    asking = "SELECT name, value FROM system.settings WHERE changed"
    lent = patients.alchemy(poolclass=sa.NullPool)
    with lent.connect() as connection:
        before = connection.exec_driver_sql(asking).all()
        assert len(sqlfuzzy.mine(connection, "patients", timezone="Asia/Tokyo", **PAPER).rules()) == 4
        assert connection.exec_driver_sql(asking).all() == before
    with sa.create_engine(lent.url._replace(database=None), poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql(f"USE {patients.place}")
        assert sqlfuzzy.mine(connection, "patients", **PAPER).name == "fuzzy2"


def test_work_tables_keep_null_and_have_room_for_larger_numbers(engine):
    layout = {"a": "integer", "b": "bigint", "c": "double", "d": "text"}
    with locate(engine.source).open() as db:
        sql, table = db.render.sql, Ident("work")
        assert db.create_work_table(table, layout, Sql("SELECT 1 AS a, 1 AS b, NULL AS c, NULL AS d")) == 1
        values = db.render.join([70000, sql.quotient(2**62 + 3, 2), sql.to_double(None), sql.to_text(Sql("NULL + 1"))])
        assert db.run("engines/statements/insert", table=table, select="SELECT " + values) == 1
        assert db.fetch(Sql("SELECT * FROM work ORDER BY a")) == [(1, 1, None, None), (70000, 2**61 + 1, None, None)]
        assert db.fetch(Sql("SELECT SUM(a), MAX(b) FROM work WHERE a = 0")) == [(None, None)]


def test_rows_get_the_same_numbers_at_each_reading(engine):
    with locate(engine.source).open() as db:
        db.create_work_table(Ident("work"), {"x": "bigint"}, Sql("SELECT number AS x FROM numbers(2000000)"))
        numbered = "SELECT x, " + db.render.sql.row_number() + Sql(" AS n FROM work WHERE cityHash64(toString(x)) <> 0")
        assert db.fetch(Sql("SELECT countIf(x + 1 <> n), count() FROM (") + numbered + ")") == [(0, 2000000)]


def test_a_statement_may_be_long(engine):
    values = [f"{n:04}" + "x" * 100 for n in range(3000)]
    engine.create("t", {"x": str}, [{"x": values[0]}, {"x": "other"}])
    assert supports(engine.source, {"x": {"terms": {"listed": {"values": values}}}}) == {"listed": 0.5}


@pytest.mark.parametrize(
    ("kind", "literals", "terms"),
    [
        ("LowCardinality(Nullable(String))", ["'a'", r"'\xFF\x00'"], ["a", "FF00"]),
        ("FixedString(5)", ["'ab'", r"'a\0b'"], ["ab", "a\0b"]),
        ("Enum('sad', 'ok')", ["'ok'", "'sad'"], ["ok", "sad"]),
        ("UInt64", ["18446744073709551615", "0"], ["18446744073709551615", "0"]),
        ("Int128", [f"'{-(2**100)}'", "1"], [str(-(2**100)), "1"]),
        ("IPv4", ["'10.0.0.1'", "'10.0.0.2'"], ["10.0.0.1", "10.0.0.2"]),
        ("DateTime64(3, 'Asia/Tokyo')", ["'2024-01-01 09:00:00'", "'2024-01-01 09:00:10.5'"],
         ["2024-01-01 00:00:00", "2024-01-01 00:00:10.5"]),
    ],
)  # fmt: skip
def test_its_own_types_as_categories_and_as_baskets(engine, kind, literals, terms):
    engine.client.set_client_setting("data_type_default_nullable", 0)
    engine.sql(f"CREATE TABLE t (x {kind}, y ALIAS x)")
    engine.sql(f"INSERT INTO t VALUES ({'), ('.join(literals)})")
    assert supports(engine.source, {"x": CATEGORIES}) == dict.fromkeys(terms, 0.5)
    run = sqlfuzzy.mine(engine.source, "t", basket="y", item="x", min_count=1)
    assert (run.rows, sorted(item.column for item in run.items())) == (2, sorted(terms))


@pytest.mark.parametrize("kind", ["Time", "Time64(3)"])
def test_a_time_of_day_has_its_parts(engine, kind):
    engine.create("t", {"x": kind}, [{"x": "23:58:59"}, {"x": None}])
    parts = {"hour": 23, "minute": 58}
    columns = {part: {"from": "x", "part": part, "terms": {part: {"between": [n, n]}}} for part, n in parts.items()}
    assert supports(engine.source, columns) == dict.fromkeys(parts, 0.5)


def test_work_tables_may_be_on_disk(patients):
    on_disk = patients.url.update_query_dict({"default_temporary_table_engine": "Log"})
    source = on_disk.render_as_string(hide_password=False)
    assert len(sqlfuzzy.mine(source, "patients", **PAPER).rules()) == 4
    with locate(source).open() as db:
        db.create_work_table(Ident("work"), {"x": "integer"}, None)
        assert db.fetch(Sql("SELECT engine FROM system.tables WHERE is_temporary")) == [("Log",)]


def test_arrays_are_baskets(engine):
    engine.client.set_client_setting("data_type_default_nullable", 0)
    engine.sql("CREATE TABLE t (goods Array(Nullable(UInt8)))")
    engine.sql("INSERT INTO t VALUES ([1, 2]), ([]), ([NULL, 1]), ([1, 1])")
    run = sqlfuzzy.mine(engine.source, "t", item="goods", max_length=1)
    assert {each.items[0].column: each.support for each in run.itemsets()} == {"1": 0.75, "2": 0.25}


def test_computed_and_unsigned_columns(engine):
    engine.sql("CREATE TABLE t (n UInt8, twice UInt8 MATERIALIZED 2 * n, thrice UInt8 ALIAS 3 * n)")
    engine.sql("INSERT INTO t VALUES (1), (9)")
    columns = {name: {"terms": {name: {"falling": [0, 4]}}} for name in ("n", "twice", "thrice")}
    assert supports(engine.source, columns, where="twice < 5") == {"n": 0.75, "twice": 0.5, "thrice": 0.25}


def test_an_error_names_its_cause_and_not_the_server(patients):
    with pytest.raises(InputError, match=r"^The database cannot read --where: Unknown .*agee.*IDENTIFIER\)$"):
        sqlfuzzy.mine(patients.source, "patients", where="agee > 1")


def test_work_tables_are_in_no_database(patients):
    seen = set()
    with before_each_write(lambda step, sql: seen.update(patients.objects())):
        sqlfuzzy.mine(patients.source, "patients", schema=patients.place, **PAPER)
    assert any(name.endswith("_f1") for name in seen)
    assert [name for name in seen if name.rpartition("_")[2].isdigit() and "_v_" not in name] == []


def test_work_tables_do_not_wait_for_the_session_to_expire(engine):
    if engine.is_embedded:
        pytest.skip("its session ends with its connection")
    with locate(engine.source).open() as db:
        db.create_work_table(Ident("work"), {"x": "integer"}, None)
        session = {"session_id": db.connection.connection.client.get_client_setting("session_id")}
        assert engine.client.query("SHOW TEMPORARY TABLES", settings=session).result_rows == [("work",)]
    assert engine.client.query("SHOW TEMPORARY TABLES", settings=session).result_rows == []


@pytest.fixture
def accounts(patients):
    """The URLs of the users that .ci/clickhouse defines, in a database that both may read."""
    if patients.is_embedded or ("miner",) not in patients.sql("SELECT name FROM system.users"):
        pytest.skip("needs the server of .ci/clickhouse")
    shared = patients.place.replace("_test_", "_shared_")
    patients.sql(f"CREATE DATABASE {shared}")
    yield [patients.url.set(username=name, password="word", database=shared) for name in ("miner", "analyst")]
    patients.sql(f"DROP DATABASE {shared} SYNC")


def test_the_documented_grants_suffice_and_a_reader_gets_rules_but_no_rows(patients, accounts):
    miner, analyst = accounts
    source = miner.render_as_string(hide_password=False)
    for replace in (False, True):
        sqlfuzzy.mine(source, f"{patients.place}.patients", name="r", replace=replace, **PAPER)
    with sa.create_engine(analyst.set(drivername="clickhousedb"), poolclass=sa.NullPool).connect() as reader:
        assert ("age is old", "sugar is normal") in reader.exec_driver_sql(
            "SELECT antecedent, consequent FROM r_rules"
        ).all()
        with pytest.raises(sa.exc.DatabaseError, match="Not enough privileges"):
            reader.exec_driver_sql("SELECT * FROM r_degrees")
    with pytest.raises(InputError, match="readonly = 2"):
        sqlfuzzy.runs(analyst.render_as_string(hide_password=False))
    sqlfuzzy.drop(source, "r")


def test_a_wrong_password_is_not_shown(accounts):
    with pytest.raises(DatabaseError, match="Authentication failed") as error:
        sqlfuzzy.runs(accounts[0].set(password="hunter2").render_as_string(hide_password=False))
    assert "hunter2" not in str(error.value)
