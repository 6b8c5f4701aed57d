"""Terms chosen from the data, and the spec that `suggest` prints."""

import calendar
import random
import tomllib
from pathlib import Path

import oracle
import pytest
from checks import FIXTURES, assert_same_rules

import sqlfuzzy


@pytest.fixture
def awkward():
    rng = random.Random(5)
    rows = [
        {
            "row_id": n,
            "even": n % 101 * 1.0,
            "mostly_zero": 0.0 if n % 5 else 100.0 * (n // 5 + 1),
            "both_ends": [0.0, 1.0, rng.random()][n % 3],
            "heavy": rng.paretovariate(1),
            "crowded": 40.0 if n % 10 else rng.uniform(0, 80),
            "tiny": rng.gauss(-3e-9, 1e-10),
            "shop_id": n % 30,
            "mass": 10 ** (n % 50 / 8 - 3),
            "stars": n % 5 + 1,
            "flag": n % 7 == 0,
            "comment": f"note {n}",
            "constant": 230.0,
            "nothing": None,
        }
        for n in range(505)
    ]
    return {name: float if value is None else type(value) for name, value in rows[0].items()}, rows


def test_the_recipe(engine, awkward):
    engine.create("t", *awkward)
    before = engine.objects()
    text = sqlfuzzy.suggest(engine.source, "t")
    columns = tomllib.loads(text)["columns"]

    assert engine.objects() == before
    assert columns["even"]["terms"] == {
        "low": {"falling": [10, 50]},
        "medium": {"triangle": [10, 50, 90]},
        "high": {"rising": [50, 90]},
    }
    assert columns["mostly_zero"]["terms"] == {
        "0": {"values": [0]},
        "low but above 0": {"trapezoid": [0, 100, 2600, 7600]},
        "high": {"rising": [2600, 7600]},
    }
    assert list(columns["both_ends"]["terms"]) == ["0", "low but above 0", "high but below 1", "1"]
    assert list(columns["heavy"]["terms"]) == ["low", "medium", "high", "very high"]
    assert columns["mass"]["terms"]["low"]["falling"][0] > 0
    assert columns["stars"] == columns["flag"] == columns["shop_id"] == {"categories": True}
    for name, why in {
        "row_id": "identifier",
        "comment": "free text",
        "constant": "constant",
        "nothing": "empty",
    }.items():
        assert "terms" not in columns.get(name, {})
        assert any(line.startswith(f"# {name}: skipped") and why in line for line in text.splitlines())


@pytest.mark.parametrize("crisp", [False, True])
@pytest.mark.parametrize("terms", [2, 3, 7])
@pytest.mark.slow
def test_a_columns_terms_sum_to_one(duck, awkward, terms, crisp):
    duck.create("t", *awkward)
    spec = tomllib.loads(sqlfuzzy.suggest(duck.source, terms=terms, crisp=crisp))
    spec["columns"] = {name: entry for name, entry in spec["columns"].items() if name not in ("constant", "nothing")}
    degrees = oracle.fuzzify(awkward[1], spec)
    if terms == 3:  # here `very high` singles out the far end of `high`
        degrees = {(column, term): each for (column, term), each in degrees.items() if term != "very high"}

    assert len(spec["columns"]["even"]["terms"]) == terms
    for column in spec["columns"]:
        by_row = list(zip(*(each for (name, _), each in degrees.items() if name == column), strict=True))
        assert {sum(row) for row in by_row} == {1}
    assert ({degree for each in degrees.values() for degree in each} == {0, 1}) == crisp


@pytest.mark.parametrize("options", [{}, {"terms": 5, "crisp": True}])
@pytest.mark.slow
def test_the_suggested_spec_gives_the_same_rules(cli, options):
    Path("spec.toml").write_text(sqlfuzzy.suggest(FIXTURES / "penguins.csv", **options), encoding="utf-8")
    automatic = sqlfuzzy.mine(FIXTURES / "penguins.csv", max_length=3, **options).rules()
    assert len(automatic) > 100
    assert_same_rules(sqlfuzzy.mine(FIXTURES / "penguins.csv", max_length=3, spec="spec.toml").rules(), automatic)


@pytest.mark.slow
def test_dates_and_times_are_mined_by_their_parts():
    lines = [f"2024-{month:02}-{day:02} {hour:02}:30:00" for month, day in ((1, 1), (6, 30)) for hour in range(24)]
    Path("log.csv").write_text("\n".join(["seen,place", *(f"{line},here" for line in lines)]))
    run = sqlfuzzy.mine("log.csv", min_confidence=1, max_length=2)

    terms = {part: [item.term for item in run.items() if item.column == f"seen_{part}"] for part in ("month", "hour")}
    assert terms == {"month": list(calendar.month_name[1:]), "hour": ["night", "morning", "afternoon", "evening"]}
    assert "seen_month is June ⇒ seen_weekday is Sunday" in [rule.sentence for rule in run.rules()]
    assert sqlfuzzy.mine("log.csv", spec=tomllib.loads(sqlfuzzy.suggest("log.csv"))).items() == run.items()
    spec = {"columns": {"q": {"from": "seen", "part": "quarter", "categories": True}}}
    assert [str(item) for item in sqlfuzzy.mine("log.csv", spec=spec).items()] == ["q is 1", "q is 2"]


def test_a_files_categories_stay_as_written():
    Path("codes.csv").write_text("agent,level,ok\n007,1.0,yes\n7,2.0,no\n007,1.0,yes\n")
    assert [item.term for item in sqlfuzzy.mine("codes.csv").items()] == ["007", "7", "1.0", "2.0", "no", "yes"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_saved_on_windows(encoding):
    Path("spec.toml").write_bytes('[columns.age.terms]\r\n"âgé" = { rising = [45, 60] }\r\n'.encode(encoding))
    assert [item.term for item in sqlfuzzy.mine(FIXTURES / "paper.csv", spec="spec.toml").items()] == ["âgé"]


@pytest.mark.parametrize(("name", "skipped"), [("PID", True), ("custId", True), ("PAID", False), ("bid", False)])
def test_an_identifier_is_known_by_its_name(duck, name, skipped):
    duck.create("t", {name: int, "x": int}, [{name: n * n, "x": n % 2} for n in range(40)])
    assert (name not in tomllib.loads(sqlfuzzy.suggest(duck.source))["columns"]) == skipped


@pytest.mark.parametrize("spec", [None, {"columns": {"x": {"categories": True}, "y": {"categories": True}}}])
def test_infinity_is_no_category(engine, spec):
    engine.only("duckdb", "sqlite", "postgresql")
    values = [1.0, 1.0, 2.0, float("inf"), float("-inf"), 1.7e308]
    engine.create("t", {"x": float, "y": str}, [{"x": x, "y": "ab"[n % 2]} for n, x in enumerate(values)])
    run = sqlfuzzy.mine(engine.source, "t", spec=spec)
    found = {str(each.items[0]): each.support * 6 for each in run.itemsets(max_length=1, containing="x")}
    assert found == pytest.approx({"x is 1": 2, "x is 2": 1})
    assert "x: infinity is no category, so it counts as missing." in run.notes
    assert run.explain(antecedent="x=2", consequent="y=a").measures["confidence"] == 1
