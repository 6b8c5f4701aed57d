"""With --weight, a rule is as sure as the weights of its own rows allow."""

import math
import random

import pytest

import sqlfuzzy

TYPES = {"group_": str, "y": str, "w": float}


def bound(rows, rule, tried):
    """The documented p-value, worked out from the rows."""
    total, weights = sum(row["w"] for row in rows), [row["w"] for row in rows]
    p, q = ([all(row[i.column] == i.term for i in side) for row in rows] for side in (rule.antecedent, rule.consequent))

    def share(flags):
        return sum(w for w, flag in zip(weights, flags, strict=True) if flag) / total

    def size(flags):
        s = share(flags)
        return total**2 * s * (1 - s) / sum((w * (flag - s)) ** 2 for w, flag in zip(weights, flags, strict=True))

    n, y, information = min(size(p), size(q)), share(q), 0
    for a in (True, False):
        for b in (True, False):
            if cell := share([i == a and j == b for i, j in zip(p, q, strict=True)]):
                information += cell * math.log(cell / share([i == a for i in p]) / share([j == b for j in q]))
    return min(1, tried * math.sqrt(1 + 8 * n * y * (1 - y)) * math.exp(-n * information))


def test_the_p_value_is_that_of_the_rules_own_rows(engine):
    rng = random.Random(3)
    rows = [{"group_": "rest", "y": rng.choice("ab"), "w": 1.0} for _ in range(400)]
    rows += [{"group_": "heavy", "y": "a", "w": rng.choice([5.0, 9.0])} for _ in range(40)]
    engine.create("t", TYPES, rows)
    run = sqlfuzzy.mine(engine.source, "t", weight="w", target="y")
    [rule] = run.rules(antecedent="group_=heavy")
    assert rule.p_value == pytest.approx(bound(rows, rule, tried=8), rel=1e-6)
    assert 1e-12 < rule.p_value < 1e-3
    assert run.explain(rule).measures["p_value"] == pytest.approx(rule.p_value, rel=1e-6)


@pytest.mark.parametrize("options", [{}, {"top": 2, "by": "p_value"}, {"tnorm": "min"}], ids=str)
@pytest.mark.slow
def test_a_few_heavy_rows_are_no_evidence(duck, options):
    rows = [{"group_": "rest", "y": "ab"[n % 2], "w": 1.0} for n in range(4000)]
    rows += [{"group_": "heavy", "y": "ab"[n % 3 == 0], "w": 15.0} for n in range(30)]
    duck.create("t", TYPES, rows)
    run = sqlfuzzy.mine(duck.source, weight="w", target="y", min_support=0.001, **options)
    assert run.rule_count
    assert min(rule.p_value for rule in run.rules()) > 0.05
    assert run.short_list() == []
