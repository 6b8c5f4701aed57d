"""Spark in local mode. A test process has one, which is tuned for tiny data and also serves Spark Connect."""

import atexit
import datetime
import os
import shutil
import signal
import socket
import tempfile
from functools import cache

from databases import Engine, server_url

TUNING = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.parquet.compression.codec": "none",
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.ui.retainedExecutions": "5",
    "spark.ui.retainedJobs": "20",
    "spark.ui.retainedStages": "20",
    "spark.shuffle.compress": "false",
    "spark.broadcast.compress": "false",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
}


@cache
def connect_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@cache
def classic_session():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    folder = tempfile.mkdtemp(prefix="sqlfuzzy_spark_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    settings = {
        "spark.master": "local[2]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": connect_port(),
        "spark.sql.warehouse.dir": f"{folder}/warehouse",
    }
    session = SparkSession.builder.config(map=TUNING | settings).getOrCreate()
    # PySpark's own handler cancels every job of the context, which would hide what we cancel.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return session


def connect_url():
    classic_session()
    return f"sc://127.0.0.1:{connect_port()}"


class Spark(Engine):
    """A schema that is the current one of a new session. SQLFUZZY_TEST_SPARK says `classic` or `connect`.

    On Connect, `source` is a URL that names the session, so that the command line can take it too.
    """

    name = "spark"
    types = Engine.types | {float: "DOUBLE", str: "STRING", datetime.datetime: "TIMESTAMP_NTZ"}

    def __init__(self, folder, client=None):
        if (client or server_url("spark")) == "classic":
            self.source = self.session = classic_session().newSession()
        else:
            url = connect_url()
            from pyspark.sql.connect.session import SparkSession

            self.session = SparkSession(url)
            self.source = f"{url}/;session_id={self.session.session_id}"
        self.place = f"sqlfuzzy_test_{os.urandom(4).hex()}"
        self.sql(f"CREATE SCHEMA {self.place}")
        self.sql(f"USE {self.place}")

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def sql(self, statement, parameters=None):
        return [tuple(row) for row in self.session.sql(statement, parameters).collect()]

    def insert(self, table, rows):
        """As text that is cast. In one file, so that the rows are read in their order."""

        def value(each):
            if each is None or isinstance(each, bytes):
                return "NULL" if each is None else f"X'{each.hex()}'"
            return f"CAST(X'{str(each).encode().hex()}' AS STRING)"

        if rows:
            kinds = [kind for _, kind in self.session.table(table).dtypes]
            casts = ", ".join(f"CAST(col{n} AS {kind})" for n, kind in enumerate(kinds, 1))
            values = ", ".join(f"({', '.join(map(value, row))})" for row in rows)
            self.sql(f"INSERT INTO {table} SELECT /*+ COALESCE(1) */ {casts} FROM VALUES {values}")

    def update(self, table, column, value):
        """Parquet tables have no UPDATE."""
        rows = self.session.table(table)
        columns = [f"CAST({value} AS {kind})" if name == column else self.quote(name) for name, kind in rows.dtypes]
        rows.selectExpr(*columns).localCheckpoint().write.insertInto(table, overwrite=True)

    def empty(self, table):
        self.sql(f"TRUNCATE TABLE {table}")

    def objects(self):
        """With the temporary views, so that a test sees any that a run leaves behind."""
        return {name for _, name, _ in self.sql("SHOW TABLES")}

    def remove(self):
        self.sql(f"DROP SCHEMA {self.place} CASCADE")
        if isinstance(self.source, str):
            self.session.stop()
