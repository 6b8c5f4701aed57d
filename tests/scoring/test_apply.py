"""`apply`: other rows scored with a run's saved terms."""

import csv
import io
import random
from functools import reduce

import oracle
import pandas
import pytest
from checks import FIXTURES
from databases import empty_database
from generated import random_case

import sqlfuzzy

PENGUINS = FIXTURES / "penguins.csv"
PAPER = {"spec": FIXTURES / "paper.toml", "min_support": 0.46, "min_confidence": 0.7}


def fired(rows, spec, run, rules):
    """By row and rule, the degree of the rule's antecedent."""

    def degree(item, row):
        term = spec["columns"][item.column].get("terms", {item.term: {"values": [item.term]}})[item.term]
        return oracle.degree(term, row[item.column], run.settings["threshold"])

    combine = oracle.tnorm(run.settings["tnorm"])
    return {
        (n, rule.rule): float(reduce(combine, [degree(item, row) for item in rule.antecedent]))
        for n, row in enumerate(rows)
        for rule in rules
    }


def mined_and_new(engine, seed, **more):
    """Mines two thirds of a random table, and then removes them: only the run and the other third are left."""
    rows, types, spec, settings = random_case(seed)
    rows = [row | {"y": "abcb"[n % 4 if n % 5 else 0]} for n, row in enumerate(rows)]
    spec["columns"]["y"] = {"categories": True}
    engine.create("old", types | {"y": str}, rows[len(rows) // 3 :])
    new = [{"id": n, **row} for n, row in enumerate(rows)]
    engine.create("fresh", {"id": int} | types, new)
    run = sqlfuzzy.mine(engine.source, "old", spec=spec, **settings | {"min_support": 0.01} | more)
    engine.sql("DROP TABLE old")
    return run, new, spec


@pytest.mark.parametrize("tnorm", ["product", "min", "lukasiewicz", "drastic", "yager:2"])
def test_degrees_equal_the_oracle(engine, tnorm):
    run, rows, spec = mined_and_new(engine, f"apply {tnorm}", tnorm=tnorm)
    rules = [rule for rule in run.rules() if all(item.column != "y" for item in rule.antecedent)][:12]
    expected = fired(rows, spec, run, rules)
    assert rules and 0 in expected.values()
    everything = run.apply("fresh", key="id", into="everything", rule=rules, zeros=True).read()
    assert everything.columns == ["key", "rule", "degree"]
    assert len(everything) == len(expected)
    assert {(key, rule): degree for key, rule, degree in everything} == pytest.approx(expected, abs=1e-9)
    scores = run.apply("fresh", key="id", into="scores", rule=[rule.rule for rule in rules])
    assert list(map(tuple, engine.sql("SELECT * FROM scores ORDER BY 1, 2"))) == [
        row for row in everything if row[2] > 0
    ]
    assert scores.row_count == sum(row[2] > 0 for row in everything)


def test_the_new_table_is_the_users(patients):
    run = sqlfuzzy.mine(patients.source, "patients", **PAPER)
    run.apply("patients", key="age", into="scores", rule=1)
    rows = patients.sql("SELECT * FROM scores")
    for taken in ("scores", "SCORES", "patients", "fuzzy1_rules"):
        with pytest.raises(sqlfuzzy.InputError, match="never overwrites"):
            run.apply("patients", key="age", into=taken, rule=2)
    with pytest.raises(sqlfuzzy.InputError, match="kept for"):
        run.apply("patients", key="age", into="fuzzy1_f9", rule=2)
    run.drop()
    assert patients.objects() == {"patients", "scores", "sqlfuzzy_runs", "sqlfuzzy_objects"}
    assert patients.sql("SELECT * FROM scores") == rows != []


@pytest.mark.parametrize("stop", [KeyboardInterrupt, sqlfuzzy.DatabaseError])
def test_a_table_made_in_two_steps_is_removed_if_the_second_fails(duck, monkeypatch, stop):
    from dataclasses import replace

    from sqlfuzzy.engines import duckdb as module
    from sqlfuzzy.engines.database import Database

    duck.create("t", {"a": str, "b": str}, [{"a": "x", "b": "y"}, {"a": "z", "b": "w"}])
    run = sqlfuzzy.mine(duck.source, spec={"columns": {name: {"categories": True} for name in "ab"}})
    monkeypatch.setattr(module, "DIALECT", replace(module.DIALECT, has_create_as=False))
    assert run.apply("t", key="a", into="whole", rule=1).read() == [("x", 1, 1)]
    before, execute = duck.objects(), Database.execute

    def failing(db, sql):
        if sql.startswith("INSERT"):
            raise stop
        return execute(db, sql)

    monkeypatch.setattr(Database, "execute", failing)
    with pytest.raises(stop):
        run.apply("t", key="a", into="half", rule=1)
    assert duck.objects() == before


@pytest.mark.slow
def test_a_file_is_scored_with_the_short_list(cli, tmp_path):
    with PENGUINS.open() as file:
        rows = [{"tag": f"{n:04d}", **row} for n, row in enumerate(csv.DictReader(file))]
    pandas.DataFrame([row for n, row in enumerate(rows) if n % 3]).to_csv("seen.csv", index=False)
    pandas.DataFrame(rows[::3]).drop(columns="species").to_csv("unseen.csv", index=False)
    run = sqlfuzzy.mine("seen.csv", target="species")
    asked = ("apply", "seen.csv", "unseen.csv", "--key", "tag", "--predict", "--into")
    found = list(csv.DictReader(io.StringIO(cli(*asked, "a", "--format", "csv").out)))
    assert [each["key"] for each in found] == [row["tag"] for row in rows[::3]]
    assert sum(each["predicted"] == row["species"] for each, row in zip(found, rows[::3], strict=True)) > 0.9 * len(
        found
    )
    concludes = {str(rule.rule): rule.consequent[0].term for rule in run.short_list()}
    assert all(concludes[each["rule"]] == each["predicted"] for each in found if each["rule"])
    assert [each["predicted"] for each in cli(*asked, "b", "--format", "json").json()["rows"]] == [
        each["predicted"] for each in found
    ]
    outcome = cli(*asked, "c")
    assert outcome.err.endswith("Made the table c, with 115 rows.\n")
    assert "⇒ species is Gentoo" in outcome.out
    frame = pandas.read_csv("unseen.csv", dtype={"tag": str})
    assert run.apply(frame, key="tag", into="d", predict=True).read().to_dict()["predicted"] == [
        each["predicted"] for each in found
    ]


def test_columns_that_are_typed_differently(engine):
    rows = [{"grade": n % 2, "size": float(n), "y": "ab"[n % 2]} for n in range(8)]
    engine.create("old", {"grade": int, "size": float, "y": str}, rows)
    spec = {"grade": {"categories": True}, "size": {"terms": {"big": {"rising": [0, 4]}}}, "y": {"categories": True}}
    run = sqlfuzzy.mine(engine.source, "old", spec={"columns": spec}, target="y")
    numbers = {str(rule.antecedent[0]): rule.rule for rule in run.rules(max_length=2)}
    chosen = [numbers["grade is 1"], numbers["size is big"]]
    engine.create("fractions", {"id": int, "grade": float, "size": str}, [{"id": 1, "grade": 1.0, "size": None}])
    assert run.apply("fractions", key="id", into="a", rule=chosen).read() == [(1, chosen[0], 1)]
    engine.create("words", {"id": int, "grade": int, "size": str}, [{"id": 1, "grade": 1, "size": "tall"}])
    with pytest.raises(sqlfuzzy.InputError, match=r"need numbers in 'size'.*'tall'"):
        run.apply("words", key="id", into="b", rule=chosen)


def test_stray_degrees_are_refused(duck):
    duck.create("old", {"a": float, "b": float}, [{"a": 0.9, "b": 1.0}])
    duck.create("fresh", {"a": float, "b": float}, [{"a": 0.9, "b": 7.0}])
    run = sqlfuzzy.mine(
        duck.source, "old", spec={"columns": {name: {"terms": {"so": {"degree": True}}} for name in "ab"}}
    )
    with pytest.raises(sqlfuzzy.InputError, match="outside 0 to 1"):
        run.apply("fresh", key="a", into="scores", rule=[1, 2])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("patients --key age --into s", "short list of fuzzy1 is empty"),
        ("patients --key age --into s --rule 9", "no rule 9"),
        ("patients --key name --into s --rule 1", "no column 'name'"),
        ("patients --into s --rule 1", "needs --key"),
        ("nobody --key age --into s --rule 1", "no table 'nobody'"),
        ("--key age --into s --rule 1", "Name the rows"),
        ("patients --key age --into s --rule 1 --rule 2 --rule 3 --predict", "conclude one column"),
        ("patients --key age --into s --rule 1 --predict", "11 values in 13 rows"),
        (f"patients --key age --into {'s' * 300} --rule 1", "too long"),
        ("patients --key age --into s. --rule 1", "cannot name a table"),
    ],
)
def test_bad_requests_leave_nothing(duck, cli, arguments, words):
    duck.sql(f"CREATE TABLE patients AS FROM '{FIXTURES / 'paper.csv'}'")
    sqlfuzzy.mine(duck.source, **PAPER)
    before = duck.objects()
    outcome = cli("apply", duck.source, *arguments.split())
    assert outcome.status == 2
    assert words in outcome.err
    assert duck.objects() == before


