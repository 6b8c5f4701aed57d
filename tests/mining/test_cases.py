"""Small inputs with exact answers, each showing a kind of fault that miners have had."""

import csv
import json

import pytest
from checks import FIXTURES

CASES = sorted(path.name for path in (FIXTURES / "cases").iterdir())


def read_case(name):
    folder = FIXTURES / "cases" / name
    case = json.loads((folder / "case.json").read_text())
    return folder, case, [folder / each if each == "spec.toml" else each for each in case["args"]]


def check(outcome, case):
    assert outcome.status == case["exit"], outcome.err
    if case["exit"]:
        assert all(word in outcome.err for word in case["stderr_has"])
        return
    result = outcome.json()
    assert all(result[key] == case[key] for key in ("rows", "itemset_count") if key in case)

    def side(items):
        return frozenset(f"{item['column']}={item['term']}" for item in items)

    found = {(side(rule["antecedent"]), side(rule["consequent"])): rule for rule in result["rules"]}
    for expected in [*case.get("rules", []), *case.get("measures", [])]:
        rule = found[frozenset(expected["if"]), frozenset(expected["then"])]
        measures = {name: value for name, value in expected.items() if name not in ("if", "then")}
        assert {name: rule[name] for name in measures} == pytest.approx(measures, abs=1e-9)
    if "rules" in case:
        assert len(result["rules"]) == len(case["rules"])


@pytest.mark.parametrize("name", CASES)
def test_from_a_file(name, cli):
    folder, case, arguments = read_case(name)
    check(cli("mine", folder / "input.csv", *arguments, "--format", "json"), case)


@pytest.mark.parametrize("name", CASES)
def test_from_a_table(name, engine, cli):
    folder, case, arguments = read_case(name)
    with (folder / "input.csv").open() as file:
        rows = list(csv.DictReader(file))
    types = {column: str if any(row[column][:1].isalpha() for row in rows) else float for column in rows[0]}
    engine.create("t", types, [{key: types[key](cell) if cell else None for key, cell in row.items()} for row in rows])
    check(cli("mine", engine.source, "t", *arguments, "--format", "json"), case)
