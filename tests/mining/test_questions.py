"""Narrower questions give the oracle's answer, filtered."""

import oracle
import pytest
from checks import FIXTURES, assert_rules, assert_same_rules, named
from generated import random_case

import sqlfuzzy

ROWS, TYPES, SPEC, _ = random_case("filters 36")
COLUMNS = list(TYPES)


def all_rules(rows, min_support, min_confidence, max_length=3):
    supports = oracle.supports(oracle.fuzzify(rows, SPEC), max_length=max_length)
    return oracle.rules(oracle.frequent(supports, min_support), min_confidence)


def columns(side):
    return {column for column, _ in side}


@pytest.mark.parametrize("one_term", [False, True])
def test_target(engine, one_term):
    column = COLUMNS[1]
    rows = [row | {column: None} if n < 2 else row for n, row in enumerate(ROWS)]
    engine.create("t", TYPES, rows)
    kept = [row for row in rows if row[column] is not None]
    singles = oracle.supports(oracle.fuzzify(kept, SPEC), max_length=1)
    wanted = [items for items, support in singles.items() if columns(items) == {column} and support][
        : 1 if one_term else None
    ]
    target = "=".join(*wanted[0]) if one_term else column

    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, target=target, max_length=3)
    least = min(singles[items] for items in wanted) / 20
    expected = {rule: found for rule, found in all_rules(kept, least, 0).items() if rule[1] in wanted and found[2] > 1}
    assert len(expected) > 10
    assert_rules(run, expected)
    assert run.rows == len(kept)
    assert f"{len(rows) - len(kept)} rows have no value" in run.notes[0]
    concluding = {item.item for item in run.items() if item.column == column}
    assert all(concluding & set(candidate[:3]) for candidate in run.candidates(3))


def test_columns_kept_to_one_side(engine):
    engine.create("t", TYPES, ROWS)
    left, right = COLUMNS[0], COLUMNS[2]
    options = {"antecedent_only": [left], "consequent_only": [right], "min_support": 0.02, "min_confidence": 0.2}
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, max_length=3, **options)
    everything = all_rules(ROWS, 0.02, 0.2)
    expected = {
        (x, y): found for (x, y), found in everything.items() if right not in columns(x) and left not in columns(y)
    }
    assert 10 < len(expected) < len(everything)
    assert_rules(run, expected)


@pytest.mark.parametrize("top", [3, 150])
def test_top_by_leverage_is_the_best_at_any_support(engine, top):
    engine.create("t", TYPES, ROWS)
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, top=top, max_length=3, min_confidence=0.1)
    leverages = [float(support - support / lift) for support, _, lift in all_rules(ROWS, 1e-9, 0.1).values()]

    assert run.rule_count == top
    assert [rule.leverage for rule in run.rules(sort="leverage")] == pytest.approx(sorted(leverages)[::-1][:top])
    assert (run.settings["min_support"] < 0.05) == (top > 3)
    assert not [
        name for name in engine.objects() if name.startswith("sqlfuzzy_") and name[9:] not in ("runs", "objects")
    ]
    run.drop()
    assert engine.objects() == {"t", "sqlfuzzy_runs", "sqlfuzzy_objects"}


@pytest.mark.slow
def test_top_by_lift_is_the_best_at_the_support_that_it_used(cli):
    run = sqlfuzzy.mine(FIXTURES / "penguins.csv", top=5, by="lift", max_length=2)
    everything = sqlfuzzy.mine(FIXTURES / "penguins.csv", min_support=run.settings["min_support"], max_length=2)
    assert_same_rules(run.rules(), everything.rules(limit=5))
    assert cli("rules", FIXTURES / "penguins.csv", "--run", run.name).out.count("⇒") == 5


@pytest.mark.parametrize("tnorm", ["product", "min"])
@pytest.mark.slow
def test_holdout(engine, tnorm):
    """The column `n` has one item for each row, so the notes on terms that match nothing show the held rows."""
    rows = [row | {"n": f"row {n}"} for n, row in enumerate(ROWS * 2)]
    engine.create("t", TYPES | {"n": str}, rows)
    spec = {"columns": SPEC["columns"] | {"n": {"terms": {row["n"]: {"values": [row["n"]]} for row in rows}}}}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, holdout=0.4, tnorm=tnorm, max_length=3, min_support=0.07)
    mined = {row["n"] for row in rows if not any(f"n is {row['n']}:" in note for note in run.notes)}
    train, test = ([row for row in rows if (row["n"] in mined) == side] for side in (True, False))

    assert run.rows == len(train)
    assert 0.25 < len(test) / len(rows) < 0.55
    trained = oracle.frequent(oracle.supports(oracle.fuzzify(train, SPEC), tnorm, 3), 0.07)
    assert_rules(run, oracle.rules(trained, 0.5))
    held = oracle.supports(oracle.fuzzify(test, SPEC), tnorm, 3)
    assert run.rule_count > 10
    for rule in run.rules():
        both, left, right = (
            held.get(named(side), 0) for side in (rule.antecedent + rule.consequent, rule.antecedent, rule.consequent)
        )
        expected = [both, both / left if left else None, both / left / right if left and right else None]
        found = [rule.holdout_support, rule.holdout_confidence, rule.holdout_lift]
        assert found == pytest.approx([None if each is None else float(each) for each in expected], abs=1e-9)
    assert engine.sql("SELECT holdout_support FROM fuzzy1_rules WHERE rule = 1") == [(run.rules()[0].holdout_support,)]


@pytest.mark.slow
def test_a_files_holdout_is_the_same_at_every_reading():
    first, second = (sqlfuzzy.mine(FIXTURES / "penguins.csv", holdout=0.3, target="sex") for _ in range(2))
    assert 200 < first.rows < 260
    assert_same_rules(first.rules(), second.rules())
    assert first.explain(1).source == "same"
