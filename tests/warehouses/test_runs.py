"""Whole runs on each warehouse's stand-in. They equal the oracle or, where it has no answer, DuckDB."""

import datetime
import io
import json

import awkward
import customers
import pytest
from checks import assert_equals_oracle
from databases import Duck

import sqlfuzzy
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.sources.locate import locate

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Arrow output")]
COUNT_BITS = ("bigquery", "mssql", "databricks")
LOOSE = {"min_support": 0.04, "min_confidence": 0.5, "max_length": 3, "defer_short_list": True}
GOODS = ["bread", "Bread", "jam", "tea", "it's"]
LINES = {"basket": int, "product": str, "amount": int}


def plans_of(run):
    return {level["plan"] for level in run.levels[1:] if level["candidates"]}


@pytest.mark.parametrize("plan", ["direct", "prefix", "cube"])
def test_each_tnorm_equals_the_oracle(warehouse, plan):
    rows, spec = awkward.rows(), awkward.spec(awkward.FUZZY)
    warehouse.create("t", awkward.TYPES, rows)
    for tnorm in awkward.FIVE_TNORMS:
        run = sqlfuzzy.mine(warehouse.source, "t", spec=spec, tnorm=tnorm, plan=plan, **LOOSE)
        assert plans_of(run) == {plan}
        assert_equals_oracle(run, rows, spec)


def test_each_plan_for_baskets_equals_the_oracle(warehouse):
    lines = customers.baskets(0, 70, GOODS)
    warehouse.create("t", LINES, lines)
    rows = [dict.fromkeys(GOODS) for _ in range(70)]
    for line in lines:
        rows[line["basket"]][line["product"]] = 1
    spec = {"columns": {name: {"terms": {"present": {"values": [1]}}} for name in GOODS}}
    for plan in ["direct", "lists", *["masks", "bitmaps"] * (warehouse.name in COUNT_BITS)]:
        run = sqlfuzzy.mine(warehouse.source, "t", basket="basket", item="product", plan=plan, **LOOSE)
        assert plans_of(run) == {plan}
        assert_equals_oracle(run, rows, spec)


def test_crisp_terms_with_weights_equal_the_oracle(warehouse):
    rows, spec = awkward.rows(), awkward.spec(awkward.CRISP)
    weights = [[0.25, 1, 7][n % 3] for n in range(len(rows))]
    warehouse.create("t", awkward.TYPES | {"w": float}, [row | {"w": w} for row, w in zip(rows, weights, strict=True)])
    run = sqlfuzzy.mine(warehouse.source, "t", spec=spec, plan="lists", weight="w", **LOOSE)
    assert_equals_oracle(run, rows, spec, weights)


def test_a_copy_in_a_workspace_equals_the_oracle(warehouse):
    rows, spec = awkward.rows(), awkward.spec(awkward.FUZZY)
    warehouse.create("t", awkward.TYPES, rows)
    assert_equals_oracle(sqlfuzzy.mine(warehouse.source, "t", spec=spec, workspace="runs.duckdb", **LOOSE), rows, spec)
    assert warehouse.objects() == {"t"}


def test_selftest_passes(warehouse):
    assert [each for each in sqlfuzzy.selftest(warehouse.source).checks if each.status == "failed"] == []
    assert warehouse.objects() == set()


def said(rules):
    return [(rule.sentence, *rule.measures.values()) for rule in rules]


def explained(engine, run):
    text = io.StringIO()
    sqlfuzzy.write_explanation(run.explain(1), "json", text)
    values = flat(json.loads(text.getvalue()))
    [select] = [each for each in values if str(each).startswith("SELECT")]
    with locate(engine.source).open() as db:
        return [each for each in values if each != select], db.fetch(Sql(select))


def reading(engine):
    engine.create("t", customers.TYPES, customers.customers(0, 200))
    options = {"exclude": "id", "holdout": 0.25, "min_confidence": 0.3, "max_length": 3, "name": "r"}
    sqlfuzzy.mine(engine.source, "t", max_length=1, name="r")
    run = sqlfuzzy.mine(engine.source, "t", replace=True, keep_view=True, **options)
    yield said(run.short_list())
    yield said(run.rules(sort="holdout_lift", limit=5, containing="plan"))
    yield said(run.rules(non_redundant=True, min_improvement=0.01, limit=5))
    yield said(run.rules(limit=0))
    yield [each.support for each in run.itemsets(closed=True, limit=5)]
    yield said(run.truths([1]))
    yield explained(engine, run)
    yield "plan is a" in run.explore("page.html").read_text()
    yield engine.sql("SELECT * FROM r_rules ORDER BY 1 LIMIT 20")
    yield engine.sql("SELECT * FROM r_rule_items ORDER BY 1, 2, 3 LIMIT 20")
    yield engine.sql("SELECT SUM(age_low), SUM(plan_a) FROM r_degrees")
    yield sorted(engine.objects())
    run.drop()
    yield sorted(engine.objects())


def predicting(engine):
    rows = [row | {"churn": {"yes": "yes (1.0)"}.get(row["churn"], "no")} for row in customers.customers(0, 300)]
    engine.create("t", customers.TYPES, rows)
    run = sqlfuzzy.fit(engine.source, "t", target="churn", columns="plan,age,churn", max_length=2)
    yield said(run.rules())
    for options in ({"predict": True}, {}, {"predict": True, "view": True}):
        yield [tuple(row) for row in run.apply("t", key="id", into="scores", replace=True, **options).read()][:20]


