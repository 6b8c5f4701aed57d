"""What the explorer's file holds, and what it must not."""

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from checks import FIXTURES
from page_data import Page

import sqlfuzzy
from sqlfuzzy.report.explorer.bins import MAX_BINS, MIN_ROWS, choose_bins

WORKED = {"spec": FIXTURES / "paper.toml", "min_support": 0.1, "min_confidence": 0.3}


@pytest.mark.slow
def test_the_page_has_the_rules_and_the_plain_ranges(patients):
    run = sqlfuzzy.mine(patients.source, "patients", **WORKED)
    page, rules = Page(run.explore("page.html")), run.rules()
    assert page.column("rule") == [rule.rule for rule in rules] != []
    assert page.sides("antecedent") == [list(map(str, rule.antecedent)) for rule in rules]
    assert page.sides("consequent") == [list(map(str, rule.consequent)) for rule in rules]
    assert page.column("confidence") == pytest.approx([rule.confidence for rule in rules])
    assert page.column("conviction") == pytest.approx([rule.conviction or float("inf") for rule in rules])
    assert page.data["items"]["3"]["ranges"] == "age ≥ 46"
    assert '"label":"w = 0.5"' in page.text


@pytest.mark.parametrize("weight", [None, "w"])
def test_histograms_equal_a_count_by_hand(engine, weight):
    draw = random.Random(3)
    rows = [
        {"x": None if n % 10 == 0 else draw.gauss(0, 4) ** 3, "n": draw.randint(1, 20), "w": draw.randint(1, 3)}
        for n in range(600)
    ]
    engine.create("t", {"x": float, "n": int, "w": int}, rows)
    terms = {"x": {"high": {"rising": [-10, 30], "hedge": "very"}}, "n": {"band": {"between": [5, 15]}}}
    spec = {"columns": {name: {"terms": each} for name, each in terms.items()}}
    page = Page(sqlfuzzy.mine(engine.source, "t", spec=spec, weight=weight).explore("page.html"))
    for name in terms:
        bars, total = page.histogram(name), sum(row.get(weight, 1) for row in rows)
        assert len(bars) > 15
        for bar in bars:
            low = -float("inf") if bar["values"].startswith("below") else bar["x"]
            high = float("inf") if bar["values"].endswith("or more") else bar["to"]
            inside = [row for row in rows if row[name] is not None and low <= row[name] < high]
            assert len(inside) >= MIN_ROWS
            assert bar["share"] == pytest.approx(sum(row.get(weight, 1) for row in inside) / total, rel=1e-3)
    curve = page.curve("x", "high")
    assert curve == pytest.approx({x: min(max((x + 10) / 40, 0), 1) ** 2 for x in curve}, abs=1e-4)
    assert len([degree for degree in curve.values() if 0 < degree < 1]) > 10


def test_terms_are_described_by_their_break_points_and_small_bins_are_not_shown(duck):
    values = [0] * 400 + list(range(1, 21)) * 5 + [27, 27, 29, 29, 31, 34, None]
    duck.create("t", {"x": int, "k": str}, [{"x": x, "k": "ab"[n % 2]} for n, x in enumerate(values)])
    terms = {"low": {"falling": [2, 10]}, "high": {"triangle": [2, 10, 25]}, "very high": {"rising": [25, 35]}}
    page = Page(sqlfuzzy.mine(duck.source, "t", spec={"columns": {"x": {"terms": terms}}}).explore("page.html"))
    assert page.data["charts"]["terms"][0]["lines"] == [
        "low: fully up to 2, fading out by 10",
        "high: begins at 2, fully at 10, fading out by 25",
        "very high: begins at 25, fully from 35",
        "The bar for 0 is cut short: it has 78.9%.",
        "No value in fewer than 5 rows.",
    ]
    assert [bar["values"] for bar in page.histogram("x")][-2:] == ["20", "27 to 31"]


def test_fitted_terms_have_lanes_apart_from_the_others(duck):
    rows = [{"x": n % 1000, "y": "yes" if n % 1000 > 930 or n % 17 == 0 else "no"} for n in range(3000)]
    duck.create("t", {"x": int, "y": str}, rows)
    run = sqlfuzzy.mine(duck.source, "t", target="y=yes")
    page, [fitted] = Page(run.explore("page.html")), run.short_list()[0].antecedent
    _, shapes, names = (layer["data"]["values"] for layer in page.figures["x, fitted to the outcome"]["layer"])
    assert fitted.term in [name["term"] for name in names]
    full = [point["x"] for point in shapes if point["term"] == fitted.term and point["degree"] == 1]
    assert 920 < min(full) < 950
    assert page.curve("x", "high") and not page.curve("x", fitted.term)


