"""Real mishaps, timed to strike just before a chosen statement of a run."""

import multiprocessing
import os
import resource
import signal
import sys
from contextlib import ExitStack, contextmanager
from unittest import mock

import sqlfuzzy
from sqlfuzzy.engines.alchemy import AlchemyDatabase
from sqlfuzzy.engines.clickhouse import ClickhouseDatabase
from sqlfuzzy.engines.duckdb import DuckDatabase
from sqlfuzzy.engines.spark import SparkDatabase
from sqlfuzzy.engines.sqlite import SqliteDatabase
from sqlfuzzy.model.errors import SqlfuzzyError

_HOUSEKEEPING = ("SET ", "RESET ", "USE ", "PRAGMA ", "DETACH ", "ANALYZE ", "SELECT ")


@contextmanager
def before_each_write(call):
    """Calls `call(step, sql)` before each statement that changes something."""

    def watched(execute):
        def _execute(db, sql):
            if not sql.startswith(_HOUSEKEEPING):
                call(db._step, str(sql))
            return execute(db, sql)

        return _execute

    with ExitStack() as patches:
        for kind in (AlchemyDatabase, ClickhouseDatabase, DuckDatabase, SparkDatabase, SqliteDatabase):
            patches.enter_context(mock.patch.object(kind, "_execute", watched(kind._execute)))
        yield


def before_write(number, mishap):
    numbers = iter(range(10**6))
    return before_each_write(lambda step, sql: next(numbers) == number and mishap())


def before_first(words, mishap):
    pending = [mishap]
    return before_each_write(lambda step, sql: words in sql and pending and pending.pop()())


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def kill_9():
    os.kill(os.getpid(), signal.SIGKILL)


def full_disk():
    """No file of this process takes another byte."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def mine_in_a_process(source, options, number, mishap):
    """Its exit status: 0 for a whole run, 3 for one of our errors, and minus the signal that killed it."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["fault_injection", "sqlfuzzy.api.functions", "sqlfuzzy.datasets.table.materialize", "psycopg", "pymysql"]
    )
    process = context.Process(target=_mine, args=(source, options, number, mishap))
    process.start()
    process.join()
    return process.exitcode


def _mine(source, options, number, mishap):
    try:
        with before_write(number, mishap):
            sqlfuzzy.mine(source, **options)
    except SqlfuzzyError:
        sys.exit(3)
