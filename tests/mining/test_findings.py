"""Each kind of table on which a short list can go wrong, with what its owner should be told."""

import numpy as np
import pandas as pd
import pytest
from checks import named

import sqlfuzzy


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def table(rng, rows, risk, **columns):
    """These columns, two of noise, and an outcome `y` that is yes with the chance `risk`."""
    noise = {"noise": rng.normal(size=rows), "colour": rng.choice(["red", "green", "blue"], rows)}
    return pd.DataFrame({**columns, **noise, "y": np.where(rng.random(rows) < risk, "yes", "no")})


def findings(frame, **options):
    return sqlfuzzy.mine(frame, **(options or {"target": "y=yes"})).short_list()


def conditions(rules):
    return [" and ".join(f"{item.column} is {item.term}" for item in rule.antecedent) for rule in rules]


def test_a_count_is_cut_where_the_outcome_changes(rng):
    calls = rng.poisson(1.6, 5000)
    assert conditions(findings(table(rng, 5000, np.where(calls >= 4, 0.5, 0.11), calls=calls))) == [
        "calls is 4 or more"
    ]


def test_a_class_at_the_top_of_a_column_gets_that_range(rng):
    size = rng.uniform(0, 1000, 6000)
    [found] = findings(table(rng, 6000, np.where(size > 970, 0.9, 0.01), size=size))
    assert found.antecedent[0].term.startswith("above about 9")
    assert found.confidence > 0.8


@pytest.mark.slow
def test_only_one_of_two_columns_that_say_the_same_is_used(rng):
    minutes, plan = rng.normal(180, 50, 5000), rng.choice(["yes", "no"], 5000)
    risk = 0.05 + 0.3 * (minutes > 240) + 0.5 * (minutes > 240) * (plan == "no") + 0.3 * (minutes < 100)
    frame = table(rng, 5000, risk, minutes=minutes, charge=(0.17 * minutes).round(2), plan=plan)
    for search in ("guided", "exhaustive"):
        found = findings(frame, target="y=yes", search=search)
        assert {item.column for rule in found for item in rule.antecedent} == {"minutes", "plan"}


def test_a_number_that_is_a_code_is_named(rng):
    code = rng.choice([*rng.integers(10001, 99999, 39), 60601], 8000)
    assert conditions(findings(table(rng, 8000, np.where(code == 60601, 0.6, 0.1), zip=code))) == ["zip is 60601"]


def test_a_special_code_is_kept_apart_from_low_values(rng):
    score = np.where(rng.random(5000) < 0.15, -9999, rng.normal(650, 70, 5000).round())
    risk = np.where(score == -9999, 0.02, np.where(score < 570, 0.6, 0.1))
    first = findings(table(rng, 5000, risk, score=score))[0]
    assert first.antecedent[0].column == "score"
    assert first.confidence > 0.5


@pytest.mark.slow
def test_a_missing_value_can_be_the_cause(rng):
    tail = np.where(rng.random(6000) < 0.02, None, rng.integers(0, 2000, 6000).astype(str).astype(object) + "X")
    found = findings(table(rng, 6000, np.where(pd.isna(tail), 1, 0.03), tailnum=tail))
    assert conditions(found) == ["tailnum is missing"]


def test_an_effect_that_starts_in_one_year_names_the_period(rng):
    day = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(0, 5 * 365, 6000), "D")
    [found] = findings(table(rng, 6000, np.where(day.year >= 2021, 0.4, 0.1), day=day))
    assert "202" in found.antecedent[0].term
    assert found.confidence == pytest.approx(0.4, abs=0.04)


@pytest.mark.slow
def test_a_rare_cause_needs_no_minimum_support(rng):
    machine = np.where(np.arange(50_000) < 187, "m0", rng.choice(["m1", "m2", "m3"], 50_000))
    frame = table(rng, 50_000, np.where(machine == "m0", 0.99, 0.3), machine=machine)
    assert conditions(findings(frame)) == ["machine is m0"]


def test_a_correlation_is_clear_in_a_few_hundred_rows(rng):
    bmi = rng.normal(26, 4, 295)
    frame = pd.DataFrame({"bmi": bmi, "age": rng.normal(size=295), "y": 0.57 * bmi / 4 + 0.82 * rng.normal(size=295)})
    first = findings(frame, target="y=high")[0]
    assert first.antecedent[0].column == "bmi"
    assert first.p_value < 1e-4


@pytest.mark.slow
def test_repeated_rows_are_no_evidence(rng, cli):
    frame = table(rng, 100, 0.4, **{f"x{n}": rng.normal(size=100) for n in range(6)})
    pd.concat([frame] * 20).to_csv("joined.csv", index=False)
    outcome = cli("mine", "joined.csv", "--target", "y")
    assert "⇒" not in outcome.out
    assert "there 20 times" in outcome.out + outcome.err


