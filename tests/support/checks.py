"""Compares a run with the oracle."""

from pathlib import Path

import oracle
import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"


def named(items):
    return frozenset((item.column, item.term) for item in items)


def assert_same_rules(found, expected):
    """Parallel sums differ in their last digits."""
    assert [(rule.rule, rule.sentence) for rule in found] == [(rule.rule, rule.sentence) for rule in expected]
    assert [rule.confidence for rule in found] == pytest.approx([rule.confidence for rule in expected], abs=1e-12)


def assert_itemsets(run, expected):
    found = {named(each.items): each.support for each in run.itemsets()}
    assert found == pytest.approx({items: float(support) for items, support in expected.items()}, abs=1e-9)
    assert run.itemset_count == len(expected)


def assert_rules(run, expected):
    rules = run.rules()
    assert [rule.rule for rule in rules] == list(range(1, len(expected) + 1))
    assert {(named(rule.antecedent), named(rule.consequent)) for rule in rules} == set(expected)
    for rule in rules:
        measures = expected[named(rule.antecedent), named(rule.consequent)]
        assert (rule.support, rule.confidence, rule.lift) == pytest.approx(tuple(map(float, measures)), abs=1e-9)

    def place(rule):
        support, _, lift = expected[named(rule.antecedent), named(rule.consequent)]
        numbers = ([item.item for item in side] for side in (rule.antecedent, rule.consequent))
        return (-round(lift + oracle.exact(1e-13), 11), -round(support + oracle.exact(1e-13), 11), *numbers)

    assert list(rules) == sorted(rules, key=place)


def assert_equals_oracle(run, rows, spec, weights=None):
    settings = run.settings
    degrees = oracle.fuzzify(rows, spec, settings["threshold"])
    supports = oracle.supports(degrees, settings["tnorm"], settings["max_length"], weights)
    itemsets = oracle.frequent(supports, settings["min_support"])
    assert_itemsets(run, itemsets)
    assert_rules(run, oracle.rules(itemsets, settings["min_confidence"], settings["max_consequent"]))
