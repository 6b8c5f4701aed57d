"""`apply --recommend` against a count of the baskets in Python."""

import random
from collections import Counter
from itertools import combinations

import pytest

import sqlfuzzy

LINES = {"cart": int, "sku": str}
COLUMNS = {"basket": "cart", "item": "sku"}


def lines(baskets):
    return [{"cart": n, "sku": item} for n, basket in enumerate(baskets) for item in basket]


def recommended(run, table, count, **options):
    return [tuple(row) for row in run.apply(table, recommend=count, into="offers", **options).read()]


def expected(mined, baskets, count, min_count):
    """The rows for these baskets, from every itemset of up to four items that `min_count` mined baskets hold."""
    counts = Counter(items for basket in mined for k in range(5) for items in combinations(sorted(basket), k))
    for key, basket in enumerate(baskets):
        offers = {}
        for items, together in counts.items():
            lacking = [item for item in items if item not in basket]
            if together >= min_count and len(lacking) == 1:
                rest = tuple(item for item in items if item in basket)
                offer = (not rest, -together / counts[rest], lacking[0], len(rest), rest)
                offers[lacking[0]] = min(offer, offers.get(lacking[0], offer))
        for rank, (_, confidence, item, _, rest) in enumerate(sorted(offers.values())[:count], 1):
            yield key, rank, item, pytest.approx(-confidence), f"{' and '.join(rest)} ⇒ {item}" if rest else None


def test_every_frequent_itemset_and_then_best_sellers(engine):
    rng = random.Random(3)
    shares = {"a": 0.7, "B": 0.5, "c's": 0.5, "d": 0.4, "é": 0.3, "f": 0.15}
    mined = [[item for item, share in shares.items() if rng.random() < share] or ["a"] for _ in range(40)]
    baskets = [["a"], ["a", "B", "c's"], ["f", "d"], ["unheard of"], list(shares), ["é", "é", "B"]]
    engine.create("sales", LINES, lines(mined))
    engine.create("carts", LINES, lines(baskets))
    run = sqlfuzzy.mine(engine.source, "sales", min_count=4, min_confidence=0.95, **COLUMNS)
    rows = recommended(run, "carts", 3)
    assert rows == list(expected(mined, baskets, 3, min_count=4))
    assert {rule is None for *_, rule in rows} == {True, False}
    assert any(" and " in (rule or "") for *_, rule in rows)


@pytest.mark.slow
def test_parts_split_no_basket_and_lose_none(duck, monkeypatch):
    monkeypatch.setattr("sqlfuzzy.scoring.recommend.OFFERS_OF_A_PART", 12 * 7)  # parts of seven lines
    rng = random.Random(4)
    baskets = [rng.sample("abcdefghijkl", rng.randint(1, 9)) for _ in range(12)]
    duck.create("sales", LINES, rng.sample(lines(baskets), len(lines(baskets))))
    run = sqlfuzzy.mine(duck.source, "sales", min_count=3, **COLUMNS)
    rows = recommended(run, "sales", 2)
    assert rows == list(expected(baskets, baskets, 2, min_count=3))
    assert rows == sorted(duck.sql(run.to_sql("sales", recommend=2)))


def test_a_default_run_knows_the_partners_of_rare_items_and_ignores_bulk_orders(engine):
    engine.only("duckdb", "sqlite", "postgresql", "mysql", "clickhouse")
    bulk = ["kiln", *(f"part {n}" for n in range(60))]
    mined = [["milk"]] * 1400 + [["kiln", "clay"]] * 5 + [["kiln"], ["kiln", "glaze"], ["kiln", "glaze"]] + [bulk] * 5
    engine.create("sales", LINES, lines(mined))
    engine.create("carts", LINES, lines([["kiln"]]))
    run = sqlfuzzy.mine(engine.source, "sales", **COLUMNS)
    assert recommended(run, "carts", 5) == [
        (0, 1, "clay", pytest.approx(5 / 8), "kiln ⇒ clay"),
        (0, 2, "milk", pytest.approx(1400 / len(mined)), None),
    ]


