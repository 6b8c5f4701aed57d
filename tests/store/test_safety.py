"""A run leaves alone what it did not make, and keeps out of the way of other users and other runs."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
import sqlalchemy as sa
from checks import FIXTURES
from fault_injection import before_each_write, before_first, ctrl_c

import sqlfuzzy
from sqlfuzzy.model.errors import DatabaseError, InputError, SqlfuzzyError

CATALOG = {"sqlfuzzy_runs", "sqlfuzzy_objects"}
PAPER = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "max_length": 2}


def mine(source, table="patients", **options):
    return sqlfuzzy.mine(getattr(source, "source", source), table, **PAPER | options)


def states(engine):
    return [(run.run, run.state) for run in sqlfuzzy.runs(engine.source)]


def test_the_table_can_be_altered_and_dropped_afterwards(patients):
    run = mine(patients)
    retyping = {"mysql": "MODIFY age DOUBLE", "sqlite": "RENAME age TO years", "clickhouse": "DROP COLUMN age"}
    if patients.name == "firebird":
        patients.sql("ALTER TABLE patients DROP age")
    elif patients.name not in ("spark", "trino"):  # not every connector alters columns
        patients.sql(f"ALTER TABLE patients {retyping.get(patients.name, 'ALTER age TYPE DOUBLE PRECISION')}")
    patients.sql("DROP TABLE patients")
    if patients.name == "sqlite":  # one broken view would stop every rename
        patients.create("next_load", {"x": int}, [])
        patients.sql("ALTER TABLE next_load RENAME TO patients")
    assert len(run.rules()) == 4
    assert any("fuzzy1_degrees" in each.sql and "CASE" in each.sql for each in run.sql())


def test_a_writer_gets_through_between_any_two_steps_and_changes_nothing(patients):
    patients.only("sqlite", "postgresql", "mysql", "firebird")
    steps = set()

    def write(step, sql):
        if step not in (None, "fuzzy materialization", *steps):
            steps.add(step)
            patients.sql("INSERT INTO patients SELECT * FROM patients WHERE age = 29")

    with before_each_write(write):
        run = mine(patients)
    assert len(steps) >= 4
    assert (run.rows, len(run.rules())) == (13, 4)


def test_reading_neither_waits_for_a_writer_nor_sees_its_work(patients):
    patients.only("postgresql", "mysql", "firebird")
    with closing(patients.connect()) as writer, closing(writer.cursor()) as cursor:
        cursor.execute("UPDATE patients SET age = 1")
        assert len(mine(patients).rules()) == 4
        writer.rollback()


@pytest.mark.slow
def test_two_runs_at_once(patients):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: mine(patients), range(3)))
    assert len({run.name for run in runs}) == 3
    assert [len(run.rules()) for run in runs] == [4, 4, 4]


def test_others_make_tables_at_the_same_moment(patients):
    """One of them wins. The other loses, as the run does, and leaves the run's connection a wrong table number."""
    patients.only("firebird")
    from firebird.driver import DatabaseError as Conflict

    def note(_connection, _cursor, statement, *_):
        if statement.startswith("CREATE TABLE") and "_rows_" in statement:
            made.append(statement)

    made = []
    engine = sa.create_engine(patients.source)
    commit = engine.dialect.do_commit

    def do_commit(connection):
        if len(made) != 1 or "winner" in patients.objects():
            return commit(connection)
        with patients.connect() as loser:
            loser.execute_immediate("CREATE TABLE loser (x INTEGER)")
            patients.create("winner", {"x": int}, [])
            with pytest.raises(Conflict, match="concurrent update"):
                loser.commit()
            return commit(connection)

    sa.event.listen(engine, "before_cursor_execute", note)
    engine.dialect.do_commit = do_commit
    run = mine(engine)
    assert (len(made), run.rows, len(run.rules())) == (2, 13, 4)
    assert patients.sql("SELECT 1 FROM mon$transactions WHERE mon$attachment_id <> CURRENT_CONNECTION") == []