@pytest.mark.slow
def test_a_rule_of_another_run_is_refused():
    first, second = (sqlfuzzy.mine(PENGUINS, target=target, max_length=2) for target in ("sex", "species"))
    with pytest.raises(sqlfuzzy.InputError, match="another run"):
        second.apply(PENGUINS, key="year", into="s", rule=first.rules(limit=1))


@pytest.mark.parametrize("kind", ["duckdb", "sqlite"])
def test_with_a_workspace_the_source_is_only_read(kind, tmp_path):
    with empty_database(kind, tmp_path) as database:
        database.create("t", {"id": int, "a": str, "b": str}, [{"id": 7, "a": "x", "b": "y"}])
        spec = {"columns": {name: {"categories": True} for name in "ab"}}
        run = sqlfuzzy.mine(database.source, "t", spec=spec, workspace="runs.db")
        assert run.apply("t", key="id", into="scores", rule=1).read() == [(7, 1, 1)]
        with pytest.raises(sqlfuzzy.InputError, match="never overwrites"):
            run.apply("t", key="id", into="scores", rule=1)
        assert run.explain(1).source == "same"
        assert database.objects() == {"t"}


@pytest.mark.parametrize("predict", [False, True])
@pytest.mark.slow
def test_as_many_rules_as_the_limit_allows(engine, predict):
    rng, names = random.Random(3), "abcdef"
    rows = [{"id": n, "y": "uv"[n % 2]} | {name: rng.uniform(0, 9) for name in names} for n in range(8)]
    engine.create("t", {"id": int, "y": str} | dict.fromkeys(names, float), rows)
    terms = {"low": {"falling": [0, 9]}, "high": {"rising": [0, 9]}}
    spec = {"columns": {name: {"terms": terms} for name in names} | {"y": {"categories": True}}}
    options = {"min_support": 1e-4, "min_confidence": 0.01, "max_length": 6, "target": "y"}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, **options)
    most = 100 if predict else 1000
    rules = run.rules(limit=most)
    assert len(rules) == most
    scores = run.apply("t", key="id", into="scores", rule=rules, predict=predict).read()
    expected = fired(rows, spec, run, rules)
    assert len(scores) == (len(rows) if predict else len(expected))
    for each in scores:
        found = dict(zip(scores.columns, each, strict=True))
        assert found["degree"] == pytest.approx(expected[found["key"], found["rule"]], abs=1e-9)


