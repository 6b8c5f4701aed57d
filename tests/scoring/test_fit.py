"""`fit`: a few weighted rules as a model, and the one way of predicting."""

import math
import pickle
import random

import numpy as np
import oracle
import pandas
import pytest
from checks import FIXTURES
from sklearn import metrics

import sqlfuzzy
from sqlfuzzy.scoring.fitting.weights import RIDGE_OF_A_NUMBER, RIDGE_OF_CLASSES

TYPES = {"id": int, "age": float, "plan": str, "noise": float, "churn": str, "tier": str, "spend": float}
OUTCOMES = {"churn": {"target": "churn"}, "tier": {"target": "tier"}, "spend": {"mean": "spend"}}


def customers(count, seed=0):
    """The old on the basic plan churn, and spend more. Some ages are missing."""
    rng, rows = random.Random(seed), []
    for n in range(count):
        age, plan = round(rng.uniform(20, 80), 2), rng.choice(["basic", "plus", "pro"])
        risk = min(max((age - 45) / 15, 0), 1) * (plan == "basic")
        is_known = n % 20 > 0
        rows.append(
            {
                "id": n,
                "age": age if is_known else None,
                "plan": plan,
                "noise": round(rng.gauss(0, 1), 3),
                "churn": "yes" if rng.random() < 0.05 + 0.85 * risk * is_known else "no",
                "tier": rng.choice("abc") if rng.random() < 0.2 else "a" if plan == "pro" else "bc"[age > 50],
                "spend": round(1000 + 50 * risk * is_known + 20 * (plan == "pro") + rng.gauss(0, 5), 2),
            }
        )
    return rows


def fitted(source, outcome, table=None, **more):
    return sqlfuzzy.fit(source, table, columns=["age", "plan", "noise"], **OUTCOMES[outcome], **more)


def degrees_of(rules, rows):
    """By row and rule, from the oracle."""

    def degree(item, row):
        term, value = item.definition, row[item.column.lower()]  # Firebird may give a name in capitals
        return float(
            value is None if term.shape == "missing" else oracle.degree({term.shape: term.arguments}, value, 0)
        )

    return np.array([[math.prod(degree(item, row) for item in rule.antecedent) for rule in rules] for row in rows])


def softmax(scores):
    odds = np.exp(np.c_[scores, np.zeros(len(scores))] if scores.shape[1] == 1 else scores)
    return odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_the_weights_are_the_best_and_the_predictions_their_sum(engine, outcome):
    rows = customers(300)
    engine.create("t", TYPES, rows)
    run = fitted(engine.source, outcome, "t", max_rules=4)
    model, rules = run.model, run.rules()
    assert 1 <= len(rules) <= 4
    degrees, weights = degrees_of(rules, rows), np.array(model.weights)
    scores = model.intercepts + degrees @ weights
    found = run.apply("t", key="id", into="guesses", predict=True).read().to_pandas()
    if outcome == "spend":
        assert found.predicted.to_numpy() == pytest.approx(scores[:, 0])
        actual = np.array([[row["spend"]] for row in rows])
        [unexplained] = np.linalg.lstsq(np.c_[np.ones(len(rows)), degrees], actual)[1] / actual.var() / len(rows)
        errors, ridge = actual - scores, RIDGE_OF_A_NUMBER * unexplained
        pushes = degrees * abs(weights.T)
    else:
        terms, chances = [each.name for each in model.classes], softmax(scores)
        assert found[[f"probability_{term}" for term in terms]].to_numpy() == pytest.approx(chances)
        assert list(found.predicted) == [terms[place] for place in chances.argmax(axis=1)]
        assert found.probability.to_numpy() == pytest.approx(chances.max(axis=1))
        actual = np.array([[row[outcome] == term for term in terms] for row in rows])
        errors, ridge = (actual - chances)[:, : scores.shape[1]], RIDGE_OF_CLASSES
        toward = np.c_[weights, -weights] if outcome == "churn" else weights
        pushes = degrees * toward.T[chances.argmax(axis=1)]
    # At the best weights, the slope of the loss with its ridge is 0.
    assert errors.sum(axis=0) == pytest.approx(0, abs=0.05)
    assert degrees.T @ errors == pytest.approx(ridge * weights, abs=0.05)
    assert list(found.rule.fillna(0)) == [each.argmax() + 1 if each.max() > 0 else 0 for each in pushes]
    assert list(found.rules.fillna("")) == [" ".join(str(n + 1) for n in np.flatnonzero(each)) for each in degrees]
    assert [rule.coverage for rule in rules] == pytest.approx(degrees.mean(axis=0))