def test_a_name_is_taken_while_its_run_is_going(patients):
    def rival():
        assert states(patients) == [("r", "unfinished")]
        with pytest.raises(InputError, match="already"):
            mine(patients, name="r")

    with before_first("_c2", rival):
        assert len(mine(patients, name="r").rules()) == 4


@pytest.mark.slow
def test_the_old_run_is_read_while_its_replacement_is_mined(patients):
    mine(patients, name="r")
    seen = []
    with before_first("_statements", lambda: seen.append(len(sqlfuzzy.open_run(patients.source, "r").rules()))):
        new = mine(patients, name="r", replace=True, min_confidence=0.7)
    assert (seen, len(new.rules()), states(patients)) == ([4], 3, [("r", "finished")])


@pytest.mark.slow
def test_two_replacements_at_once_leave_one_whole_run(patients):
    def replace(confidence):
        with suppress(SqlfuzzyError):  # the other one may have replaced it
            return mine(patients, name="r", replace=True, min_confidence=confidence).rule_count

    mine(patients, name="r")
    before = patients.objects()
    with ThreadPoolExecutor(2) as pool:
        counts = list(pool.map(replace, [0.7, 0.8]))
    assert states(patients) == [("r", "finished")]
    assert len(sqlfuzzy.open_run(patients.source, "r").rules()) in (counts if any(counts) else [4])
    assert patients.objects() == before


def test_a_run_that_is_dropped_while_going_spares_the_next_of_its_name(patients):
    def drop_and_mine_again():
        sqlfuzzy.drop(patients.source, "fuzzy1")
        mine(patients, min_confidence=0.7)

    with before_first("_f2", drop_and_mine_again), pytest.raises(DatabaseError, match="dropped or replaced"):
        mine(patients)
    assert len(sqlfuzzy.open_run(patients.source, "fuzzy1").rules()) == 3
    assert {name for name in patients.objects() if name.startswith("sqlfuzzy")} == CATALOG


def test_drop_removes_only_what_the_run_made(patients):
    mine(patients, name="r")
    mine(patients, name="r_c2")
    theirs = {"r_notes", "r_c7"}
    for name in theirs:
        patients.create(name, {"x": int}, [])
    others = {name for name in patients.objects() if name.startswith("r_c2_")}
    sqlfuzzy.drop(patients.source, "r")
    assert patients.objects() == {"patients", *CATALOG, *theirs, *others}


def test_a_table_that_takes_a_name_meanwhile_is_not_overwritten(patients):
    def take():
        patients.create("r_rules", {"x": int}, [{"x": 7}])

    with before_first("_f2", take), pytest.raises(InputError, match="r_rules"):
        mine(patients, name="r")
    assert patients.objects() == {"patients", "r_rules", *CATALOG}
    assert patients.sql("SELECT x FROM r_rules") == [(7,)]


def test_a_name_that_was_logged_but_never_made_is_not_dropped(patients):
    patients.only("mysql")

    def take_and_interrupt():
        patients.create("r_items", {"x": int}, [])
        ctrl_c()

    with before_first("RENAME", take_and_interrupt), pytest.raises(KeyboardInterrupt):
        mine(patients, name="r")
    assert patients.objects() == {"patients", "r_items", *CATALOG}


@pytest.mark.parametrize("name", sorted(CATALOG))
def test_a_users_table_with_the_catalogs_name_is_left_alone(patients, name):
    patients.create(name, {f"c{n}": str for n in range(9 if name == "sqlfuzzy_runs" else 5)}, [])
    with pytest.raises(InputError, match=f"(?s){name} is not sqlfuzzy's.*--schema"):
        mine(patients)
    assert patients.objects() == {"patients", name}
    assert patients.sql(f"SELECT COUNT(*) FROM {name}") == [(0,)]


