"""The findings of baskets: about products, and varied."""

import random

import pytest

import sqlfuzzy


def mine(engine, baskets, **options):
    rows = [{"cart": n, "sku": item} for n, basket in enumerate(baskets) for item in basket]
    engine.create("sales", {"cart": int, "sku": str}, rows)
    return sqlfuzzy.mine(engine.source, "sales", basket="cart", item="sku", **options)


def found(run):
    return [{item.column for item in rule.antecedent + rule.consequent} for rule in run.short_list()]


@pytest.mark.parametrize("target", [None, "p1"])
@pytest.mark.slow
def test_what_only_large_baskets_explain_is_no_finding(engine, target):
    rng = random.Random(4)
    baskets = []
    for _ in range(700):
        share = rng.choice([0.05, 0.05, 0.05, 0.65])
        basket = {f"p{n}" for n in range(20) if rng.random() < share}
        baskets.append(basket | {"salsa", "p1"} if rng.random() < 0.1 else basket)
    run = mine(engine, baskets, max_length=2, target=target)
    assert len(run.rules(min_lift=1.5)) > 10
    assert found(run) == [{"salsa", "p1"}]


def test_baskets_of_one_size_keep_their_findings(duck):
    rng = random.Random(5)
    others = [f"p{n}" for n in range(15)]
    baskets = [["gin", "tonic", rng.choice(others)] if n % 5 == 0 else rng.sample(others, 3) for n in range(600)]
    assert found(mine(duck, baskets)) == [{"gin", "tonic"}]


@pytest.mark.slow
def test_the_colours_of_one_product_are_one_finding(duck):
    rng = random.Random(6)
    baskets = []
    for _ in range(3000):
        basket = {f"p{rng.randrange(30)}"}
        if rng.random() < 0.1:
            basket |= {f"cup {n}" for n in range(12) if rng.random() < 0.85}
        for n in range(3):
            if rng.random() < 0.05:
                basket |= {f"lock {n}", f"key {n}"} if rng.random() < 0.6 else {f"lock {n}"}
        baskets.append(basket)
    findings = found(mine(duck, baskets, max_length=3))
    assert sum(any(name.startswith("cup") for name in names) for names in findings) == 1
    assert all({f"lock {n}", f"key {n}"} in findings for n in range(3))


def test_one_huge_basket_among_few_is_not_its_own_support(engine):
    rng = random.Random(7)
    goods = [f"p{n}" for n in range(120)]
    run = mine(engine, [goods, *(rng.sample(goods, 3) for _ in range(150))])
    assert min(each.support for each in run.itemsets()) == pytest.approx(2 / 151)
    assert len(run.itemsets()) < 1000


def test_a_rule_reads_as_its_items_and_files_keep_their_form(cli, tmp_path):
    (tmp_path / "shop.basket").write_text("butter,whole milk\n" * 3 + "whole milk\n")
    assert "  butter ⇒ whole milk\n" in cli("mine", "shop.basket").out
    assert "butter is present,whole milk is present" in cli("mine", "shop.basket", "--format", "csv").out