def test_bins_cover_the_break_points_at_any_scale():
    draw = random.Random(1)
    for _ in range(2000):
        scale, centre = 10.0 ** draw.randint(-9, 15), draw.choice([0, 1, -1000])
        extent, breaks = (sorted(scale * (centre + draw.choice([0, draw.random()])) for _ in "ab") for _ in "ab")
        bins = choose_bins(tuple(extent), tuple(breaks), whole=draw.random() < 0.3)
        slack = bins.width * 1e-3
        assert bins.start - slack <= breaks[0] and breaks[1] <= bins.end + slack
        assert 1 <= bins.count <= MAX_BINS + 2


def test_the_page_is_written_when_the_source_is_gone(patients, cli):
    run = sqlfuzzy.mine(patients.source, "patients", **WORKED, tnorm="min")
    patients.sql("DROP TABLE patients")
    outcome = cli("explore", patients.source, "-o", "page.html")
    assert outcome.status == 0 and "no histograms" in outcome.err
    page = Page("page.html")
    assert len(page.column("rule")) == run.rule_count
    assert len(page.figures["age"]["layer"]) == 1 and max(page.curve("age", "old").values()) == 1


def test_rare_values_and_the_users_sql_stay_out(engine):
    towns = ["Oslo"] * 60 + ["Bergen"] * 33 + ["Bodo"] * 6 + ["Hermitage"]
    rows = [{"town": town, "zip": 987654 if n == 9 else n // 60, "pay": 1000.5 + n} for n, town in enumerate(towns)]
    rows[0]["pay"] = 7654321.25
    engine.create("people", {"town": str, "zip": int, "pay": float}, rows)
    spec = {"columns": {"town": {"categories": True}, "zip": {"auto": True}, "pay": {"auto": True}}}
    query, where = "SELECT * FROM people WHERE town <> 'hunter2';", "town <> 'swordfish'"
    run = sqlfuzzy.mine(engine.source, query=query, where=where, spec=spec, min_support=0.1)
    page = Page(run.explore("page.html"))
    for secret in ("hermitage", "987654", "7654321", "hunter2", "swordfish"):
        assert secret not in page.text.lower(), secret
    assert page.bars("town") == pytest.approx({"Oslo": 0.6, "Bergen": 0.33, "Bodo": 0.06})
    assert "--query goes here" in page.data["selects"]["1,1"]
    assert where in Page(run.explore("page.html", show_query=True)).data["selects"]["1,1"]


def test_the_page_of_a_model_has_all_its_rules():
    run = sqlfuzzy.fit(pd.DataFrame({"kind": list("abcdefghijklmn") * 20, "y": list(range(14)) * 20}), mean="y")
    assert len(Page(run.explore("page.html")).data["findings"]) == run.rule_count > 10


@pytest.mark.slow
def test_the_folder_of_a_file_stays_out(tmp_path):
    folder = tmp_path / "o'private"
    folder.mkdir()
    page = Page(sqlfuzzy.mine(shutil.copy(FIXTURES / "penguins.csv", folder)).explore("page.html"))
    assert "o&#39;&#39;private" not in page.text and tmp_path.name not in page.text
    assert "'penguins.csv'" in page.data["selects"]["1,1"]


@pytest.mark.slow
def test_the_folder_of_several_files_stays_out(tmp_path):
    folder = tmp_path / "o'private"
    (folder / "a").mkdir(parents=True)
    for name in ("a/1.csv", "b.csv"):
        shutil.copy(FIXTURES / "penguins.csv", folder / name)
    page = Page(sqlfuzzy.mine(folder, target="sex").explore("page.html"))
    assert tmp_path.name not in page.text
    assert "['a/1.csv', 'b.csv']" in page.data["selects"]["1,1"]


@pytest.mark.slow
def test_baskets_show_their_commonest_items_and_quantities(engine):
    lines = [{"b": b, "item": "flour", "n": 1 + b % 20} for b in range(100)]
    lines += [{"b": b, "item": "yeast", "n": 1} for b in range(100) if b % 20 >= 12]
    engine.create("sales", {"b": int, "item": str, "n": int}, [*lines, {"b": 0, "item": "Hermitage", "n": 1}])
    options = {"basket": "b", "item": "item", "min_count": 2, "where": "item <> 'swordfish'"}
    page = Page(sqlfuzzy.mine(engine.source, "sales", **options).explore("page.html"))
    assert page.bars("The commonest items") == pytest.approx({"flour": 1, "yeast": 0.4})
    assert (page.sides("antecedent"), page.sides("consequent")) == ([["yeast"]], [["flour"]])
    page = Page(sqlfuzzy.mine(engine.source, "sales", **options, quantity="n").explore("page.html"))
    assert [bar["share"] for bar in page.histogram("flour")] == pytest.approx([0.05] * 20)
    assert not re.search("Hermitage|swordfish", page.text)


@pytest.mark.slow
def test_past_the_limit_it_keeps_the_best_and_the_findings(cli, monkeypatch):
    monkeypatch.setattr("sqlfuzzy.report.explorer.content.MAX_RULES", 50)
    run = sqlfuzzy.mine(FIXTURES / "penguins.csv")
    outcome = cli("explore", FIXTURES / "penguins.csv", "-o", "page.html")
    page, findings = Page("page.html"), [rule.rule for rule in run.short_list()]
    assert page.data["findings"] == findings and max(findings) > 50
    assert set(page.column("rule")) == {*range(1, 51), *findings}
    for text in (outcome.err, page.text):
        assert f"{run.rule_count:,} rules: the findings, and the best by lift" in text


@pytest.mark.parametrize("name", ["notes.html", "link.html", "folder", "no/such.html", "test.duckdb"])
def test_it_overwrites_only_its_own_pages(duck, cli, name):
    duck.create("t", {"a": str, "b": str}, [{"a": a, "b": a} for a in "xxyy"])
    sqlfuzzy.mine(duck.source)
    Path("notes.html").write_text("<!DOCTYPE html>\nmine")
    Path("link.html").symlink_to("notes.html")
    Path("folder").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    outcome = cli("explore", duck.source, "-o", name)
    assert outcome.status == 2 and name in outcome.err
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


def test_a_page_that_is_written_again_stays_private():
    run = sqlfuzzy.mine(FIXTURES / "paper.csv", **WORKED)
    run.explore("page.html", limit=0).chmod(0o600)
    assert len(Page(run.explore("page.html")).column("rule")) == run.rule_count
    assert Path("page.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_other_commands_import_none_of_it():
    script = "import sys; from sqlfuzzy.cli.app import exit_status as run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "mine", FIXTURES / "paper.csv"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "sqlfuzzy.mining.pipeline" in loaded and not {"sqlfuzzy.report.explorer.explore", "vl_convert"} & set(loaded)


@pytest.mark.slow
def test_a_notebook_gets_tables_and_charts():
    Path("t.csv").write_text("size,<b>kind\n" + "".join(f"{n // 2},{'<i>' if n < 50 else 'big'}\n" for n in range(100)))
    run = sqlfuzzy.mine("t.csv")
    for table in (run._repr_html_(), run.rules()._repr_html_()):
        assert "&lt;b&gt;kind is " in table and not re.search("<[bi]>", table)
    terms, rules = run.plot_terms()._repr_mimebundle_(), run.plot_rules(limit=2)
    assert all(f">{text}<" in terms["image/svg+xml"] for text in ("size", "medium", "&lt;i&gt;"))
    assert len(run.plot_terms("size").spec["concat"]) == 1
    assert [point["rule"] for point in rules.spec["data"]["values"]] == [2, 1]
    assert rules.to_png().startswith(b"\x89PNG")
    run.drop()
    assert run._repr_html_() is None


@pytest.mark.slow
def test_the_ranges_of_more_terms_than_one_statement_takes(engine):
    names = [f"c{n}" for n in range(70)]
    engine.create(
        "t", dict.fromkeys(names, float), [dict.fromkeys(names, value) for value in (0.0, 1.0, 5.0, 9.0, 10.0)]
    )
    terms = {"low": {"falling": [2, 5]}, "medium": {"triangle": [2, 5, 8]}, "high": {"rising": [5, 8]}}
    spec = {"columns": {name: {"terms": terms} for name in names}}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, target="c0", max_length=2)
    ranges = [item["ranges"] for item in Page(run.explore("page.html")).data["items"].values()]
    assert sorted(ranges) == sorted(f"{name} {words}" for name in names for words in ("≤ 1", "= 5", "≥ 9"))
