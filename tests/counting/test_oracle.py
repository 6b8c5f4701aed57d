"""Every plan equals the brute-force oracle, and is the plan that really ran."""

import random
from itertools import combinations, count, islice

import oracle
import pytest
from checks import assert_equals_oracle, assert_itemsets
from generated import TNORMS, random_case

import sqlfuzzy
from sqlfuzzy.counting import planner, subtraction
from sqlfuzzy.counting.direct import Direct
from sqlfuzzy.counting.planner import BASKET_PLANS, CRISP_PLANS, PLANS, Planner
from sqlfuzzy.counting.prefix import Prefix
from sqlfuzzy.engines.render import Sql

THREE = {"low": {"falling": [2, 5]}, "medium": {"triangle": [2, 5, 8]}, "high": {"rising": [5, 8]}}
BANDS = {"small": {"between": [0, 6]}, "large": {"between": [4, 10]}}


def plans_of(run):
    return {level["plan"] for level in run.levels[1:] if level["candidates"]}


def is_crisp(term):
    return "between" in term or "values" in term


def make_crisp(spec):
    """Replaces each fuzzy term by a range."""
    for entry in spec["columns"].values():
        for n, (name, term) in enumerate(entry.get("terms", {}).items()):
            if not is_crisp(term):
                entry["terms"][name] = {"between": [4 * n - 7, 4 * n + 0.5]}


def cases(seed, crisp):
    """Yields the random cases that have pairs to count and, unless they are crisp, a frequent fuzzy item."""
    for n in count():
        rows, types, spec, settings = random_case(f"{seed} {n}")
        if crisp:
            make_crisp(spec)
        degrees = oracle.fuzzify(rows, spec, settings["threshold"])
        frequent = [item for [item] in oracle.frequent(oracle.supports(degrees, max_length=1), settings["min_support"])]
        has_fuzzy = any(0 < degree < 1 for item in frequent for degree in degrees[item])
        if len({column for column, _ in frequent}) > 2 and (crisp or has_fuzzy):
            yield rows, types, spec, settings


def check_plan_against_oracle(engine, plan, tnorm, weighted=False):
    for n, (rows, types, spec, settings) in enumerate(islice(cases(f"{tnorm} {plan}", plan in CRISP_PLANS), 2)):
        weights = [[0.25, 0.5, 1, 7][at % 4] if weighted else 1 for at in range(len(rows))]
        engine.create(f"t{n}", types | {"w": float}, [row | {"w": w} for row, w in zip(rows, weights, strict=True)])
        options = {"tnorm": tnorm, "plan": plan, "weight": "w" if weighted else None}
        run = sqlfuzzy.mine(engine.source, f"t{n}", spec=spec, **options, **settings)
        assert plans_of(run) == {plan}
        assert_equals_oracle(run, rows, spec, weights)


def test_there_are_seven_plans():
    assert {*PLANS, *BASKET_PLANS} == {"direct", "prefix", "cube", "layers", "masks", "lists", "bitmaps"}


@pytest.mark.parametrize("tnorm", [*TNORMS[:2], *(pytest.param(each, marks=pytest.mark.slow) for each in TNORMS[2:])])
@pytest.mark.parametrize("plan", ["direct", "prefix", "cube"])
def test_plans_for_any_tnorm(engine, plan, tnorm):
    check_plan_against_oracle(engine, plan, tnorm)


@pytest.mark.parametrize("weighted", [False, True])
def test_layers(duck, weighted):
    check_plan_against_oracle(duck, "layers", "min", weighted)


@pytest.mark.parametrize(("plan", "weighted"), [("masks", False), ("masks", True), ("bitmaps", False)])
def test_plans_that_count_bits(engine, plan, weighted):
    engine.only("duckdb", "sqlite", "postgresql", "mysql", "trino", "spark", "clickhouse")
    check_plan_against_oracle(engine, plan, "product", weighted)


@pytest.mark.slow
def test_lists(engine):
    check_plan_against_oracle(engine, "lists", "lukasiewicz")


@pytest.mark.parametrize(
    ("plan", "tnorm"), [("direct", "min"), ("prefix", "product"), ("cube", "product"), ("lists", "min")]
)
@pytest.mark.slow
def test_weights(engine, plan, tnorm):
    check_plan_against_oracle(engine, plan, tnorm, weighted=True)


def test_rows_of_weight_zero(engine):
    rows, types, spec, settings = next(cases("zero", crisp=False))
    weights = [n % 2 for n in range(len(rows))]
    engine.create("t", types | {"w": float}, [row | {"w": w} for row, w in zip(rows, weights, strict=True)])
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, weight="w", **settings)
    assert_equals_oracle(run, rows, spec, weights)


def numbers(engine, columns, terms, gaps=0):
    """Makes the table t of 16 rows, and returns its rows and spec."""
    rng = random.Random(columns)
    names = [f"c{n}" for n in range(columns)]
    rows = [{name: None if rng.random() < gaps else rng.randint(0, 20) / 2 for name in names} for _ in range(16)]
    engine.create("t", dict.fromkeys(names, float), rows)
    return rows, {"columns": {name: {"terms": terms} for name in names}}


