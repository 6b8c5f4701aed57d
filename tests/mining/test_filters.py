"""Reading a run again: each filter keeps what its definition says, worked out by brute force."""

from itertools import combinations

import oracle
import pytest
from checks import FIXTURES, named
from generated import random_case

import sqlfuzzy


@pytest.fixture
def mined(engine):
    rows, types, spec, _ = random_case("filters 36")
    engine.create("t", types, rows)
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, min_support=0.02, min_confidence=0.4, max_length=0)
    return run, oracle.frequent(oracle.supports(oracle.fuzzify(rows, spec)), 0.02)


def sides(rules):
    return {(named(rule.antecedent), named(rule.consequent)) for rule in rules}


def test_redundant_rules_and_improvement(mined):
    run, supports = mined
    supports[frozenset()] = 1

    def gain(left, right, smallest):
        simpler = [frozenset(part) for size in range(smallest, len(left)) for part in combinations(left, size)]
        best = max((supports[part | right] / supports[part] for part in simpler), default=0)
        return supports[left | right] / supports[left] - best

    everything = sides(run.rules())
    for found, expected in [
        (run.rules(non_redundant=True), {rule for rule in everything if gain(*rule, 1) > 0}),
        (run.rules(min_improvement=0.1), {rule for rule in everything if gain(*rule, 0) >= oracle.exact(0.1)}),
    ]:
        assert sides(found) == expected
        assert 0 < len(expected) < len(everything)
    assert max(len(left) for left, _ in everything) >= 3


def test_closed_and_maximal_itemsets(mined):
    run, supports = mined
    above = {items: [supports[more] for more in supports if items < more] for items in supports}
    closed = {items for items in supports if supports[items] not in above[items]}
    maximal = {items for items in supports if not above[items]}

    assert {named(each.items) for each in run.itemsets(closed=True)} == closed
    assert {named(each.items) for each in run.itemsets(maximal=True)} == maximal
    assert len(maximal) < len(closed) < len(supports)


@pytest.mark.slow
def test_filters_sorting_and_limits(mined):
    run, _ = mined
    rules, itemsets = run.rules(), run.itemsets()
    item = rules[0].consequent[0]
    term = f"{item.column}={item.term}"

    for filters, keeps in [
        ({"min_lift": 1.5, "min_support": 0.05}, lambda rule: rule.lift > 1.5 - 1e-9 and rule.support > 0.05 - 1e-9),
        ({"at_least": "jaccard=0.31"}, lambda rule: rule.jaccard >= 0.31),
        ({"consequent": term}, lambda rule: item in rule.consequent),
        ({"antecedent": item.column}, lambda rule: item.column in [each.column for each in rule.antecedent]),
        ({"containing": term}, lambda rule: item in rule.antecedent + rule.consequent),
        ({"max_length": 2}, lambda rule: len(rule.antecedent + rule.consequent) == 2),
    ]:
        assert run.rules(**filters) == [rule for rule in rules if keeps(rule)]
        assert 0 < len(run.rules(**filters)) < len(rules)
    assert run.rules(limit=3) == rules[:3]
    assert run.rules(limit=0) == []
    assert run.rules(sort="leverage", limit=5) == sorted(rules, key=lambda rule: -round(rule.leverage, 9))[:5]
    assert run.rules(sort="conviction")[0].conviction is None
    assert run.itemsets(containing=term, min_length=2) == [
        each for each in itemsets if item in each.items and each.length > 1
    ]
    assert itemsets[0].support == max(each.support for each in itemsets)


@pytest.mark.slow
def test_the_screen_says_whether_the_limit_or_the_filters_cut_the_list(cli):
    cli("mine", FIXTURES / "penguins.csv")
    assert "2 of" in (cut := cli("rules", FIXTURES / "penguins.csv", "--limit", 2).out)
    assert "See more with --limit" in cut
    assert "The filters leave out the rest." in cli("rules", FIXTURES / "penguins.csv", "--min-lift", 99).out
