"""pandas, Polars and Arrow tables."""

import gc
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from checks import FIXTURES

import sqlfuzzy
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.sources.locate import locate

PAPER = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "min_confidence": 0.7}
FORMS = {
    "pandas": lambda table: table.to_pandas(),
    "pandas with an index": lambda table: table.to_pandas().set_index("age"),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
    "reader": lambda table: table.to_reader(),
    "dataset": pyarrow.dataset.dataset,
}


def patients():
    return pa.Table.from_pandas(pd.read_csv(FIXTURES / "paper.csv"))


@pytest.mark.parametrize("form", FORMS)
def test_the_worked_example_leaves_no_file(form):
    run = sqlfuzzy.mine(FORMS[form](patients()), **PAPER)
    gc.collect()
    assert (run.rows, run.itemset_count, len(run.rules())) == (13, 6, 3)
    assert max(rule.support for rule in run.rules()) == pytest.approx(0.617692307692)
    assert not list(Path().iterdir())


def test_a_workspace_keeps_the_run_and_its_rows():
    sqlfuzzy.mine(patients(), workspace="w.duckdb", where="age > 0", **PAPER)
    assert len(sqlfuzzy.open_run("w.duckdb").rules()) == 3
    with duckdb.connect("w.duckdb") as connection:
        assert connection.execute("SELECT count(*) FROM fuzzy1_degrees").fetchall() == [(13,)]


def test_a_query_reads_the_frame_as_data():
    assert sqlfuzzy.mine(patients(), query="SELECT * FROM data LIMIT 5", **PAPER).rows == 5
    assert "[columns.age" in sqlfuzzy.suggest(patients())


def test_missing_values_keep_their_rows():
    frame = pd.DataFrame({"x": [1.0, float("nan"), None, 1.0], "y": ["NA", None, "", "NA"]})
    spec = {"columns": {"x": {"terms": {"high": {"rising": [0, 1]}}}, "y": {"categories": True}}}
    run = sqlfuzzy.mine(frame, spec=spec)
    assert (run.rows, [each.support for each in run.itemsets()]) == (4, [0.5] * 3)


def test_numbers_that_a_stray_word_made_text_are_pointed_out():
    frame = pd.DataFrame({"x": [*range(15), "oops"]})
    assert "x: its type is text, not numbers, and it has 'oops' on row 16." in sqlfuzzy.mine(frame).notes


@pytest.mark.parametrize("source", [[1, 2], {"x": [1]}, None, pd.Series([1]), pd.DataFrame()])
def test_other_objects_are_refused(source):
    with pytest.raises(InputError, match=r"Cannot mine a|Cannot read the data frame"):
        sqlfuzzy.mine(source)


@pytest.mark.parametrize("last", [1.5, 2**53 + 1, 2**64 - 1, -(2**70) - 1, 10**45 + 1])
def test_python_numbers_are_exact_wherever_they_are(last):
    frame = pd.DataFrame({"x": pd.Series([1] * 5_002 + [None, last], dtype=object)})
    assert str(values(frame)[-1]) == str(last)
    assert frame["x"].dtype == object


@pytest.mark.parametrize("form", [pl.DataFrame, pl.LazyFrame])
def test_polars_integers_of_128_bits_are_exact(form):
    assert values(form({"x": pl.Series([1, 2**100 + 1], dtype=pl.Int128)})) == [1, 2**100 + 1]


def values(frame):
    source = locate(frame)
    with source.reading() as db:
        return [value for (value,) in db.fetch(f"SELECT x FROM {source.relation(db, None).sql}")]