@pytest.mark.parametrize("make", [sqlfuzzy.fit, sqlfuzzy.mine])
@pytest.mark.slow
def test_probabilities_are_the_real_rates(make):
    run = make(pandas.DataFrame(customers(3000)), target="churn=yes", columns=["age", "plan", "noise"])
    new = pandas.DataFrame(customers(5000, seed=1))
    found = run.apply(new, key="id", into="s", predict=True).read().to_pandas()
    assert list(found.probability) == list(found.probability_yes)
    fifths = pandas.qcut(found.probability.rank(method="first"), 5)
    assert (found.probability - (new.churn == "yes")).groupby(fifths, observed=True).mean().abs().max() < 0.05
    assert (found.predicted == new.churn).mean() > 0.9


def test_it_stops_when_rules_stop_paying():
    run = fitted(pandas.DataFrame(customers(3000)), "churn")
    assert run.rule_count <= 4
    assert {item.column for item in run.rules()[0].antecedent} == {"age", "plan"}


def test_an_exact_sum_is_found_exactly():
    frame = pandas.DataFrame({"a": list("xy") * 30, "b": list("pqq") * 20})
    run = sqlfuzzy.fit(frame.assign(y=5 + 3 * (frame.a == "x") + 10 * (frame.b == "p")), mean="y")
    assert [abs(rule.weight) for rule in run.rules()] == pytest.approx([10, 3], abs=1e-3)


@pytest.mark.slow
def test_noise_gets_no_rules_and_the_base_rate(cli):
    rng = np.random.default_rng(0)
    frame = pandas.DataFrame(rng.normal(size=(400, 8))).add_prefix("x").assign(y=rng.random(400) < 0.3, id=range(400))
    frame.to_csv("noise.csv", index=False)
    assert "the model has none" in cli("fit", "noise.csv", "--target", "y=true").out
    found = sqlfuzzy.open_run("noise.csv").apply("noise.csv", key="id", into="s", predict=True).read().to_pandas()
    assert list(found.probability) == pytest.approx([frame.y.mean()] * 400, abs=1e-4)


