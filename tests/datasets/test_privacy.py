"""A run stores rules, and nothing that singles out a row."""

import random

import duckdb
import pandas
import pytest

import sqlfuzzy

SECRET = "zoe@example.org"


def people():
    """The address is the only one of its kind, and so is the outcome `odd`."""
    rng = random.Random(1)
    rows = [{"mail": rng.choice(["none", "shared"]), "y": rng.choice("ab"), "n": n // 2} for n in range(300)]
    rows[7] |= {"mail": SECRET}
    rows[9] |= {"y": "odd"}
    return rows


def everything_stored(engine):
    names = engine.objects() - {"t"}
    return repr([engine.sql(f"SELECT * FROM {name}") for name in names if not name.endswith("_degrees")])


@pytest.mark.parametrize(
    "options", [{}, {"target": "y"}, {"basket": "n", "item": "mail", "min_support": 0.05}], ids=str
)
@pytest.mark.slow
def test_a_category_of_one_row_is_not_stored(engine, options):
    engine.create("t", {"mail": str, "y": str, "n": int}, people())
    run = sqlfuzzy.mine(engine.source, "t", **options)
    stored = everything_stored(engine) + repr(run.notes)
    assert "shared" in stored
    assert "zoe" not in stored


def test_a_rare_category_is_named_once_it_is_frequent(duck):
    duck.create("t", {"mail": str, "y": str, "n": int}, people())
    run = sqlfuzzy.mine(duck.source, "t", min_count=1, exclude="n")
    assert SECRET in [item.term for item in run.items()]


@pytest.mark.parametrize("options", [{"exclude": "ssn"}, {"columns": "a,b"}, {"basket": "a", "item": "b"}], ids=str)
@pytest.mark.parametrize("name", ["hr.xlsx", "hr.csv"])
def test_a_column_that_is_not_mined_is_not_stored(name, options):
    frame = pandas.DataFrame(
        {"ssn": [f"078-05-{1120 + n}" for n in range(40)], "a": list("xy") * 20, "b": list("uv") * 20}
    )
    (frame.to_excel if name.endswith("xlsx") else frame.to_csv)(name, index=False)
    run = sqlfuzzy.mine(name, **options)
    assert run.itemset_count
    with duckdb.connect("hr.sqlfuzzy.duckdb") as connection:
        tables = [table for (table,) in connection.execute("SHOW TABLES").fetchall()]
        assert "078-05" not in repr([connection.execute(f"FROM {table}").fetchall() for table in tables])