@pytest.mark.slow
def test_a_finding_that_rests_on_one_day_says_so(rng):
    day = pd.Timestamp("2013-01-01") + pd.to_timedelta(rng.integers(0, 365, 30_000), "D")
    found = findings(table(rng, 30_000, np.where(day == "2013-02-08", 0.95, 0.01), day=day))
    assert found
    assert all("2013-02-08" in rule.caution for rule in found)


def test_a_finding_that_rests_on_one_customer_says_so(rng):
    customer = np.where(np.arange(6000) < 150, 0, rng.integers(1, 900, 6000))
    channel = np.where(customer == 0, "fax", rng.choice(["web", "shop", "fax"], 6000, p=[0.6, 0.37, 0.03]))
    frame = table(rng, 6000, np.where(customer == 0, 0.9, 0.1), customer_id=customer, channel=channel)
    [found] = findings(frame)
    assert "customer_id" in (found.caution or found.sentence)


@pytest.mark.slow
def test_flags_give_what_goes_with_true(rng):
    flags = {f"f{n}": rng.random(3000) < 0.08 for n in range(12)}
    flags["f1"] |= flags["f0"] & (rng.random(3000) < 0.6)
    [found] = sqlfuzzy.mine(pd.DataFrame(flags)).short_list()
    assert named((*found.antecedent, *found.consequent)) == {("f0", "true"), ("f1", "true")}


def test_what_holds_by_construction_is_left_out(rng):
    homes, income = rng.lognormal(6, 0.6, 3000), rng.normal(size=3000)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 900, 3000), "D"),
            "households": homes,
            "rooms": homes * rng.normal(5, 0.4, 3000),
            "income": income,
            "price": income + rng.normal(size=3000),
        }
    )
    found = sqlfuzzy.mine(frame).short_list()
    assert {item.column for rule in found for item in (*rule.antecedent, *rule.consequent)} == {"income", "price"}


def test_two_dates_in_one_month_and_a_nearly_constant_column_are_no_news(rng):
    began = pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 700, 3000), "D")
    plan = np.where(rng.random(3000) < 0.97, "usual", "odd")
    frame = pd.DataFrame({"began": began, "ended": began + pd.to_timedelta(rng.integers(0, 7, 3000), "D")})
    assert not sqlfuzzy.mine(frame.assign(plan=plan, fee=np.char.upper(plan)), max_length=2).short_list()


def test_row_numbers_with_gaps_are_no_amounts(rng):
    frame = table(rng, 600, 0.3, n=np.sort(rng.choice(2000, 600, replace=False)), size=rng.integers(0, 2000, 600))
    columns = {item.column for item in sqlfuzzy.mine(frame, max_length=1).items()}
    assert ("n" in columns, "size" in columns) == (False, True)


@pytest.mark.parametrize("share", [0.99, 0.82])
@pytest.mark.slow
def test_a_column_that_restates_the_outcome_is_pointed_out(rng, share):
    age = rng.normal(40, 10, 4000)
    frame = table(rng, 4000, np.where(age > 52, 0.5, 0.1), age=age)
    frame["letter"] = np.where((frame.y == "yes") & (rng.random(4000) < share), "sent", "none")
    first, second, *_ = findings(frame)
    assert "letter all but restates y" in first.caution
    assert second.antecedent[0].column == "age"


@pytest.mark.parametrize("search", ["guided", "exhaustive"])
@pytest.mark.slow
def test_an_exclusive_or_is_found(rng, search):
    columns = {f"x{n}": rng.choice(["a", "b"], 3000) for n in range(12)}
    frame = table(rng, 3000, np.where(columns["x3"] != columns["x8"], 0.7, 0.2), **columns)
    assert set(conditions(findings(frame, target="y=yes", search=search))) == {
        "x3 is a and x8 is b",
        "x3 is b and x8 is a",
    }


def test_a_small_example_with_stated_minimums_shows_its_rules(cli, tmp_path):
    (tmp_path / "six.txt").write_text("tea,jam\ntea,jam,bun\ntea,bun\njam,bun\ntea,jam\ntea,jam,bun\n")
    outcome = cli("mine", "six.txt", "--basket-lines", "--min-support", 0.3, "--min-confidence", 0.5)
    assert outcome.out.count("⇒") >= 6
    assert "too few" in outcome.out + outcome.err


def test_a_mean_has_a_finding_for_each_cause(rng):
    hour, rain = rng.integers(5, 24, 8000), np.where(rng.random(8000) < 0.1, rng.exponential(0.1, 8000), 0)
    delay = rng.normal(0, 20, 8000) + 20 * (hour >= 17) + 30 * (rain > 0)
    found = findings(pd.DataFrame({"hour": hour, "rain": rain, "delay": delay}), mean="delay")
    assert {item.column for rule in found for item in rule.antecedent} == {"hour", "rain"}
    assert len(found) <= 4