def test_groups_and_own_columns_are_conditions_but_never_offered(engine):
    mined = [
        ("Peru", ["rye", "jam"]),
        ("Peru", ["bun", "jam"]),
        ("Chad", ["tea"]),
        ("Chad", ["tea"]),
        ("Chad", ["bun"]),
    ]
    carts = [("Mali", ["pita"]), ("Chad", ["salt"])]
    for table, baskets in (("sales", mined), ("carts", carts)):
        rows = [{"cart": n, "sku": item, "land": land} for n, (land, items) in enumerate(baskets) for item in items]
        engine.create(table, LINES | {"land": str}, rows)
    engine.create("tree", {"sku": str, "up": str}, [{"sku": item, "up": "bread"} for item in ("rye", "bun", "pita")])
    run = sqlfuzzy.mine(engine.source, "sales", taxonomy="tree", basket_columns="land", min_count=2, **COLUMNS)
    assert [(key, rule or item) for key, _, item, _, rule in recommended(run, "carts", 9)] == [
        (0, "bread (group) ⇒ jam"), (0, "bun"), (0, "tea"), (1, "land is Chad ⇒ tea"), (1, "bun"), (1, "jam"),
    ]  # fmt: skip


def test_quantities(engine):
    mined = [{"flour": 9, "yeast": 1}] * 3 + [{"flour": 1, "egg": 1}] * 2
    carts = [{"flour": 7}, {"flour": 3, "yeast": 1, "egg": -1}]
    for table, baskets in (("sales", mined), ("carts", carts)):
        rows = [{"cart": n, "sku": sku, "n": amount} for n, each in enumerate(baskets) for sku, amount in each.items()]
        engine.create(table, LINES | {"n": int}, rows)
    flour = {"little": {"falling": [1, 9]}, "much": {"rising": [1, 9], "hedge": "very"}}
    spec = {"columns": {"flour": {"terms": flour}, "n": {"terms": {"present": {"between": [0, 99]}}}}}
    run = sqlfuzzy.mine(engine.source, "sales", quantity="n", spec=spec, min_count=2, **COLUMNS)
    assert [(key, rule or item) for key, _, item, _, rule in recommended(run, "carts", 9)] == [
        (0, "flour is much ⇒ yeast"), (0, "egg"), (1, "flour is little ⇒ egg"),
    ]  # fmt: skip


def test_a_key_of_several_columns_and_lists(engine):
    engine.only("duckdb", "sqlite", "postgresql", "mysql", "clickhouse")
    rows = [{"shop": "a/b", "n": n, "goods": goods} for n, goods in enumerate(["tea, jam", "tea, jam", "tea", None])]
    engine.create("sales", {"shop": str, "n": int, "goods": str}, rows)
    run = sqlfuzzy.mine(engine.source, "sales", basket="shop,n", item="goods", separator=",")
    assert [row[:3] for row in recommended(run, "sales", 1)] == [("a%2Fb/2", 1, "jam"), ("a%2Fb/3", 1, "tea")]


def test_rows_of_a_file_are_named_by_their_numbers(tmp_path):
    (tmp_path / "m.csv").write_text("tea,jam\n1,1\n1,0\n1,1\n0,1\n")
    run = sqlfuzzy.mine("m.csv", one_hot=True)
    assert [row[:3] for row in recommended(run, "m.csv", 1)] == [(2, 1, "jam"), (4, 1, "tea")]


def test_a_files_whole_number_keys_stay_numbers(tmp_path):
    long = 10**20 + 1
    (tmp_path / "shop.csv").write_text(f"cart,sku\n1,tea\n1,jam\n9,tea\n{long},jam\n")
    run = sqlfuzzy.mine("shop.csv", **COLUMNS)
    assert [row[:3] for row in recommended(run, "shop.csv", 1)] == [(9, 1, "jam"), (long, 1, "tea")]


def test_refusals(duck):
    duck.create("sales", {"a": str, "b": str}, [{"a": "x", "b": "y"}, {"a": "z", "b": "w"}])
    with pytest.raises(sqlfuzzy.InputError, match="is for baskets"):
        recommended(sqlfuzzy.mine(duck.source, "sales"), "sales", 1, key="a")
    with pytest.raises(sqlfuzzy.InputError, match="Give --key"):
        recommended(sqlfuzzy.mine(duck.source, "sales", item="a,b"), "sales", 1)
