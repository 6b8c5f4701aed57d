"""`explain` and `apply` on runs of baskets."""

import random
from math import prod

import oracle
import pytest
from checks import FIXTURES

import sqlfuzzy

TERMS = {"few": {"falling": [1, 5]}, "many": {"rising": [2, 6]}}
GOODS = ["it's", "milk", "Milk", "tea"]
TYPES = {"sale": int, "good": str, "amount": int}


def lines(seed):
    rng = random.Random(seed)
    return [{"sale": rng.randrange(20), "good": rng.choice(GOODS), "amount": rng.randint(1, 4)} for _ in range(70)]


def degrees(rows, items, fuzzy):
    """By basket, the degree of an itemset."""

    def degree(sale, item):
        amount = sum(row["amount"] for row in rows if (row["sale"], row["good"]) == (sale, item.column))
        return float(oracle.degree(TERMS[item.term], amount or None) if fuzzy else amount > 0)

    return {sale: prod(degree(sale, item) for item in items) for sale in {row["sale"] for row in rows}}


def mined(engine, fuzzy, **more):
    engine.create("sales", TYPES, lines(1))
    terms = {"quantity": "amount", "spec": {"columns": {good: {"terms": TERMS} for good in GOODS}}} if fuzzy else {}
    options = {"min_support": 0.02, "min_confidence": 0.1, "max_length": 3} | terms | more
    return sqlfuzzy.mine(engine.source, "sales", basket="sale", item="good", **options)


@pytest.mark.parametrize("fuzzy", [False, True])
def test_explain_and_apply(engine, fuzzy):
    run = mined(engine, fuzzy)
    rule = next(rule for rule in run.rules(max_length=3) if len(rule.antecedent) == 2 and rule.confidence < 1)
    told = run.explain(rule, examples=50)
    p, q = (degrees(lines(1), side, fuzzy) for side in (rule.antecedent, rule.consequent))
    assert told.source == "same"
    assert told.truths["dienes"] == pytest.approx(sum(max(1 - p[sale], q[sale]) for sale in p) / len(p))
    assert {each.values["sale"] for each in told.rows_against} == {sale for sale in p if p[sale] > 0 and q[sale] < 1}
    assert tuple(engine.sql(told.select)[0]) == pytest.approx((rule.support, rule.confidence, rule.lift))
    assert "Baskets for it" in str(told)

    renamed = [{"ticket": row["sale"], **row} for row in lines(2)]
    engine.create("later", {"ticket": int, "good": str, "amount": int}, renamed)
    scores = run.apply("later", key="ticket", into="scores", rule=rule.rule, zeros=True).read()
    assert {key: degree for key, _, degree in scores} == pytest.approx(degrees(lines(2), rule.antecedent, fuzzy))


def test_a_range_of_quantities_has_a_lower_end(duck):
    held = [("milk", 1), ("milk", 3), ("milk", 4), ("tea", 3), ("tea", 5), ("tea", 9)]
    duck.create("sales", TYPES, [{"sale": n % 3, "good": good, "amount": k} for n, (good, k) in enumerate(held)])
    spec = {"columns": {good: {"terms": TERMS} for good in ("milk", "tea")}}
    run = sqlfuzzy.mine(duck.source, basket="sale", item="good", quantity="amount", spec=spec)
    assert run.explain(antecedent="milk=few", consequent="tea=many").to_dict()["plain"] == "1 ≤ milk ≤ 3 ⇒ tea ≥ 5"


def test_groups_are_explained_and_predicted(duck):
    groups = [{"good": good, "kind": "dairy" if good.lower() == "milk" else "dry"} for good in GOODS]
    duck.create("kinds", {"good": str, "kind": str}, groups)
    run = mined(duck, False, taxonomy="kinds", target="tea", min_confidence=0)
    told = run.explain(antecedent="dry", consequent="tea")
    assert [each.reason for each in told.missed] == ["tea is in the group dry, and so the two never share a rule."]
    rule = run.explain(antecedent="dairy", consequent="tea").rule
    with_dairy = {row["sale"] for row in lines(1) if row["good"].lower() == "milk"}
    assert {key for key, *_ in run.apply("sales", key="sale", into="a", rule=rule).read()} == with_dairy
    guesses = run.apply("sales", key="sale", into="b", rule=rule, predict=True).read()
    assert [row[0] for row in guesses] == sorted({row["sale"] for row in lines(1)})
    assert {row[3] for row in guesses} <= {"present", "not present"}


def test_items_read_as_on_the_screen(cli):
    cli("mine", FIXTURES / "orders.csv", "--basket", "order_id", "--item", "product")
    assert "is present" not in cli("explain", FIXTURES / "orders.csv", 1).out.splitlines()[0]