@pytest.mark.slow
def test_a_rare_class_is_found_through_a_sample():
    rng = np.random.default_rng(0)
    frame = pandas.DataFrame(rng.random((60_000, 3)), columns=list("abc"))
    frame["y"] = rng.random(len(frame)) < np.where((frame.a > 0.95) & (frame.b < 0.05), 0.8, 0.0002)
    run = sqlfuzzy.fit(frame, target="y=true", max_rules=3)
    found = run.apply(frame.assign(id=frame.index), key="id", into="s", predict=True).read().to_pandas()
    assert metrics.average_precision_score(frame.y, found.probability) > 0.6
    assert found.probability.sum() == pytest.approx(frame.y.sum(), rel=0.01)


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.slow
def test_quality_is_what_scikit_learn_measures(outcome):
    from sqlfuzzy.scoring.quality import model_quality
    from sqlfuzzy.sources.locate import locate

    run, new = fitted(pandas.DataFrame(customers(500)), outcome), pandas.DataFrame(customers(800, seed=1))
    found, actual = run.apply(new, key="id", into="s", predict=True).read().to_pandas(), new[outcome]
    if outcome == "spend":
        expected = {"r2": metrics.r2_score(actual, found.predicted), "mae": (actual - found.predicted).abs().mean()}
    else:
        expected = {
            "accuracy": metrics.accuracy_score(actual, found.predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(actual, found.predicted),
        }
    if outcome == "churn":
        expected["auc"] = metrics.roc_auc_score(actual == "yes", found.probability_yes)
        expected["average_precision"] = metrics.average_precision_score(actual == "yes", found.probability_yes)
    with run._open() as stored:
        measures = model_quality(stored, locate(new).relation(stored.db, None)).measures
    assert {name: measures[name] for name in expected} == pytest.approx(expected, abs=0.003)
    assert 70 < run.model.quality.rows < 130


def test_a_holdout_is_never_seen():
    run = fitted(pandas.DataFrame(customers(600)), "churn", holdout=0.5)
    assert run.rows + run.model.quality.rows == 600
    assert run.rules()[0].holdout_confidence > 0.6


@pytest.mark.slow
def test_the_scale_of_the_weights_does_not_matter():
    frame = pandas.DataFrame(customers(400)).assign(w=lambda rows: 1 + rows.id % 3)
    small, large = (fitted(frame.assign(w=frame.w * scale), "churn", weight="w") for scale in (1, 1024))
    assert [rule.sentence for rule in small.rules()] == [rule.sentence for rule in large.rules()] != []
    assert np.array(small.model.weights) == pytest.approx(np.array(large.model.weights), abs=1e-4)


def test_a_spec_keeps_its_terms():
    terms = {"age": {"terms": {"old": {"rising": [45, 60]}}}, "plan": {"categories": True}, "spend": {"auto": True}}
    run = sqlfuzzy.fit(pandas.DataFrame(customers(500)), spec={"columns": terms}, mean="spend")
    assert [rule.weight for rule in run.rules()] == pytest.approx([50, 20], abs=2)
    assert {item.term for rule in run.rules() for item in rule.antecedent} == {"old", "basic", "pro"}


def test_terms_beyond_the_limit_share_a_score(monkeypatch):
    monkeypatch.setattr("sqlfuzzy.scoring.fitting.outcome.MAX_CLASSES", 3)
    frame = pandas.DataFrame({"id": range(400), "x": list("aaabbbcccd") * 40, "y": list("AAABBBCCDE") * 40})
    found = sqlfuzzy.fit(frame, target="y").apply(frame, key="id", into="s", predict=True).read().to_pandas()
    assert found.filter(like="probability_").mean().to_dict() == pytest.approx(
        {f"probability_{term}": (frame.y == term).mean() for term in "ABCDE"}, abs=0.001
    )
    assert "".join(found.predicted[:10]) == "AAABBBCCCC"


@pytest.mark.slow
def test_the_commands_that_read_a_run_read_a_model(cli):
    pandas.read_csv(FIXTURES / "penguins.csv").to_csv("p.csv", index=False)
    card = cli("fit", "p.csv", "--target", "species", "--max-rules", "5").out
    assert all(words in card for words in ("to start with", "roughly: ", "rows that it had not seen: accuracy"))
    assert cli("rules", "p.csv").out == card
    document = cli("rules", "p.csv", "--format", "json").json()
    assert len(document["rules"]) == len(document["model"]["weights"]) == 5
    for rule in document["rules"]:
        weights = dict(zip(document["model"]["scores"], document["model"]["weights"][str(rule["rule"])], strict=True))
        assert rule["weight"] == weights[rule["consequent"][0]["term"]] == max(weights.values())
    lifts = [rule.lift for rule in sqlfuzzy.open_run("p.csv").rules(sort="lift")]
    assert lifts == sorted(lifts, reverse=True)
    for command in (["explain", "p.csv", "1"], ["itemsets", "p.csv"], ["sql", "p.csv"], ["recheck", "p.csv", "p.csv"]):
        assert cli(*command).status == 0


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.slow
def test_mined_rules_predict_even_without_their_source(duck, outcome):
    new = customers(1000, seed=1)
    duck.create("old", TYPES, customers(600))
    duck.create("fresh", TYPES, new)
    # With its findings put off, the run stores no weights.
    run = sqlfuzzy.mine(duck.source, "old", columns=["age", "plan"], defer_short_list=True, **OUTCOMES[outcome])
    chosen = {"key": "id", "predict": True, "rule": run.short_list()}
    exact = run.apply("fresh", into="exact", **chosen)
    duck.sql("DROP TABLE old")
    rough = run.apply("fresh", into="rough", **chosen)
    assert not exact.notes
    assert "estimated" in rough.notes[0]
    for scores in (exact, rough):
        score = metrics.r2_score if outcome == "spend" else metrics.accuracy_score
        least = {"churn": 0.9, "tier": 0.78, "spend": 0.75}[outcome]
        assert score([row[outcome] for row in new], scores.read().to_dict()["predicted"]) > least


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "needs an outcome"),
        ("--target churn --max-rules 0", "from 1 to"),
        ("--target churn --where churn='no'", "constant"),
        ("--mean plan", "needs numbers"),
        ("--target plan --basket id --item plan", "for tables"),
    ],
)
def test_bad_requests_are_refused(duck, cli, arguments, words):
    duck.create("t", TYPES, customers(40))
    outcome = cli("fit", duck.source, *arguments.split())
    assert outcome.status == 2
    assert words in outcome.err
    assert duck.objects() <= {"t", "sqlfuzzy_runs", "sqlfuzzy_objects"}


def test_a_run_says_why_it_cannot_be_pickled():
    with pytest.raises(TypeError, match="open_run"):
        pickle.dumps(fitted(pandas.DataFrame(customers(40)), "churn"))
