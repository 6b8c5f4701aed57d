"""What a run has shown does not change with its source, and whatever reads the source again checks it first."""

from pathlib import Path

import pytest

import sqlfuzzy

SPEC = {
    "columns": {"x": {"terms": {"low": {"falling": [0, 99]}, "high": {"rising": [0, 99]}}}, "y": {"categories": True}}
}
CHANGES = {
    "more rows": "INSERT INTO t SELECT id + 1000, x, 'a' FROM t WHERE x > 50",
    "other values": "UPDATE t SET x = x / 2",
    "the same values in other rows": "UPDATE t SET y = CASE y WHEN 'a' THEN 'b' ELSE 'a' END",
}


@pytest.fixture
def run(duck):
    duck.create(
        "t", {"id": int, "x": float, "y": str}, [{"id": n, "x": n % 100, "y": "ab"[n % 100 >= 50]} for n in range(400)]
    )
    duck.sql("CREATE TABLE fresh AS FROM t")
    return sqlfuzzy.mine(duck.source, "t", spec=SPEC, target="y", tnorm="min")


@pytest.mark.parametrize("change", [*CHANGES.values(), "DROP TABLE t"])
def test_findings_and_predictions_stay(duck, run, change):
    findings, predictions = run.short_list(), run.apply("fresh", key="id", into="before_", predict=True).read()
    duck.sql(change)
    assert run.short_list() == findings != []
    assert run.apply("fresh", key="id", into="after_", predict=True).read() == predictions


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_truths_are_refused(duck, run, change):
    assert run.truths([1])[0].truth_dienes > 0.5
    duck.sql(change)
    with pytest.raises(sqlfuzzy.InputError, match="has changed since the run"):
        run.truths([1])


def test_the_page_draws_nothing_from_a_changed_source(duck, run):
    duck.sql(CHANGES["other values"])
    assert "no histograms" in Path(run.explore("page.html")).read_text()
