"""Estimators for scikit-learn. They fit and predict in an in-memory DuckDB, with the same code as `fit` and `apply`."""

from typing import Any, Self

import numpy as np
import pandas
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sqlfuzzy.api.fitting import fit
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import as_text
from sqlfuzzy.scoring.portable import PortableModel
from sqlfuzzy.scoring.prediction import MAX_PROBABILITY_COLUMNS

# Whole weights with a mean up to this are taken for counts of identical rows.
MAX_MEAN_COUNT = 10


class _FuzzyRuleModel(BaseEstimator):  # type: ignore[misc]
    """What the two estimators share."""

    def __init__(self, max_rules: int = 12) -> None:
        self.max_rules = max_rules

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def to_sql(self, table: str, key: str | None = None) -> str:
        """Returns a SELECT, in DuckDB's dialect, that predicts for each row of `table`. `key` is a column to keep."""
        check_is_fitted(self)
        return self._model.to_sql(table, key)

    def _fit(self, features: pandas.DataFrame, outcome: Any, sample_weight: Any, option: str) -> None:
        """Fits to the `outcome`, which `option` names as `target` or `mean`."""
        check_consistent_length(features, outcome, sample_weight)
        name, weight = _unused("y", features), _unused("sample_weight", features)
        rows = features.assign(**{name: outcome})
        options: dict[str, Any] = {option: name, "max_rules": self.max_rules}
        if sample_weight is not None:
            weights = _checked_weights(sample_weight)
            if (weights == weights.round()).all() and weights.mean() <= MAX_MEAN_COUNT:
                rows = rows.iloc[np.repeat(np.arange(len(rows)), weights.astype(int))]
            else:
                rows, options["weight"] = rows.assign(**{weight: weights})[weights > 0], weight
        if rows[name].nunique() < 2:
            raise InputError("y has only one class or value in the rows that count, so there is nothing to learn.")
        # In an order of their own, so that the model does not depend on the order in which they came.
        order = np.argsort(pandas.util.hash_pandas_object(rows, index=False).to_numpy(), kind="stable")
        run = fit(rows.iloc[order].reset_index(drop=True), **options)
        with run._open() as stored:
            self._model = PortableModel.of(stored)
        self.rules_ = list(self._model.rules)
        self.intercept_ = np.array(self._model.model.intercepts)
        self.coef_ = np.array(self._model.model.weights).reshape(len(self.rules_), len(self.intercept_)).T

    def _features(self, X: Any, *, reset: bool) -> pandas.DataFrame:
        """X as a data frame with named columns. A data frame keeps its types; anything else must hold numbers."""
        if hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if isinstance(X, pandas.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            min_rows = 2 if reset else 1
            X = validate_data(
                self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan", ensure_min_samples=min_rows
            )
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        return pandas.DataFrame(X).set_axis(list(names), axis=1).reset_index(drop=True)

    def _predictions(self, X: Any) -> dict[str, list[Any]]:
        check_is_fitted(self)
        features = self._features(X, reset=False)
        key = _unused("row", features)
        return self._model.predict(features.assign(**{key: np.arange(len(features))}), key).to_dict()


class FuzzyRuleClassifier(ClassifierMixin, _FuzzyRuleModel):  # type: ignore[misc]
    """Predicts a class with at most `max_rules` weighted fuzzy rules.

    After `fit`, `rules_` lists the rules, and `to_sql(table)` gives the SELECT that predicts. `intercept_` and `coef_`
    have a row for each of `scored_classes_`: with two classes, only the rarer has a score.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        features, labels = self._features(X, reset=True), _checked_outcome(self, y)
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        if not 2 <= len(self.classes_) <= MAX_PROBABILITY_COLUMNS:
            raise InputError(f"y must have 2 to {MAX_PROBABILITY_COLUMNS} classes, but has {len(self.classes_)} class.")
        terms = [as_text(label) or "(empty)" for label in self.classes_.tolist()]
        self._fit(features, np.array(terms, dtype=object)[places], sample_weight, "target")
        model = self._model.model
        self._places = [terms.index(term) for each in model.classes for term in each.terms]
        self.scored_classes_ = self.classes_[[terms.index(each.name) for each in model.classes[: len(model.base)]]]
        return self

    def predict_proba(self, X: Any) -> Any:
        """Returns a row for each of X, and a column for each of `classes_`."""
        found = [values for name, values in self._predictions(X).items() if name.startswith("probability_")]
        probabilities = np.zeros((len(found[0]), len(self.classes_)))
        probabilities[:, self._places] = np.array(found).T
        return probabilities

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class FuzzyRuleRegressor(RegressorMixin, _FuzzyRuleModel):  # type: ignore[misc]
    """Predicts a number with at most `max_rules` weighted fuzzy rules.

    After `fit`, `rules_` lists the rules, `coef_` has their weights, and `to_sql(table)` gives the SELECT.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        features = self._features(X, reset=True)
        self._fit(features, _checked_outcome(self, y).astype(float), sample_weight, "mean")
        self.intercept_, self.coef_ = self.intercept_[0], self.coef_[0]
        return self

    def predict(self, X: Any) -> Any:
        return np.array(self._predictions(X)["predicted"], dtype=float)


def _checked_outcome(estimator: Any, y: Any) -> Any:
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")


def _checked_weights(sample_weight: Any) -> Any:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True)
    if weights.ndim != 1 or not weights.any():
        raise InputError("sample_weight must have one number for each row, and not all weights may be zero.")
    return weights


def _unused(name: str, frame: pandas.DataFrame) -> str:
    """The name, with as many underscores after it as make it differ from each column's."""
    while name in map(str.casefold, frame.columns):
        name += "_"
    return name