def test_a_users_view_of_a_run_is_never_dropped(patients):
    mine(patients, name="r")
    patients.sql("CREATE VIEW dashboard AS SELECT antecedent FROM r_rules")
    if patients.name == "firebird":
        with pytest.raises(InputError, match="dashboard"):
            mine(patients, name="r", replace=True)
    else:
        mine(patients, name="r", replace=True, min_confidence=0.7)
    if patients.name in ("postgresql", "firebird"):
        with pytest.raises(InputError, match="dashboard"):
            sqlfuzzy.drop(patients.source, "r")
    assert len(patients.sql("SELECT * FROM dashboard")) == (4 if patients.name == "firebird" else 3)
    assert states(patients) == [("r", "finished")]


def test_no_copy_of_the_rows_stays_in_a_sqlite_file(engine):
    engine.only("sqlite")
    engine.create("t", {"x": str, "y": int}, [{"x": "ab"[n % 2] * 500, "y": n % 2} for n in range(4000)])
    size = Path(engine.source).stat().st_size
    sqlfuzzy.mine(engine.source, "t")
    assert Path(engine.source).stat().st_size < size * 1.2
    with closing(sqlite3.connect(engine.source)) as connection:
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)


@pytest.mark.slow
def test_a_workspace_leaves_the_source_file_as_it_was(patients, cli):
    patients.only("duckdb", "sqlite")
    before = Path(patients.source).read_bytes()
    with pytest.raises(InputError, match="nobody"):
        mine(patients, "nobody", workspace="runs.db")
    assert not Path("runs.db").exists()

    if patients.name == "sqlite":
        with pytest.raises(InputError, match="Leave out --keep-view"):
            mine(patients, workspace="runs.db", keep_view=True)
    assert mine(patients, None, workspace="runs.db").rule_count == 4
    assert mine(patients, None, workspace="runs.db", query="SELECT * FROM patients WHERE age > 50").rows == 10
    assert mine(patients, "main.patients", workspace="runs.db", name="fuzzy1", replace=True).rows == 13
    assert cli("rules", patients.source, "--workspace", "runs.db", "--format", "json").json()["rule_count"] == 4
    assert cli("rules", "runs.db", "--format", "json").json()["rule_count"] == 4
    assert cli("explain", patients.source, "--workspace", "runs.db", "1").status == 0
    assert Path(patients.source).read_bytes() == before


def test_a_read_only_file_or_connection_gets_advice(patients):
    patients.only("duckdb", "sqlite")
    if patients.name == "sqlite":
        connection = sqlite3.connect(f"file:{patients.source}?mode=ro", uri=True)
    else:
        connection = pytest.importorskip("duckdb").connect(patients.source, read_only=True)
    with closing(connection), pytest.raises(InputError, match="--workspace"):
        mine(connection)


@pytest.fixture
def reader(patients):
    """The URL of an account that may only SELECT from the data, and a schema that it may write to."""
    patients.only("postgresql", "mysql")
    place, name, password = patients.place, f"reader_{os.urandom(4).hex()}", "p@ss/w0rd"
    if patients.name == "postgresql":
        making = [
            f"CREATE ROLE {name} LOGIN PASSWORD '{password}'",
            f"GRANT USAGE ON SCHEMA {place} TO {name}",
            f"GRANT SELECT ON patients TO {name}",
            f"ALTER DEFAULT PRIVILEGES IN SCHEMA {place} GRANT SELECT ON TABLES TO {name}",
            f"CREATE SCHEMA {name} AUTHORIZATION {name}",
        ]
        removing = [f"DROP OWNED BY {name} CASCADE", f"DROP ROLE {name}"]
    else:
        [(host,)] = patients.sql("SELECT SUBSTRING_INDEX(USER(), '@', -1)")
        user = f"{name}@'{host}'"
        making = [
            f"CREATE USER {user} IDENTIFIED BY '{password}'",
            f"GRANT SELECT ON {place}.* TO {user}",
            f"CREATE DATABASE {name}",
            f"GRANT ALL ON {name}.* TO {user}",
        ]
        removing = [f"DROP DATABASE {name}", f"DROP USER {user}"]
    for statement in making:
        patients.sql(statement)
    yield patients.url.set(username=name, password=password).render_as_string(hide_password=False), name
    for statement in removing:
        patients.sql(statement)


