import csv
import math
import random

import pytest
from checks import FIXTURES, named

import sqlfuzzy

SPEC = {"columns": {name: {"categories": True} for name in "abc"}}


@pytest.fixture
def crisp():
    rng = random.Random(3)
    rows = [{"a": rng.choice("xxy"), "c": rng.choice("uvw")} for _ in range(120)]
    return [row | {"b": "p" if row["a"] == "y" or rng.random() < 0.2 else "q"} for row in rows]


def table_of(rule, rows):
    """The counts of the 2×2 table: both sides, the left only, the right only, neither."""
    holds = [
        [all(row[column] == term for column, term in named(side)) for side in (rule.antecedent, rule.consequent)]
        for row in rows
    ]
    return [holds.count([left, right]) for left in (True, False) for right in (True, False)]


def test_each_measure_equals_its_textbook_form(engine, crisp):
    engine.create("t", dict.fromkeys("abc", str), crisp)
    rules = sqlfuzzy.mine(engine.source, "t", spec=SPEC, min_support=0.01, min_confidence=0).rules()
    assert len(rules) > 50
    assert any(rule.conviction is None for rule in rules)

    for rule in rules:
        a, b, c, d = table_of(rule, crisp)
        n = len(crisp)
        confidence, base, otherwise = a / (a + b), (a + c) / n, c / (c + d)
        expected = {
            "support": a / n,
            "confidence": confidence,
            "lift": confidence / base,
            "conviction": (1 - base) / (1 - confidence) if b else None,
            "coverage": (a + b) / n,
            "base_rate": base,
            "count": a,
            "leverage": (a * d - b * c) / n**2,
            "certainty": (confidence - base) / (1 - base),
            "jaccard": a / (a + b + c),
            "cosine": a / math.sqrt((a + b) * (a + c)),
            "kulczynski": (confidence + a / (a + c)) / 2,
            "odds_ratio": a * d / (b * c) if b and c else None,
            "zhang": (confidence - otherwise) / max(confidence, otherwise),
        }
        assert {name: rule.measures[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_the_p_value_is_never_below_fishers_exact_test_corrected(duck, crisp):
    duck.create("t", dict.fromkeys("abc", str), crisp)
    run = sqlfuzzy.mine(duck.source, "t", spec=SPEC, min_support=0.01, min_confidence=0)
    tried = sum(level["candidates"] * (2 ** level["k"] - 2) for level in run.levels)

    for rule in run.rules():
        a, b, c, d = table_of(rule, crisp)
        ways = sum(math.comb(a + c, k) * math.comb(b + d, a + b - k) for k in range(a, a + b + 1))
        fisher = min(1, tried * ways / math.comb(len(crisp), a + b))
        assert fisher * (1 - 1e-9) <= rule.p_value <= min(1, 1000 * fisher)
    assert min(rule.p_value for rule in run.rules()) < 1e-10


def test_the_measures_equal_those_of_arules_and_mlxtend():
    with (FIXTURES / "penguins_measures.csv").open() as file:
        theirs = {f"{row.pop('antecedent')} ⇒ {row.pop('consequent')}": row for row in csv.DictReader(file)}
    run = sqlfuzzy.mine(FIXTURES / "penguins.csv", columns="species,island,sex", max_consequent=1)
    ours = {rule.sentence: rule.measures for rule in run.rules()}

    assert ours.keys() == theirs.keys()
    for sentence, row in theirs.items():
        expected = {name: None if value in ("Inf", "NA") else float(value) for name, value in row.items()}
        assert {name: ours[sentence][name] for name in row} == pytest.approx(expected, abs=1e-9)
