"""Every shape of baskets gives what the same baskets give as a long table."""

import datetime
import random
from collections import Counter
from itertools import combinations

import pytest
from checks import FIXTURES

import sqlfuzzy
from sqlfuzzy.engines.database import BATCH_ROWS

GOODS = ["glue", "Glue", "tape 100%", "it's wire", "né/on"]
LIMITS = {"min_support": 0.01, "min_confidence": 0.1, "max_length": 3}


@pytest.fixture
def baskets():
    rng = random.Random(1)
    return [[], *([item for item in GOODS if rng.random() < 0.5] for _ in range(29))]


def supports(run):
    return {frozenset(item.label for item in each.items): each.support for each in run.itemsets()}


def assert_counts(run, baskets):
    counts = Counter(frozenset(items) for basket in baskets for k in (1, 2, 3) for items in combinations(basket, k))
    assert supports(run) == pytest.approx({items: count / len(baskets) for items, count in counts.items()})


def test_a_key_of_several_columns(engine, baskets):
    keys = [(shop, till, n) for n in (1.0, 2.5, 3, 4, 5, 6) for shop, till in
            [("a/b", "c"), ("a", "b/c"), ("a%2Fb", "c"), ("A", "b/c"), ("a", "c")]]  # fmt: skip
    rows = [
        {"shop": shop, "till": till, "n": float(n), "sku": item}
        for (shop, till, n), basket in zip(keys, baskets, strict=True)
        for item in basket
    ]
    rows.append({"shop": None, "till": "c", "n": 1.0, "sku": "glue"})
    engine.create("sales", {"shop": str, "till": str, "n": float, "sku": str}, rows)
    run = sqlfuzzy.mine(engine.source, "sales", basket="shop,till,n", item="sku", **LIMITS)
    assert_counts(run, [basket for basket in baskets if basket])


@pytest.mark.parametrize(("key", "separator"), [((), ","), ("n", "||")])
@pytest.mark.slow
def test_lists_as_text(engine, baskets, key, separator):
    rows = [{"n": n, "goods": f"{separator} ".join(basket + basket[:1]) or None} for n, basket in enumerate(baskets)]
    engine.create("sales", {"n": int, "goods": str}, rows)
    run = sqlfuzzy.mine(engine.source, "sales", basket=key, item="goods", separator=separator, **LIMITS)
    assert_counts(run, baskets)
    assert "has changed" not in str(run.explain(1))


def test_a_list_longer_than_a_recursive_query_may_be(engine):
    engine.only("duckdb", "sqlite", "postgresql", "mysql", "clickhouse")
    engine.create("sales", {"goods": str}, [{"goods": " ".join(map(str, range(1500)))}])
    run = sqlfuzzy.mine(engine.source, "sales", item="goods", separator="space", min_support=1, max_length=1)
    assert len(run.itemsets()) == 1500


def test_arrays(engine, baskets):
    engine.only("duckdb", "postgresql")
    engine.create("sales", {"goods": "TEXT[]"}, [{"goods": each} for each in [*baskets, None, [None, "glue"]]])
    assert_counts(sqlfuzzy.mine(engine.source, "sales", item="goods", **LIMITS), [*baskets, [], ["glue"]])


@pytest.mark.slow
def test_items_across_columns(engine, baskets):
    columns = [f"item {n}" for n in range(len(GOODS))]
    rows = [dict(zip(columns, [*basket, "", *[None] * 5], strict=False)) for basket in baskets]
    engine.create("sales", dict.fromkeys(columns, str), rows)
    assert_counts(sqlfuzzy.mine(engine.source, "sales", item=columns, **LIMITS), baskets)
    held = sqlfuzzy.mine(engine.source, "sales", item=columns, holdout=0.3, **LIMITS)
    assert "has changed" not in str(held.explain(1))


def test_a_matrix(engine):
    rng = random.Random(2)
    cells = {
        "a": ([True], [False, None]),
        "b": ([1, 3], [0, None]),
        "c": ([0.5], [0.0]),
        "d": (["x", "Yes"], ["No", "?", "", " ", "0", "FALSE", None]),
    }
    baskets = [[name for name in cells if rng.random() < 0.4] for _ in range(30)]
    rows = [
        {name: rng.choice(held if name in basket else absent) for name, (held, absent) in cells.items()}
        for basket in baskets
    ]
    engine.create("sales", {"a": bool, "b": int, "c": float, "d": str}, rows)
    assert_counts(sqlfuzzy.mine(engine.source, "sales", one_hot=True, **LIMITS), baskets)


