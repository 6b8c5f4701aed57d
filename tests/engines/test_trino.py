"""What is particular to Trino. Tests that need its catalogs or its workers take the cluster of .ci/trino."""

import os
import subprocess
from collections import Counter

import pytest
from checks import FIXTURES, assert_equals_oracle
from databases import empty_database, server_url
from fault_injection import before_first
from generated import random_case

import sqlfuzzy
from sqlfuzzy.model.errors import DatabaseError, InputError

CLUSTER = FIXTURES.parent / ".ci" / "trino"
SPEC = {"columns": {name: {"terms": {"low": {"falling": [0, 9]}, "high": {"rising": [0, 9]}}} for name in "abc"}}
ROWS = [{"a": n % 10, "b": n % 7, "c": n * n % 10} for n in range(400)]


@pytest.fixture
def engine(tmp_path):
    with empty_database("trino", tmp_path) as database:
        yield database


@pytest.fixture
def lake(tmp_path, monkeypatch):
    """The table `t`, in four files that outlive a worker. `archive` is the URL that shows it read-only."""
    server = server_url("trino").rpartition("/")[0]
    if not os.environ.get("SQLFUZZY_TEST_TRINO_IS_OURS"):
        pytest.skip("SQLFUZZY_TEST_TRINO_IS_OURS does not say that the server is that of .ci/trino")
    monkeypatch.setenv("SQLFUZZY_TEST_TRINO", f"{server}/lake")
    with empty_database("trino", tmp_path) as database:
        database.create("t", dict.fromkeys("abc", int), [])
        for start in range(0, len(ROWS), 100):
            database.insert("t", [list(row.values()) for row in ROWS[start : start + 100]])
        database.archive = f"{server}/archive/{database.place}"
        yield database


@pytest.mark.parametrize("tnorm", ["product", "min", "lukasiewicz", "drastic", "yager:2"])
def test_each_tnorm(engine, tnorm):
    rows, types, spec, settings = random_case(f"trino {tnorm}")
    engine.create("t", types, rows)
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, tnorm=tnorm, **settings)
    assert_equals_oracle(run, rows, spec)
    assert run.frequent(2)


def test_trinos_own_types(engine):
    values = {
        "CHAR 'ab  '": "ab",
        "TIMESTAMP '2024-02-29 10:20:00.000'": "2024-02-29 10:20:00",
        "TIMESTAMP '2024-02-29 10:20:00.500'": "2024-02-29 10:20:00.5",
        "TIME '10:20:00.000'": "10:20:00",
        "IPADDRESS '192.0.2.1'": "192.0.2.1",
        "REAL '0.1'": "0.1",
        "DECIMAL '20.00'": "20",
    }
    query = "SELECT nan() AS nothing, " + ", ".join(f"{value} AS c{n}" for n, value in enumerate(values))
    spec = {f"c{n}": {"categories": True} for n in range(len(values))} | {"nothing": SPEC["columns"]["a"]}
    run = sqlfuzzy.mine(engine.source, query=query, spec={"columns": spec}, max_length=1)
    assert [item.term for each in run.itemsets() for item in each.items] == list(values.values())


def test_more_text_than_a_statement_may_have(engine):
    query = "SELECT rpad(CAST(n AS VARCHAR), 3000, 'x') AS x FROM UNNEST(sequence(1, 200)) AS t (n)"
    spec = {"columns": {"x": {"categories": True}}}
    assert sqlfuzzy.mine(engine.source, query=query, spec=spec, min_count=1, max_length=1).itemset_count == 200


def test_a_lent_connection_is_mined_where_it_stands(engine):
    import sqlalchemy

    engine.create("t", dict.fromkeys("abc", int), ROWS)
    with sqlalchemy.create_engine(engine.url.set(database="system/runtime")).connect() as connection:
        connection.exec_driver_sql(f"USE {engine.catalog}.{engine.place}")
        sqlfuzzy.mine(connection, "t", spec=SPEC, max_length=1)
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM fuzzy1_f1").scalar() == 6
        assert connection.exec_driver_sql("SHOW SESSION LIKE 'scale_writers'").one()[1] == "true"


