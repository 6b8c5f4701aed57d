"""The estimators for scikit-learn."""

import pickle

import duckdb
import numpy as np
import pandas
import pytest
from checks import FIXTURES
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from sqlfuzzy.estimators import FuzzyRuleClassifier, FuzzyRuleRegressor

PENGUINS = pandas.read_csv(FIXTURES / "penguins.csv")
X, Y = PENGUINS.drop(columns="species"), PENGUINS.species


@pytest.mark.slow
@parametrize_with_checks([FuzzyRuleClassifier(), FuzzyRuleRegressor()])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_a_frame_with_text_and_missing_values_is_taken_as_it_is():
    model = pickle.loads(pickle.dumps(FuzzyRuleClassifier(max_rules=6).fit(X[::2], Y[::2])))
    assert model.score(X[1::2], Y[1::2]) > 0.93
    assert model.coef_.shape == (3, len(model.rules_))
    assert {item.column for rule in model.rules_ for item in rule.antecedent} <= set(X)
    strange = X[:2].assign(island=["Atlantis", None], sex=None, bill_length_mm=None)
    assert model.predict_proba(strange).sum(axis=1) == pytest.approx(1)


@pytest.mark.slow
def test_the_select_gives_the_same_predictions():
    known = PENGUINS.dropna(subset="body_mass_g").reset_index(names="id")
    features = known.drop(columns=["id", "body_mass_g"])
    model = FuzzyRuleRegressor(max_rules=4).fit(features, known.body_mass_g)
    with duckdb.connect() as connection:
        connection.register("birds", known)
        found, keyed = (connection.sql(model.to_sql("birds", key)).df() for key in (None, "id"))
    assert list(found.predicted) == pytest.approx(model.predict(features))
    assert list(keyed.key) == list(known.id)


def test_weights_move_the_probabilities():
    labels = Y == "Adelie"
    model = FuzzyRuleClassifier().fit(X[["year"]], labels, sample_weight=np.where(labels, 0.1, 0.9))
    expected = 0.1 * labels.sum() / (0.1 * labels.sum() + 0.9 * (~labels).sum())
    assert model.predict_proba(X[["year"]])[:, 1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
def test_it_works_in_a_pipeline_in_a_grid_search():
    pipeline = make_pipeline(FunctionTransformer(), FuzzyRuleClassifier())
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"fuzzyruleclassifier__max_rules": [1, 4]}, cv=folds, refit=False).fit(X, Y)
    assert search.best_params_ == {"fuzzyruleclassifier__max_rules": 4}