def test_an_account_that_may_only_select(patients, reader, cli):
    url, schema = reader
    assert "age" in sqlfuzzy.suggest(url, "patients")
    for _ in ("with no catalog", "with another account's catalog"):
        outcome = cli("mine", url, "patients")
        assert (outcome.status, "--schema" in outcome.err) == (2, True)
        mine(patients)
    assert len(sqlfuzzy.open_run(url).rules()) == 4

    before = patients.objects()
    mine(url, schema=schema, name="r")
    run = mine(url, f"{patients.place}.patients", schema=schema, name="r", replace=True, keep_view=True)
    assert patients.sql(f"SELECT COUNT(*) FROM {schema}.r_rules") == [(4,)]
    stored = [patients.sql(f"SELECT * FROM {schema}.{table}") for table in ("sqlfuzzy_runs", "r_statements")]
    assert "w0rd" not in repr((stored, run.settings, run, outcome))
    run.drop()
    assert patients.objects() == before


def test_a_reader_gets_past_a_swap_that_it_cannot_finish(patients, reader):
    patients.only("mysql")
    mine(patients, name="other")
    mine(patients, name="r")
    with before_first("RENAME", patients.end_sessions), pytest.raises(DatabaseError, match="lost"):
        mine(patients, name="r", replace=True, min_confidence=0.7)

    assert len(sqlfuzzy.open_run(reader[0], "other").rules()) == 4
    with pytest.raises(InputError, match="being replaced"):
        sqlfuzzy.open_run(reader[0], "r")
    sqlfuzzy.runs(patients.source)
    assert len(sqlfuzzy.open_run(reader[0], "r").rules()) == 3


def test_an_earlier_replacement_is_over_before_the_later_one_lets_go(patients, monkeypatch):
    """If it could still finish, it would replace the later run and then be dropped by it, leaving none."""
    from sqlfuzzy.store.catalog import Catalog

    mine(patients, name="r")
    seen, drop = [], Catalog.drop

    def watched(catalog, entry):
        seen.append(catalog.state(entry))
        drop(catalog, entry)

    monkeypatch.setattr(Catalog, "drop", watched)
    later = before_first("_statements", lambda: mine(patients, name="r", replace=True, min_confidence=0.7))
    with later, pytest.raises(SqlfuzzyError):
        mine(patients, name="r", replace=True)
    assert seen[0] == "dropping"
    assert (len(sqlfuzzy.open_run(patients.source, "r").rules()), states(patients)) == (3, [("r", "finished")])


def test_a_run_that_is_replaced_just_as_it_starts_to_swap_leaves_its_successor_whole(patients):
    patients.only("firebird", "trino", "clickhouse", "spark")  # the others hold a lock here
    mine(patients, name="r")
    before = patients.objects()
    later = before_first("'swapping'", lambda: mine(patients, name="r", replace=True, min_confidence=0.7))
    with later, pytest.raises(DatabaseError, match="dropped or replaced"):
        mine(patients, name="r", replace=True)
    assert (len(sqlfuzzy.open_run(patients.source, "r").rules()), states(patients)) == (3, [("r", "finished")])
    assert patients.objects() == before


def test_a_run_gives_way_to_one_that_is_swapping(patients):
    patients.only("firebird", "trino", "clickhouse", "spark")

    def later():
        with pytest.raises(InputError, match="Another run is replacing"):
            mine(patients, name="r", replace=True)

    mine(patients, name="r")
    before = patients.objects()
    with before_first("'gone'", later):
        mine(patients, name="r", replace=True, min_confidence=0.7)
    assert (len(sqlfuzzy.open_run(patients.source, "r").rules()), states(patients)) == (3, [("r", "finished")])
    assert patients.objects() == before
