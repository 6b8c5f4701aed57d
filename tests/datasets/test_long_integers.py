"""Integers that a double cannot tell apart stay apart."""

from pathlib import Path

import pytest

import sqlfuzzy

FIRST = 2**53


def stores(step=1):
    return [{"store": FIRST + step * (n % 2), "y": "ab"[n % 2]} for n in range(40)]


def certain(run):
    return {rule.sentence for rule in run.rules(min_confidence=1, consequent="y")}


def test_they_are_categories_with_every_digit(engine):
    engine.create("t", {"store": int, "y": str}, stores())
    expected = {f"store is {FIRST} ⇒ y is a", f"store is {FIRST + 1} ⇒ y is b"}
    assert certain(sqlfuzzy.mine(engine.source, "t")) == expected


@pytest.mark.parametrize("first", [FIRST, -FIRST - 1, 10**17, 10**25])
def test_in_a_file(first):
    Path("t.csv").write_text("store,y\n" + "".join(f"{first + n % 2},{'ab'[n % 2]}\n" for n in range(40)))
    assert certain(sqlfuzzy.mine("t.csv")) == {f"store is {first} ⇒ y is a", f"store is {first + 1} ⇒ y is b"}


@pytest.mark.parametrize("listed", [FIRST, FIRST + 1])
def test_a_spec_lists_them_exactly(engine, listed):
    engine.create("t", {"store": int, "y": str}, stores())
    spec = {"columns": {"store": {"terms": {"ours": {"values": [listed]}}}, "y": {"categories": True}}}
    assert certain(sqlfuzzy.mine(engine.source, "t", spec=spec)) == {f"store is ours ⇒ y is {'ab'[listed % 2]}"}


def test_a_range_of_them_is_refused(duck):
    duck.create("t", {"store": int, "y": str}, stores())
    with pytest.raises(sqlfuzzy.InputError, match="too long to compare exactly"):
        sqlfuzzy.mine(duck.source, spec={"columns": {"store": {"terms": {"one": {"between": [FIRST, FIRST]}}}}})


def test_large_quantities_keep_their_fuzzy_terms(duck):
    duck.create("t", {"wei": int}, [{"wei": FIRST + n * 10**14} for n in range(50)])
    assert [item.term for item in sqlfuzzy.mine(duck.source).items()] == ["low", "medium", "high"]


def test_listed_values_match_a_column_of_another_type(engine):
    engine.create("t", {"code": str, "flag": bool}, [{"code": str(n % 2), "flag": n % 2 == 1} for n in range(10)])
    spec = {"columns": {"code": {"terms": {"one": {"values": [1]}}}, "flag": {"terms": {"set": {"values": [True]}}}}}
    assert [(rule.support, rule.confidence) for rule in sqlfuzzy.mine(engine.source, "t", spec=spec).rules()] == [
        (0.5, 1)
    ] * 2