@pytest.mark.slow
def test_a_matrix_with_a_key_and_an_unsold_item(cli, tmp_path):
    (tmp_path / "m.csv").write_text("id,a,b,never\n" + "".join(f"{n},{n % 2},1,0\n" for n in range(1, 31)))
    assert "Nearly every basket holds b, id" in cli("mine", "m.csv", "--one-hot").err
    run = sqlfuzzy.mine("m.csv", one_hot=True, basket="id", exclude="never")
    assert_counts(run, [["a", "b"], ["b"]])


@pytest.mark.parametrize("quantity", [None, "n"])
@pytest.mark.slow
def test_own_columns(engine, baskets, quantity):
    baskets = [basket for basket in baskets if basket]
    lands = ["Peru", "peru", None]
    rows = [
        {"cart": n, "sku": item, "n": 1, "land": lands[n % 3], "sold": datetime.date(2024, 1, 1 + n % 2)}
        for n, basket in enumerate(baskets)
        for item in basket
    ]
    engine.create("sales", {"cart": int, "sku": str, "n": int, "land": str, "sold": datetime.date}, rows)
    options = {"basket": "cart", "item": "sku", "quantity": quantity, "basket_columns": "land,sold", **LIMITS}
    run = sqlfuzzy.mine(engine.source, "sales", **options)
    own = [[f"sold is {['Monday', 'Tuesday'][n % 2]}", f"land is {lands[n % 3]}"] for n in range(len(baskets))]
    assert_counts(
        run, [basket + [each for each in its if "None" not in each] for basket, its in zip(baskets, own, strict=True)]
    )

    run = sqlfuzzy.mine(engine.source, "sales", target="land=Peru", **options)
    assert {rule.consequent[0].label for rule in run.rules()} == {"land is Peru"}
    assert "has changed" not in str(run.explain(1))


def test_a_rare_value_of_an_own_column_is_not_stored(duck):
    rows = [{"cart": n, "sku": "tea", "land": "Peru" if n else "Nauru"} for n in range(20)]
    duck.create("sales", {"cart": int, "sku": str, "land": str}, rows)
    run = sqlfuzzy.mine(duck.source, "sales", basket="cart", item="sku", basket_columns="land", min_support=0.5)
    assert duck.sql(f"SELECT term FROM {run.name}_items ORDER BY item") == [("present",), ("Peru",)]
    assert not duck.sql(f"SELECT 1 FROM {run.name}_statements WHERE statement LIKE '%Nauru%'")


@pytest.mark.slow
def test_one_level_of_a_taxonomy():
    options = {"basket": "order_id", "item": "product", "taxonomy": str(FIXTURES / "aisles.csv"), "min_support": 0.03}
    everything = supports(sqlfuzzy.mine(FIXTURES / "orders.csv", **options))
    products = supports(sqlfuzzy.mine(FIXTURES / "orders.csv", level="0", **options))
    assert products == {items: n for items, n in everything.items() if not any("(group)" in each for each in items)}
    groups = supports(sqlfuzzy.mine(FIXTURES / "orders.csv", level="1", **options))
    assert groups.items() < everything.items()
    assert groups and all(each.endswith(" (group)") for items in groups for each in items)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('n,goods\n1,"a, b"\n2,a\n', ["--basket", "n", "--item", "goods"], "Add --separator ','"),
        ('n,goods\n1,"a, b"\n2,a\n', ["--item", "goods"], "add --separator"),
        ("n,goods\n1,\"['a', 'b']\"\n", ["--item", "goods", "--separator", ","], "are in brackets"),
        ("n,a,b\n1,x,y\n", ["--item", "a,b", "--quantity", "n"], "--quantity needs one item on each line"),
        ("n,a,b\n1,x,y\n1,z,w\n", ["--basket", "n", "--item", "a", "--basket-columns", "b"], "several in 1 basket"),
        ("n,a,b\n1,b,y\n", ["--basket", "n", "--item", "a", "--basket-columns", "b"], "both an item and a column"),
        ("a,b\n0,0\n", ["--one-hot"], "No line has an item"),
    ],
)
def test_refusals(cli, tmp_path, text, options, message):
    (tmp_path / "shop.csv").write_text(text)
    outcome = cli("mine", "shop.csv", *options)
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.slow
def test_marking_groups_does_not_cut_a_stream_of_rules_short(cli, tmp_path):
    (tmp_path / "shop.basket").write_text(",".join(f"p{n}" for n in range(14)))
    (tmp_path / "tree.csv").write_text("item,aisle\np0,all sorts\n")
    mine = ["mine", "shop.basket", "--taxonomy", "tree.csv", "--min-support", 1, "--format", "json"]
    printed = cli(*mine).json()
    assert len(printed["rules"]) == printed["rule_count"] > BATCH_ROWS