def changing(engine):
    engine.create("t", customers.TYPES, customers.customers(0, 300))
    run = sqlfuzzy.mine(engine.source, "t", target="churn=yes", exclude="id,spend", appended_by="id", max_length=3)
    engine.insert("t", [list(row.values()) for row in customers.customers(300, 200, risk=0.1)])
    yield [(each.status, *each.now.values()) for each in run.recheck(where="id >= 300").rules]
    run = run.refresh()
    yield said(run.rules()), run.notes
    comparison = sqlfuzzy.compare(engine.source, "t", a="id < 300", exclude="id,spend", target="churn=yes")
    yield comparison.p_value, [each.flat() for each in comparison.findings]


def means(engine):
    engine.create("t", customers.TYPES, customers.customers(0, 200))
    yield said(
        sqlfuzzy.mine(engine.source, "t", mean="spend", weight="age", columns="plan,region", holdout=0.2).rules()
    )


def shopping(engine):
    lines = [
        line | {"shop": None if n == 7 else "ab"[line["basket"] % 2]}
        for n, line in enumerate(customers.baskets(0, 80, GOODS))
    ]
    lines.append({"basket": 99, "product": "salt", "amount": 1, "shop": "a"})  # it is offered the best sellers
    engine.create("t", LINES | {"shop": str}, lines)
    engine.create("kinds", {"product": str, "kind": str}, [{"product": name, "kind": "loaves"} for name in GOODS[:2]])
    options = {"basket": ["shop", "basket"], "item": "product", "min_support": 0.1, "min_confidence": 0.3}
    run = sqlfuzzy.mine(engine.source, "t", quantity="amount", taxonomy="kinds", max_length=2, **options)
    yield said(run.rules())
    run = sqlfuzzy.mine(engine.source, "t", max_length=3, **options)
    yield [tuple(row) for row in run.apply("t", recommend=2, into="offers").read()]
    yield explained(engine, run)
    yield "jam" in run.explore("page.html").read_text()


def packed(engine):
    cells = ["jam, tea", "tea", None, "jam, it's, tea", ", jam, , "]
    engine.create(
        "t",
        {"goods": str, "milk": str},
        [{"goods": cell, "milk": [" No", "yes", None, "", "x"][n]} for n, cell in enumerate(cells)],
    )
    for options in ({"item": "goods", "separator": ", "}, {"item": "milk", "one_hot": True}):
        yield [(str(each.items), each.support) for each in sqlfuzzy.mine(engine.source, "t", **options).itemsets()]


def typed_values(engine):
    single = float if engine.name in ("snowflake", "bigquery") else "FLOAT"  # these have only doubles
    late = datetime.datetime(2023, 12, 31, 23, 58)
    types = {"moment": "TIMESTAMPTZ", "stamp": datetime.datetime, "flag": bool, "tenth": single, "x": float}
    nan = None if engine.name == "mssql" else float("nan")
    engine.create("t", types, [dict(zip(types, (f"{late}+00", late, True, 0.1, nan), strict=True))])
    parts = ["year", "quarter", "month", "day", "weekday", "hour", "minute"]
    spec = {
        f"{name} {part}": {"from": name, "part": part, "categories": True}
        for name in ("moment", "stamp")
        for part in parts
    }
    spec |= {
        "flag": {"categories": True},
        "stamp": {"categories": True},
        "tenth": {"terms": {"is": {"between": [0.1, 0.1]}}},
    }
    spec |= {"x": {"terms": {"high": {"rising": [0, 1]}}}}
    run = sqlfuzzy.mine(engine.source, "t", spec={"columns": spec}, max_length=1, timezone="America/New_York")
    yield [str(each.items[0]) for each in run.itemsets()]


def long_itemsets(engine):
    engine.create("t", dict.fromkeys("abcdefg", float), [dict.fromkeys("abcdefg", value) for value in (1.0, 0.5)])
    spec = {"columns": {name: {"terms": {"is": {"degree": True}}} for name in "abcdefg"}}
    yield said(
        sqlfuzzy.mine(engine.source, "t", spec=spec, max_length=6, max_consequent=2, tnorm="yager:20").rules(limit=9)
    )


def flat(value):
    value = list(value.values()) if isinstance(value, dict) else value
    return [leaf for each in value for leaf in flat(each)] if isinstance(value, list | tuple) else [value]


@pytest.fixture(scope="module")
def answers_of_duckdb():
    return {}


@pytest.mark.parametrize("story", [reading, predicting, changing, means, shopping, packed, typed_values, long_itemsets])
def test_the_commands_answer_as_on_duckdb(warehouse, story, answers_of_duckdb, tmp_path):
    if story not in answers_of_duckdb:
        answers_of_duckdb[story] = list(story(Duck(tmp_path)))
    for found, expected in zip(story(warehouse), answers_of_duckdb[story], strict=True):
        assert flat(found) == [
            pytest.approx(each, 1e-6, 1e-9) if type(each) is float else each for each in flat(expected)
        ]
