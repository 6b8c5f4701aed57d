"""The commands, their formats and the Python API."""

import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from checks import FIXTURES

import sqlfuzzy
from sqlfuzzy.model.text import aligned
from sqlfuzzy.report.formats import csv_lines

WORKED = [FIXTURES / "paper.csv", "--spec", FIXTURES / "paper.toml", "--min-support", 0.46, "--min-confidence", 0.7]


def test_json(cli):
    result = cli("mine", *WORKED, "--format", "json", "--limit", 2).json()
    head = {"run": "fuzzy1", "rows": 13, "itemset_count": 6}
    assert result == head | {"search": "exhaustive", "rule_count": 3, "rules": result["rules"][:2]}
    expected = {
        "rule": 2,
        "antecedent": [{"column": "age", "term": "old"}],
        "consequent": [{"column": "sugar", "term": "normal"}],
        "support": 0.617692307692,
        "confidence": 0.814401622718,
        "lift": 0.962474645030,
        "conviction": 0.828919714166,
    }
    assert result["rules"][1].items() >= expected.items()

    result = cli("itemsets", WORKED[0], "--format", "json", "--containing", "age", "--limit", 1).json()
    old = {"itemset": 1, "items": [{"column": "age", "term": "old"}], "support": 0.758461538462}
    assert result == head | {"itemsets": [old]}


@pytest.mark.parametrize("command", ["rules", "itemsets"])
def test_csv_is_the_view(patients, cli, command):
    cli("mine", patients.source, "--min-support", 0.2)
    header, *rows = csv.reader(io.StringIO(cli(command, patients.source, "--format", "csv").out))
    stored = sorted(patients.sql(f"SELECT * FROM fuzzy1_{command}"))

    assert header[:4] in (["rule", "antecedent", "consequent", "support"], ["itemset", "length", "items", "support"])
    assert len(rows) == len(stored) > 10
    for row, expected in zip(sorted(rows, key=lambda row: int(row[0])), stored, strict=True):
        assert [cell if " is " in cell else float(cell) if cell else None for cell in row] == pytest.approx(expected)


@pytest.mark.slow
def test_users_text_stays_text(duck, cli):
    column, value = "=SUM(A1)", '\x1b[31m"red",\n[b]'
    duck.create("t", {column: str, "b": str}, [{column: value, "b": "x"}, {column: "y", "b": "z"}])
    table = cli("mine", duck.source)
    lines = list(csv.reader(io.StringIO(cli("rules", duck.source, "--format", "csv").out)))

    assert '=SUM(A1) is \\x1b[31m"red",\\n[b]' in table.out
    assert "\x1b" not in table.out + table.err + cli("sql", duck.source).out
    assert {line[1] for line in lines[1:]} == {
        "b is x",
        "b is z",
        "'=SUM(A1) is y",
        f"'=SUM(A1) is {value!a}".replace("is '", "is ")[:-1],
    }
    assert cli("rules", duck.source, "--format", "json").json()["rules"][0]["antecedent"][0]["term"] == value


def test_csv_guards_headers_and_semicolons_and_keeps_long_integers():
    lines = csv_lines(["=key", "a,b"], [(2**53 + 1, 1 / 3), ("x;=1+1", None)])
    assert list(lines) == ['\'=key,"a,b"\n', "9007199254740993,0.333333333333\n", '"x;=1+1",""\n']


def test_a_table_lines_up_wide_characters():
    assert aligned(["name", "n"], [("東京都", 1), ("ab", 22)], left=["name"]) == "name     n\n東京都   1\nab      22"


@pytest.mark.slow
def test_runs_and_drop(patients, cli):
    for name in ("first", "Second"):
        cli("mine", patients.source, "--name", name)
    assert [run["run"] for run in cli("runs", patients.source, "--format", "json").json()["runs"]] == [
        "first",
        "second",
    ]
    assert sqlfuzzy.open_run(patients.source).name == "second"

    assert cli("drop", patients.source, "--run", "second").status == 0
    assert sqlfuzzy.open_run(patients.source).name == "first"
    sqlfuzzy.open_run(patients.source, "first").drop()
    assert patients.objects() == {"patients", "sqlfuzzy_runs", "sqlfuzzy_objects"}


@pytest.mark.slow
def test_the_latest_run_of_a_file_is_its_own(cli):
    for folder, name in (("a", "paper"), ("b", "penguins")):
        Path(folder).mkdir()
        shutil.copy(FIXTURES / f"{name}.csv", f"{folder}/data.csv")
        sqlfuzzy.mine(f"{folder}/data.csv", max_length=2)

    assert [sqlfuzzy.open_run(path).rows for path in ("a/data.csv", "b/data.csv", "data.sqlfuzzy.duckdb")] == [
        13,
        344,
        344,
    ]


def test_drop_leaves_the_run_of_another_file(cli):
    for folder in "ab":
        Path(folder).mkdir()
        shutil.copy(FIXTURES / "paper.csv", f"{folder}/data.csv")
    sqlfuzzy.mine("a/data.csv", name="r")
    assert cli("drop", "b/data.csv", "--run", "r").status == 2
    assert sqlfuzzy.open_run("a/data.csv").name == "r"


def test_a_real_name_wins_over_splitting(duck):
    names = ["a", "b", "a,b", "a=b"]
    duck.create("t", dict.fromkeys(names, str), [dict.fromkeys(names, value) for value in "bbc"])
    run = sqlfuzzy.mine(duck.source, columns="a,b", target="a=b=c")
    assert [rule.sentence for rule in run.rules()] == ["a,b is c ⇒ a=b is c"]


def test_results_convert_to_frames():
    rules = sqlfuzzy.mine(WORKED[0], spec=WORKED[2], min_support=0.46, min_confidence=0.7).rules(min_lift=1.0)
    assert str(rules[0]) == "heart is no ⇒ sugar is normal (support 0.4615, confidence 0.8571, lift 1.013)"
    assert rules.to_pandas()["antecedent"].tolist() == rules.to_polars()["antecedent"].to_list() == ["heart is no"]
    assert rules.to_arrow().column_names == rules[:0].to_pandas().columns.tolist() == rules.columns


def test_every_level_counts_the_same_rows():
    """The view gives other rows at each reading, so supports from two readings would not add up."""
    connection = duckdb.connect()
    connection.execute("CREATE VIEW v AS SELECT random() < 0.5 a, random() < 0.5 b, random() < 0.5 c FROM range(500)")
    run = sqlfuzzy.mine(connection, "v", min_support=0.01)
    for k in (2, 3):
        with_first_item = sum(row[-1] for row in run.frequent(k) if row[0] == 1)
        assert with_first_item == pytest.approx(run.frequent(1)[0][-1] * (2 if k == 2 else 1))


def test_the_cap_on_length_is_noted_only_when_it_cuts(cli):
    assert "stopped at itemsets of 2" in cli("mine", WORKED[0], "--max-length", 2).err
    assert "stopped" not in cli("mine", *WORKED, "--max-length", 2).err


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
@pytest.mark.slow
def test_progress_on_a_terminal():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "sqlfuzzy", "mine", *map(str, WORKED)]
    subprocess.run(command, stderr=theirs, check=True, env=os.environ | {"TERM": "xterm"})
    shown = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert "level 2: 5 candidates, " in shown