@pytest.mark.parametrize(
    ("columns", "terms", "copies", "options", "expected"),
    [
        (3, THREE, 1, {}, "direct"),
        (5, THREE, 5000, {}, "cube"),
        (5, THREE, 5000, {"tnorm": "min"}, "layers"),
        (32, THREE, 100, {"max_length": 2}, "prefix"),
        (32, BANDS, 1, {"max_length": 2}, "lists"),
    ],
)
@pytest.mark.slow
def test_auto_picks_by_the_shape_of_the_table(duck, columns, terms, copies, options, expected):
    """Copies of the rows change the costs, and no support."""
    rows, spec = numbers(duck, columns, terms)
    duck.sql(f"CREATE TABLE copies AS SELECT t.* FROM t, range({copies})")
    run = sqlfuzzy.mine(duck.source, "copies", spec=spec, min_support=0.02, min_confidence=0.9, **options)
    assert plans_of(run) == {expected}
    assert_equals_oracle(run, rows, spec)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    ("more", "slots"),
    [
        ({}, 1),
        ({"very high": {"rising": [5, 8], "hedge": "very"}}, 2),
        ({"under 3": {"between": [0, 3]}, "big": {"rising": [4, 9]}}, 2),
        ({"small": {"falling": [1, 7]}, "not small": {"rising": [1, 7]}, "mid": {"between": [4, 6]}}, 4),
    ],
)
@pytest.mark.slow
def test_the_cube_subtracts_within_the_terms_that_sum_to_one(duck, more, slots, gaps):
    rows, spec = numbers(duck, 3, more | THREE, gaps)
    run = sqlfuzzy.mine(duck.source, "t", spec=spec, plan="cube", min_support=0.01, min_confidence=0.9)
    [scan] = [statement.sql for statement in run.sql() if " AS cell" in statement.sql]
    assert scan.count(") AS s") == 3 * slots
    assert_equals_oracle(run, rows, spec)


@pytest.fixture
def picked_pairs(monkeypatch):
    """Takes some pairs out of C2, and tells the planner so. Returns whether two items, by number, are left."""
    start, totals = Planner.__init__, Planner.totals

    def start_with_picked(self, job, degrees, min_support, first, exhaustive=True):
        start(self, job, degrees, min_support, first, exhaustive=False)
        self.db = job.db

    def totals_of_picked(self, level):
        if level.k == 2:
            table = self.db.render.spell(level.candidates)
            level.candidate_count -= self.db.execute(Sql(f"DELETE FROM {table} WHERE i2 - i1 IN (4, 6, 8, 10, 12, 14)"))
        return totals(self, level)

    monkeypatch.setattr(Planner, "__init__", start_with_picked)
    monkeypatch.setattr(Planner, "totals", totals_of_picked)
    return lambda x, y: abs(x - y) not in (4, 6, 8, 10, 12, 14)


@pytest.mark.parametrize("plan", ["auto", *PLANS, *CRISP_PLANS])
@pytest.mark.slow
def test_picked_candidates(duck, picked_pairs, plan):
    terms = BANDS if plan in CRISP_PLANS else THREE
    rows, spec = numbers(duck, 5, terms)
    # So many rows would have a cube built for all of Apriori's candidates.
    duck.sql(f"CREATE TABLE copies AS SELECT t.* FROM t, range({1000 if plan == 'auto' else 1})")
    run = sqlfuzzy.mine(duck.source, "copies", spec=spec, plan=plan, tnorm="min", min_support=1e-6, min_confidence=1)
    assert plans_of(run) == {"direct" if plan == "auto" else plan}
    degrees = oracle.fuzzify(rows, spec)
    number = {item: n for n, item in enumerate(degrees)}
    frequent = oracle.frequent(oracle.supports(degrees, "min", 4), 1e-6)
    picked = {
        items: support
        for items, support in frequent.items()
        if all(picked_pairs(number[x], number[y]) for x, y in combinations(items, 2))
    }
    assert len(picked) < len(frequent)
    assert max(map(len, picked)) > 2
    assert_itemsets(run, picked)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("plan", [Direct, Prefix])
@pytest.mark.slow
def test_pairs_by_subtraction(engine, monkeypatch, plan, gaps):
    monkeypatch.setattr(subtraction, "MIN_SECONDS", 0)
    monkeypatch.setattr(planner, "REGISTRY", (plan,))
    rows, spec = numbers(engine, 4, THREE, gaps)
    # With gaps, only a column that has a term for them still sums to 1.
    spec["columns"]["c1"] = {"terms": THREE | {"unknown": {"missing": True}}}
    spec["columns"]["c2"] = {"terms": BANDS}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, min_support=0.01, min_confidence=0.9, max_length=3)
    [counted] = [statement.row_count for statement in run.sql() if "i2 NOT IN" in statement.sql]
    assert counted < run.levels[1]["candidates"]
    assert_equals_oracle(run, rows, spec)


@pytest.mark.parametrize("min_support", [0.01, 0.3])  # the higher one leaves some of a column's terms out
@pytest.mark.parametrize(
    "terms",
    [
        THREE | {"unknown": {"missing": True}},
        {
            "low": {"falling": [1, 3]},
            "a": {"triangle": [1, 3, 5]},
            "b": {"triangle": [3, 5, 9]},
            "high": {"rising": [5, 9]},
        },
        THREE | {"under 3": {"between": [0, 3]}},
        THREE | {"high": {"rising": [4, 9]}},
    ],
)
@pytest.mark.slow
def test_layers_of_terms_that_do_or_do_not_sum_to_one(duck, terms, min_support):
    rows, spec = numbers(duck, 4, terms, gaps=0.1)
    run = sqlfuzzy.mine(
        duck.source, "t", spec=spec, plan="layers", tnorm="min", min_support=min_support, min_confidence=0.9
    )
    assert plans_of(run) == {"layers"}
    assert_equals_oracle(run, rows, spec)
