"""The guided search and --mean. Whatever they store must be exact, on every engine."""

import random
import tomllib
from functools import reduce
from itertools import combinations
from pathlib import Path

import oracle
import pytest
from checks import assert_same_rules, named

import sqlfuzzy

NUMBER = {"terms": {"low": {"falling": [30, 50]}, "high": {"rising": [50, 70]}, "missing": {"missing": True}}}
SPEC = {"columns": {"a": NUMBER, "b": NUMBER, "c": NUMBER, "kind": {"categories": True}}}
TYPES = {"a": int, "b": int, "c": int, "kind": str, "y": str, "cost": float, "w": int}


def driven(seed, count=200):
    """Rows in which a high `a` and the kind x together raise the cost, and make `y` yes."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        row = {name: None if rng.random() < 0.1 else rng.randint(0, 100) for name in "abc"}
        row |= {"kind": rng.choice("xxz"), "w": rng.randint(1, 3)}
        is_hit = (row["a"] or 0) > 60 and row["kind"] == "x"
        row["y"] = "yes" if rng.random() < (0.9 if is_hit else 0.1) else "no"
        row["cost"] = None if rng.random() < 0.05 else round(rng.gauss(-5 + 40 * is_hit, 10), 2)
        rows.append(row)
    return rows


@pytest.mark.parametrize(
    "options", [{"target": "y=yes"}, {"target": "y", "tnorm": "min", "weight": "w"}, {}], ids=["term", "min", "open"]
)
def test_what_the_guided_search_stores_is_exact(engine, options):
    rows, spec = driven(1), {"columns": SPEC["columns"] | {"y": {"categories": True}}}
    engine.create("t", TYPES, rows)
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, search="guided", **options)
    weights = [row["w"] for row in rows] if "weight" in options else None
    supports = oracle.supports(oracle.fuzzify(rows, spec), options.get("tnorm", "product"), 4, weights)

    found = {named(each.items): each.support for each in run.itemsets()}
    assert found == pytest.approx({items: float(supports[items]) for items in found}, abs=1e-9)
    assert all(frozenset(part) in found for items in found for part in combinations(items, len(items) - 1) if part)
    for rule in run.rules():
        left, right = named(rule.antecedent), named(rule.consequent)
        assert rule.confidence == pytest.approx(float(supports[left | right] / supports[left]), abs=1e-9)
    assert {("a", "high"), ("kind", "x"), ("y", "yes")} in map(set, found)


@pytest.mark.parametrize(
    "options",
    [{"min_support": 0.05}, {"search": "guided", "weight": "w"}, {"min_support": 0.05, "tnorm": "min"}],
    ids=["exhaustive", "guided", "min"],
)
@pytest.mark.slow
def test_means_equal_the_oracle(engine, options):
    engine.create("t", TYPES, driven(2))
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, mean="cost", **options)
    rows = [row for row in driven(2) if row["cost"] is not None]
    weights = [row["w"] if "weight" in options else 1 for row in rows]
    degrees, combine = oracle.fuzzify(rows, SPEC), oracle.tnorm(options.get("tnorm", "product"))

    def coverage_and_mean(items):
        masses = [w * float(reduce(combine, (degrees[each][n] for each in items), 1)) for n, w in enumerate(weights)]
        return sum(masses) / sum(weights), sum(m * row["cost"] for m, row in zip(masses, rows, strict=True)) / sum(
            masses
        )

    for rule in run.rules():
        assert (rule.coverage, rule.mean) == pytest.approx(coverage_and_mean(named(rule.antecedent)), abs=1e-8)
        assert rule.base_mean == pytest.approx(coverage_and_mean([])[1], abs=1e-8)
    if "min_support" in options:
        supports = oracle.supports(degrees, options.get("tnorm", "product"), 3)
        assert {named(rule.antecedent) for rule in run.rules()} == set(oracle.frequent(supports, 0.05))
    assert named(run.short_list()[0].antecedent) == {("a", "high"), ("kind", "x")}
    assert any(f"{200 - len(rows)} rows have no value for cost" in note for note in run.notes)


@pytest.mark.slow
def test_a_mean_is_explained_and_measured_on_held_out_rows(engine, cli):
    engine.create("t", TYPES, driven(3, 600))
    result = cli(
        "mine",
        engine.source,
        "t",
        "--mean",
        "cost",
        "--exclude",
        "y",
        "--holdout",
        0.3,
        "--short-list",
        "--format",
        "json",
    ).json()
    first = result["rules"][0]
    assert result["search"] == "exhaustive"
    assert first["holdout_mean"] == pytest.approx(first["mean"], abs=6)
    assert "cost averages" in cli("explain", engine.source, first["rule"]).out


@pytest.mark.slow
def test_baskets_can_be_guided(engine):
    rng = random.Random(4)
    baskets = [{f"p{rng.randrange(30)}" for _ in range(3)} for _ in range(300)]
    baskets = [each | {"jam"} if "p1" in each and rng.random() < 0.8 else each for each in baskets]
    engine.create("t", {"b": int, "i": str}, [{"b": n, "i": item} for n, each in enumerate(baskets) for item in each])
    run = sqlfuzzy.mine(engine.source, "t", basket="b", item="i", search="guided")
    for itemset in run.itemsets():
        wanted = {item.column for item in itemset.items}
        assert itemset.support == pytest.approx(sum(wanted <= each for each in baskets) / 300)
    [first] = run.short_list()
    assert {item.column for item in (*first.antecedent, *first.consequent)} == {"p1", "jam"}


@pytest.mark.parametrize("outcome", [{"target": "y=yes"}, {"mean": "cost"}], ids=["target", "mean"])
@pytest.mark.slow
def test_the_suggested_spec_gives_the_same_rules(duck, outcome):
    rows = [row | {"y": "yes", "cost": 90.0} if (row["b"] or 0) > 94 else row for row in driven(5, 1500)]
    duck.create("t", TYPES, rows)
    outcome = outcome | {"exclude": ["cost" if "target" in outcome else "y"]}
    spec = tomllib.loads(sqlfuzzy.suggest(duck.source, "t", **outcome))
    assert any(term.get("fitted") for term in spec["columns"]["b"]["terms"].values())
    runs = [sqlfuzzy.mine(duck.source, "t", spec=each, **outcome) for each in (None, spec)]
    assert [rule.sentence for rule in runs[0].rules()] == [rule.sentence for rule in runs[1].rules()]
    assert [rule.p_value for rule in runs[0].short_list()] == pytest.approx([x.p_value for x in runs[1].short_list()])


def test_a_spec_from_six_months_meets_the_seventh():
    lines = [f"2024-{n % 7 + 1:02}-{n % 28 + 1:02},{'ab'[n % 2] if n % 7 < 6 else 'c'}" for n in range(700)]
    Path("days.csv").write_text("\n".join(["day,shop", *lines]))
    spec = tomllib.loads(sqlfuzzy.suggest("days.csv", where="day < '2024-07-01'"))
    run = sqlfuzzy.mine("days.csv", spec=spec, min_support=0.1, max_length=1)
    assert {("shop", "c"), ("day_month", "July")} <= {pair for each in run.itemsets() for pair in named(each.items)}


@pytest.mark.slow
def test_findings_are_the_same_when_they_are_chosen_later(engine):
    engine.create("t", TYPES, driven(6, 400))
    options = {"spec": {"columns": SPEC["columns"] | {"y": {"categories": True}}}, "min_support": 0.02}
    now, later = (sqlfuzzy.mine(engine.source, "t", defer_short_list=defer, **options) for defer in (False, True))
    assert now.short_list()
    assert_same_rules(later.short_list(), now.short_list())
