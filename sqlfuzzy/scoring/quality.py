"""Measures a stored model again, on other rows."""

from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.manifest import Quality
from sqlfuzzy.scoring.fitting.design import Fit
from sqlfuzzy.scoring.fitting.measuring import measure_on
from sqlfuzzy.scoring.fitting.outcome import Outcome
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun


def model_quality(run: StoredRun, relation: Relation | None = None) -> Quality:
    """The quality of a fitted run's model on other rows, which must have the outcome, or on its source as it is now."""
    model = run.manifest.model
    assert model is not None
    outcome = Outcome.of_model(model, run.all_items)
    fit = Fit([rule.antecedent for rule in read_rules(run, RuleFilter())], outcome.weights_of(model))
    items = [*outcome.items, *(item for antecedent in fit.antecedents for item in antecedent)]
    with open_dataset(run, relation).read(items) as records:
        quality = measure_on(records, outcome, fit)
    if quality is None:
        raise InputError(f"No row has a value for {model.column}, so the model cannot be measured.")
    return quality
