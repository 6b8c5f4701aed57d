"""The sentence and the picture of each finding, against a count by hand."""

import random

import pytest
from page_data import Page

import sqlfuzzy
from sqlfuzzy.report.explorer.bins import MIN_ROWS

# Half of "high" is reached at 60.
SPEC = {
    "columns": {
        "x": {"terms": {"high": {"rising": [40, 80]}}},
        "town": {"categories": True},
        "y": {"categories": True},
    }
}


def make_rows(chance):
    draw = random.Random(5)
    rows = []
    for _ in range(900):
        row = {"x": draw.randint(0, 99), "town": draw.choice(["Oslo", "Bergen", "Bodo"]), "w": draw.randint(1, 3)}
        rows.append({**row, "y": "yes" if draw.random() < chance(row) else "no"})
    return rows


def evidence_by_conditions(engine, rows, **options):
    engine.create("t", {"x": int, "town": str, "w": int, "y": str}, rows)
    run = sqlfuzzy.mine(engine.source, "t", spec=SPEC, target="y=yes", **options)
    found = Page(run.explore("page.html")).data["evidence"]
    return {tuple(item.term for item in rule.antecedent): found[str(rule.rule)] for rule in run.short_list()}


def rate(rows, weight=None):
    return sum(row.get(weight, 1) for row in rows if row["y"] == "yes") / sum(row.get(weight, 1) for row in rows)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.slow
def test_one_condition(engine, weight):
    rows = make_rows(lambda row: 0.05 + 0.45 * (row["x"] >= 60) + 0.45 * (row["town"] == "Oslo"))
    found = evidence_by_conditions(engine, rows, weight=weight, max_length=2)
    high = [row for row in rows if row["x"] >= 60]
    assert found["high",]["sentence"] == (
        f"Among the {len(high)} rows where x ≥ 60, y is yes in {rate(high, weight):.1%} of them, "
        f"against {rate(rows, weight):.1%} of all rows{', by weight' if weight else ''}."
    )
    bars = found["high",]["picture"]["spec"]["layer"][0]["layer"][0]["data"]["values"]
    assert len(bars) > 10
    for bar in bars:
        low = -1 if bar["name"].startswith("below") else bar["x"]
        inside = [row for row in rows if low < row["x"] < bar["to"]]
        assert (bar["rows"], bar["value"]) == (len(inside), pytest.approx(rate(inside, weight)))

    towns = {town: [row for row in rows if row["town"] == town] for town in ("Oslo", "Bergen", "Bodo")}
    expected = {name: rate(some, weight) for name, some in {**towns, "all rows": rows}.items()}
    assert {bar["name"]: bar["value"] for bar in found["Oslo",]["picture"]["bars"]} == pytest.approx(expected)


def test_a_grid_hides_a_cell_of_few_rows(engine):
    rows = make_rows(lambda row: 0.9 if row["x"] >= 60 and row["town"] == "Oslo" else 0.05)
    neither = [row for row in rows if row["x"] < 60 and row["town"] != "Oslo"]
    rows = [row for row in rows if row["x"] >= 60 or row["town"] == "Oslo"] + neither[: MIN_ROWS - 1]
    picture = evidence_by_conditions(engine, rows)["high", "Oslo"]["picture"]
    assert picture["conditions"] == ["x ≥ 60", "town is Oslo"]
    [both, only_high], [only_oslo, hidden] = picture["rows"]
    for cell, key in [(both, (True, True)), (only_high, (True, False)), (only_oslo, (False, True))]:
        inside = [row for row in rows if (row["x"] >= 60, row["town"] == "Oslo") == key]
        assert (cell["rows"], cell["value"]) == (len(inside), pytest.approx(rate(inside)))
    assert hidden == {"name": ""}


def test_three_conditions_are_set_against_their_near_misses(duck):
    held = {b: [item for bit, item in enumerate(["eggs", "flour", "milk"]) if b >> bit & 1] for b in range(800)}
    lines = [
        {"b": b, "item": item} for b, items in held.items() for item in [*items, "pan" if len(items) == 3 else "bag"]
    ]
    duck.create("sales", {"b": int, "item": str}, lines)
    run = sqlfuzzy.mine(duck.source, "sales", basket="b", item="item", target="pan")
    [rule] = (rule for rule in run.short_list() if len(rule.antecedent) == 3)
    found = Page(run.explore("page.html")).data["evidence"][str(rule.rule)]
    assert found["sentence"] == (
        "Among the 100 baskets with eggs and flour and milk, 100.0% also have pan, against 12.5% of all baskets."
    )
    assert [(bar["name"], bar["rows"], bar["value"]) for bar in found["picture"]["bars"]] == [
        ("all the conditions", 100, 1),
        *((f"all but {item}", 100, 0) for item in ("eggs", "flour", "milk")),
        ("all baskets", 800, 0.125),
    ]
