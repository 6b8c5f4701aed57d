"""Each fault gets one clear message and exit status 2, and leaves nothing behind."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from checks import FIXTURES

import sqlfuzzy

PAPER = FIXTURES / "paper.csv"


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.count("Error") == 1
    assert all(word in outcome.err for word in words), outcome.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.csv"], ["missing.csv", "No such file"]),
        (["missing.duckdb", "t"], ["missing.duckdb", "No such file"]),
        ([PAPER, "--spec", "missing.toml"], ["missing.toml"]),
        ([PAPER, "--columns", "age,sugr"], ["'sugr'", "Did you mean 'sugar'"]),
        ([PAPER, "--exclude", "age,cholesterol", "--exclude", "sugar,heart"], ["No column is left"]),
        ([PAPER, "--target", "hart"], ["Did you mean 'heart'"]),
        ([PAPER, "--target", "heart=7"], ["term '7' of heart", "1, 2"]),
        ([PAPER, "--target", "heart", "--exclude", "heart"], ["target 'heart'"]),
        ([PAPER, "--min-support", "5"], ["--min-support", "--min-count"]),
        ([PAPER, "--min-support", "nan"], ["--min-support"]),
        ([PAPER, "--min-support", "0.1", "--min-count", "2"], ["not both"]),
        ([PAPER, "--min-confidence", "80"], ["--min-confidence", "from 0 to 1"]),
        ([PAPER, "--max-length", "-1"], ["--max-length"]),
        ([PAPER, "--limit", "-1"], ["--limit"]),
        ([PAPER, "--sort", "lyft"], ["Did you mean 'lift'"]),
        ([PAPER, "--top", "3", "--by", "lyft"], ["Did you mean 'lift'"]),
        ([PAPER, "--tnorm", "prodcut"], ["Did you mean 'product'"]),
        ([PAPER, "--tnorm", "yager:0"], ["above 0"]),
        ([PAPER, "--plan", "drect"], ["Did you mean 'direct'"]),
        ([PAPER, "--name", "a; DROP"], ["cannot name a run"]),
        ([PAPER, "--replace"], ["--name"]),
        ([PAPER, "--where", "age > 200"], ["no rows"]),
        ([PAPER, "--where", "agee > 2"], ["--where", "agee"]),
        ([PAPER, "--query", "SELEC 1"], ["--query"]),
        ([PAPER, "--weight", "sugar", "--where", "sugar = 0"], ["0 in every row"]),
        ([PAPER, "--memory-limit", "lots"], ["--memory-limit"]),
        ([PAPER, "--max-candidates", "10"], ["Level 2", "more than 10", "--min-support"]),
        ([PAPER, "--max-rules", "10"], ["more than 10 rules", "--min-confidence"]),
    ],
)
def test_a_refusal_creates_no_file(cli, arguments, words):
    assert_refused(cli("mine", *arguments), *words)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("", ["no columns"]),
        ("[columns.age", ["not valid TOML", "line 1"]),
        ("[colums.age]", ["'colums'", "'columns'"]),
        ("version = 2\n[columns.age]\nauto = true", ["version 2"]),
        ("[columns.agee]\nauto = true", ["Did you mean 'age'"]),
        ("[columns.age]\nauto = true\ncategories = true", ["columns.age", "exactly one"]),
        ("[columns.age]\nauto = true\npart = 'hour'", ["holds numbers", "no hour"]),
        ("[columns.age.terms]\nold = { risin = [1, 2] }", ["'risin'", "columns.age.terms.old", "'rising'"]),
        ("[columns.age.terms]\nold = { rising = [60, 45] }", ["columns.age.terms.old", "out of order"]),
        ("[columns.age.terms]\nold = { rising = [45, 45] }", ["out of order"]),
        ("[columns.age.terms]\nold = { triangle = [45, 60] }", ["3 numbers"]),
        ("[columns.age.terms]\nold = { rising = [45, inf] }", ["2 numbers"]),
        ("[columns.age.terms]\nold = { points = [[1, 0], [2, 1.5]] }", ["degrees from 0 to 1"]),
        ("[columns.age.terms]\nold = { rising = [1, 2], threshold = 2 }", ["threshold"]),
        ("[columns.age.terms]\nold = { rising = [1, 2], hedge = 'vary' }", ["Did you mean 'very'"]),
        ("[columns.age.terms]\nold = { rising = [1, 2], falling = [1, 2] }", ["exactly one shape"]),
        ("[columns.age.terms]\nold = { degree = true }", ["'age'", "outside 0 to 1"]),
    ],
)
def test_a_bad_spec_is_refused_by_name(cli, spec, words):
    Path("spec.toml").write_text(spec + "\n")
    assert_refused(cli("mine", PAPER, "--spec", "spec.toml"), *words)
    assert list(Path().iterdir()) == [Path("spec.toml")]


def test_missing_and_empty_tables(patients, cli):
    patients.create("nobody", {"age": int}, [])
    assert_refused(cli("mine", patients.source, "patient"), "Did you mean 'patients'")
    assert_refused(cli("mine", patients.source), "nobody, patients")
    assert_refused(cli("mine", patients.source, "nobody"), "no rows", "nobody")
    assert_refused(cli("rules", patients.source), "no finished run")
    assert patients.objects() <= {"patients", "nobody", "sqlfuzzy_runs", "sqlfuzzy_objects"}
    assert sqlfuzzy.runs(patients.source) == []


def test_a_database_is_no_spec(duck, cli):
    assert_refused(cli("mine", PAPER, "--spec", duck.source), "is a database, not a spec")


def test_a_locked_database(duck):
    duck.create("t", {"a": int}, [{"a": 1}])
    with duckdb.connect(duck.source):
        done = subprocess.run([sys.executable, "-m", "sqlfuzzy", "mine", duck.source], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        f"Error: {duck.source} is locked: another program has it open. Close that one first."
    ]


def test_a_run_overwrites_nothing(patients, cli):
    for name in ("fuzzy1_c3", "mine_rules"):
        patients.create(name, {"a": int}, [{"a": 7}])

    assert sqlfuzzy.mine(patients.source, "patients").name == "fuzzy2"
    assert_refused(cli("mine", patients.source, "patients", "--name", "mine", "--replace"), "mine_rules")
    assert_refused(cli("mine", patients.source, "patients", "--name", "fuzzy2"), "--replace")
    assert patients.sql("SELECT a FROM fuzzy1_c3") == patients.sql("SELECT a FROM mine_rules") == [(7,)]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--min-support", "1"], "Lower --min-support"),
        (["--min-support", ".45", "--min-confidence", "1"], "--min-confidence"),
    ],
)
def test_no_rules_is_a_success_with_advice(cli, arguments, advice):
    outcome = cli("mine", PAPER, *arguments)
    assert outcome.status == 0
    assert advice in outcome.err
    assert "0 rules" in outcome.out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_suport": 0.1}, "Did you mean 'min_support'"),
        ({"max_length": 2.5}, "whole number"),
        ({"columns": 3}, "text"),
    ],
)
def test_python_options_are_checked_too(options, words):
    with pytest.raises(sqlfuzzy.InputError, match=words):
        sqlfuzzy.mine(PAPER, **options)


@pytest.mark.parametrize("option", ["--taxonomy", "--spec", "--workspace", "--name", "--target"])
def test_a_url_in_the_wrong_place_keeps_its_password(cli, option):
    baskets = [FIXTURES / "orders.csv", "--basket", "order_id", "--item", "product"]
    outcome = cli("mine", *baskets, option, "postgresql://ann:hunter.xyzzy@127.0.0.1/shop")
    assert outcome.status == 2
    assert "hunter" not in outcome.err
    assert "xyzzy" not in outcome.err
