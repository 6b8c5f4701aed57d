"""With --workspace, a server is only read."""

import datetime

import duckdb
import pytest

import sqlfuzzy

TYPES = {"n": int, "x": float, "town": str, "day": datetime.date, "at": datetime.datetime, "ok": bool, "secret": str}
ROWS = [
    {
        "n": n if n % 7 else None,
        "x": n / 8,
        "town": ["Köln", "it's", "NA"][n % 3],
        "day": datetime.date(2024, 1 + n % 2, 1 + n % 20),
        "at": datetime.datetime(2024, 3, 1, n % 24, 30),
        "ok": n % 3 > 0,
        "secret": f"s{n % 2}",
    }
    for n in range(60)
]


def supports(run):
    return {frozenset(map(str, each.items)): each.support for each in run.itemsets()}


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": "secret", "where": "1 = 1"},
        {"columns": "x,day_month", "target": "town=NA"},
        {"spec": {"columns": {"big": {"from": "x", "terms": {"high": {"rising": [0, 7]}}}}}},
        {"basket": "n", "item": "town"},
    ],
)
def test_a_copy_gives_the_same_run(engine, options):
    engine.only("postgresql", "mysql", "firebird")
    engine.create("t", TYPES, ROWS)
    options = {"min_support": 0.1, "max_length": 2, **options}
    copied = sqlfuzzy.mine(engine.source, "t", workspace="w.duckdb", **options)
    assert not sqlfuzzy.runs(engine.source)
    assert supports(copied) == pytest.approx(supports(sqlfuzzy.mine(engine.source, "t", **options)))
    assert supports(copied)
    assert sqlfuzzy.open_run(engine.source, workspace="w.duckdb").rows == copied.rows
    with duckdb.connect("w.duckdb") as workspace:
        assert "secret" not in workspace.sql("FROM fuzzy1_source").columns