def test_the_probability_is_that_of_the_targets_term_however_rare(duck):
    rows = [
        {"id": n, "risk": "high" if n < 100 else "low", "y": "yes" if n < 30 or n % 100 == 0 else "no"}
        for n in range(1000)
    ]
    duck.create("t", {"id": int, "risk": str, "y": str}, rows)
    scores = sqlfuzzy.mine(duck.source, target="y=yes").apply("t", key="id", into="s", predict=True).read().to_pandas()
    assert set(scores.predicted) == {"no"}
    assert set(scores.nlargest(100, "probability").key) == set(range(100))
    assert scores.probability.tolist() == scores.probability_yes.tolist() == pytest.approx(1 - scores.probability_no)


def test_each_term_has_a_column_whatever_its_name(engine):
    terms = ["a", "A", "á", "x" * 190, 'q"uote ']
    engine.create(
        "t", {"id": int, "x": str, "y": str}, [{"id": n, "x": f"v{n % 5}", "y": terms[n % 5]} for n in range(100)]
    )
    run = sqlfuzzy.mine(engine.source, "t", target="y")
    scores = run.apply("t", key="id", into="s", predict=True, rule=[1, 2]).read()
    assert len(set(scores.columns[5:-1])) == 5
    assert [sum(row[5:-1]) for row in scores] == pytest.approx([1] * 100)
