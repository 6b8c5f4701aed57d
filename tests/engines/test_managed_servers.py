"""Poolers, replicas, binary logs and required keys. A test starts the pooler or the server that it needs."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from checks import FIXTURES
from databases import empty_database, eventually

import sqlfuzzy
from sqlfuzzy.model.errors import InputError

pytestmark = pytest.mark.server
PAPER = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "max_length": 2}


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, port, **options):
    def is_listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            eventually(is_listening)
            yield
        finally:
            process.kill()


@contextmanager
def pgbouncer(url):
    """The URL of a pooler in transaction mode, whose clients all share one server connection."""
    port = free_port()
    target = url.translate_connect_args(username="user", database="dbname")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\npooled = {' '.join(f'{name}={value}' for name, value in target.items())}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with running([program("pgbouncer"), "-q", settings], port, user="nobody" if os.geteuid() == 0 else None):
            yield f"postgresql://anyone@127.0.0.1:{port}/pooled"


def test_no_setting_outlives_a_run_behind_a_pooler(patients):
    patients.only("postgresql")
    import psycopg

    def session():
        with psycopg.connect(url) as connection:
            asking = "SELECT name, setting FROM pg_settings UNION ALL SELECT name, '' FROM pg_prepared_statements"
            return dict(connection.execute(asking).fetchall())

    with pgbouncer(patients.url) as url:
        before = session()
        # The rows are there only if our settings are in force.
        where = "current_setting('jit') = 'off' AND current_setting('TimeZone') = 'Asia/Tokyo'"
        options = {"schema": patients.place, "where": where, "timezone": "Asia/Tokyo"}
        for _ in range(2):
            run = sqlfuzzy.mine(url, f"{patients.place}.patients", **PAPER, **options)
        assert (len(run.rules()), len(run.rules(non_redundant=True))) == (4, 4)
        assert session() == before


def test_a_read_only_server_is_named_as_the_cause(patients):
    patients.only("postgresql")
    sqlfuzzy.mine(patients.source, "patients", **PAPER)
    options = f"{patients.url.query['options']} -cdefault_transaction_read_only=on"
    replica = patients.url.update_query_dict({"options": options})
    with pytest.raises(InputError, match="on the primary") as refusal:
        sqlfuzzy.mine(replica, "patients", **PAPER)
    assert "--schema" not in str(refusal.value)
    assert len(sqlfuzzy.open_run(replica).rules()) == 4


@pytest.fixture(scope="module")
def strict_server(tmp_path_factory):
    """A MariaDB that keeps a binary log and requires primary keys. It yields its URL and its data folder."""
    data, port = tmp_path_factory.mktemp("mariadb") / "data", free_port()
    # At its start, a server deletes the temporary tables in its tmpdir, even those of another server.
    common = ["--no-defaults", f"--datadir={data}", f"--tmpdir={data.parent}", "--innodb-log-file-size=8M"]
    if os.geteuid() == 0:
        common.append("--user=root")
    install = [program("mariadb-install-db"), *common, "--auth-root-authentication-method=normal"]
    subprocess.run(install, check=True, capture_output=True)
    address = ["--bind-address=127.0.0.1", f"--port={port}", "--socket=socket"]
    strict = ["--log-bin=binlog", "--innodb-force-primary-key", "--innodb-flush-log-at-trx-commit=0"]
    with running([program("mariadbd"), *common, *address, *strict], port):
        yield f"mysql://root@127.0.0.1:{port}/test", data


@pytest.mark.parametrize("log_format", ["ROW", "MIXED", "STATEMENT"])
def test_a_server_that_logs_and_requires_keys(strict_server, log_format, tmp_path, monkeypatch):
    url, data = strict_server
    monkeypatch.setenv("SQLFUZZY_TEST_MYSQL", url)
    with empty_database("mysql", tmp_path) as server:
        rows = [{"n": n, "x": n % 2, "name": f"secret{n}"} for n in range(40)]
        server.create("t", {"n": "INTEGER PRIMARY KEY", "x": int, "name": str}, rows)
        server.sql(f"SET GLOBAL binlog_format = '{log_format}'")
        server.sql("RESET MASTER")
        spec = {"x": {"categories": True}, "name": {"terms": {"first": {"values": ["secret0"]}}}}
        options = {"spec": {"columns": spec}, "min_count": 1, "name": "r"}
        with closing(server.connect()) as writer:
            writer.cursor().execute("UPDATE t SET x = 7")  # its locks would stop a locking read
            sqlfuzzy.mine(server.source, "t", **options)
        run = sqlfuzzy.mine(server.source, "t", replace=True, **options)
        assert [rule.confidence for rule in run.rules(min_confidence=1)] == [1]
        assert run.apply("t", key="n", into="scores", rule=1).row_count > 0
        assert len(server.sql("SELECT * FROM scores")[0]) == 3  # the added key is hidden
        log = b"".join(path.read_bytes() for path in data.glob("binlog.0*"))
        assert b"r_items" in log
        assert b"secret17" not in log