def test_bad_places_and_values_are_the_users_faults(engine):
    with pytest.raises(InputError, match=r"catalog\.schema"):
        sqlfuzzy.mine(engine.source.rpartition("/")[0], "t")
    with pytest.raises(InputError, match="nowhere"):
        sqlfuzzy.mine(engine.source, query="SELECT 1 AS a, 2 AS b, 3 AS c", spec=SPEC, schema="nowhere")
    engine.create("t", {"a": str}, [{"a": "one"}])
    with pytest.raises(InputError, match="Cannot cast 'one'"):
        sqlfuzzy.mine(engine.source, query="SELECT CAST(a AS DOUBLE) AS a, 2 AS b, 3 AS c FROM t", spec=SPEC)


def test_a_read_only_catalog(lake, cli):
    refused = cli("mine", lake.archive, "t")
    assert refused.status == 2
    assert "--schema" in refused.err

    place = f"lake.{lake.place}"
    for replace in (False, True):
        run = sqlfuzzy.mine(lake.archive, "t", spec=SPEC, schema=place, name="r", replace=replace, max_length=2)
    assert_equals_oracle(run, ROWS, SPEC)
    assert lake.sql("SELECT COUNT(*) FROM r_degrees") == [(len(ROWS),)]
    # A later command finds the source from wherever it starts.
    explained = sqlfuzzy.open_run(lake.source, "r").explain(1)
    assert explained.source == "same"
    assert explained.rows_for
    assert cli("drop", lake.archive, "--schema", place, "--run", "r").status == 0
    assert lake.objects() == {"t", "sqlfuzzy_runs", "sqlfuzzy_objects"}


def test_a_url_with_no_schema(lake):
    url, table = lake.source.rpartition("/")[0], f"{lake.place}.t"
    run = sqlfuzzy.mine(url, table, spec=SPEC, schema=lake.place, max_length=2)
    scores = run.apply(table, key=next(iter(ROWS[0])), into="scores", rule=1)
    assert lake.sql("SELECT COUNT(*) FROM scores") == [(scores.row_count,)] != [(0,)]


def test_the_source_is_scanned_once_and_by_both_workers(lake):
    import requests

    def rows_by_worker(stage):
        rows = [{task["taskStatus"]["nodeId"]: task["stats"]["physicalInputPositions"]} for task in stage["tasks"]]
        return sum([*map(Counter, rows), *map(rows_by_worker, stage["subStages"])], Counter())

    sqlfuzzy.mine(lake.archive, "t", spec=SPEC, schema=f"lake.{lake.place}", min_support=0.001)
    source = f'"archive"."{lake.place}"'
    queries = lake.sql("SELECT query_id, query FROM system.runtime.queries")
    address, headers = f"http://{lake.url.host}:{lake.url.port}/v1/query", {"X-Trino-User": lake.url.username}
    accounts = [requests.get(f"{address}/{query}", headers=headers).json() for query, sql in queries if source in sql]
    [scan] = [each for each in accounts if each["queryStats"]["physicalInputPositions"]]
    rows = rows_by_worker(scan["outputStage"])
    assert (set(rows), rows.total()) == ({"worker1", "worker2"}, len(ROWS))


def test_a_worker_that_is_killed(lake):
    def kill():
        subprocess.run([CLUSTER, "stop", "worker2"], check=True)

    try:
        with before_first('_f2"\nSELECT', kill):
            run = sqlfuzzy.mine(lake.source, "t", spec=SPEC)
    except DatabaseError as error:
        assert "lost a worker" in str(error)
        run = None
    finally:
        subprocess.run([CLUSTER, "start", "worker2"], check=True)
    if run is not None:
        assert_equals_oracle(run, ROWS, SPEC)
    for each in sqlfuzzy.runs(lake.source):
        assert each.state == ("unfinished" if run is None else "finished")
        sqlfuzzy.drop(lake.source, each.run)
    assert lake.objects() == {"t", "sqlfuzzy_runs", "sqlfuzzy_objects"}
