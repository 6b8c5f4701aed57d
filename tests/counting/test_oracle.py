"""Every plan equals the brute-force oracle."""

import pytest
from checks import assert_equals_oracle
from generated import TNORMS, random_case

import sqlfuzzy
from sqlfuzzy.counting.planner import PLANS


@pytest.mark.parametrize("tnorm", TNORMS)
@pytest.mark.parametrize("plan", ["auto", *PLANS])
def test_random_tables(engine, tnorm, plan):
    for n in range(3):
        rows, types, spec, settings = random_case(f"{tnorm} {plan} {n}")
        engine.create(f"t{n}", types, rows)
        run = sqlfuzzy.mine(engine.source, f"t{n}", spec=spec, tnorm=tnorm, plan=plan, **settings)
        assert_equals_oracle(run, rows, spec)


@pytest.mark.parametrize("tnorm", ["product", "min"])
def test_weights(engine, tnorm):
    rows, types, spec, settings = random_case(f"weights {tnorm}")
    weights = [[0, 0.5, 1, 7][n % 4] for n in range(len(rows))]
    engine.create("t", types | {"w": float}, [row | {"w": w} for row, w in zip(rows, weights, strict=True)])
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, tnorm=tnorm, weight="w", **settings)
    assert_equals_oracle(run, rows, spec, weights)
