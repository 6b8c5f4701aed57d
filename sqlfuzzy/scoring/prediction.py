"""A model as one SELECT, which is the only way in which sqlfuzzy predicts."""

import re
import unicodedata
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from sqlfuzzy.datasets.table.materialize import degree_columns
from sqlfuzzy.engines.dialect import Dialect
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.manifest import Model
from sqlfuzzy.model.records import Rule
from sqlfuzzy.store.run import StoredRun

MAX_PROBABILITY_COLUMNS = 100


class Share(NamedTuple):
    """Where a term's probability comes from."""

    place: int  # of its class, from 1
    share: float  # of that class


class Predictor:
    """Writes the SELECT of a model. `rules` are in the order of the model's weights."""

    def __init__(self, run: StoredRun, model: Model, rules: Sequence[Rule]) -> None:
        self.run, self.model, self.rules = run, model, rules
        self.probabilities = probability_columns(model, run.db.dialect)

    @property
    def layout(self) -> dict[str, str]:
        """The columns of the SELECT after its key."""
        classes = {"predicted": "text", **dict.fromkeys(["probability", *self.probabilities], "double")}
        predicted = classes if self.model.classes else {"predicted": "double"}
        return {"rule": "integer", "degree": "double", **predicted, "rules": "document"}

    def select(self, values: Sql, *, has_key: bool = True) -> Sql:
        """The predictions for `values`: a SELECT of x<o> for each of the rules' columns, and perhaps `record_key`."""
        run, model = self.run, self.model
        items = sorted({item for rule in self.rules for item in rule.antecedent}, key=lambda item: item.item)
        names = degree_columns(items, run.db.dialect.max_name_length)
        # A class of several terms stands for its commonest, which has only a share of its probability.
        offsets = [log(each.terms[each.name]) for each in model.classes]
        term = run.target_term
        return run.db.render(
            "scoring/predictions",
            values=values,
            has_key=has_key,
            model=model,
            rules=self.rules,
            norm=run.tnorm,
            conditions={item: Ident(name) for item, name in names.items()},
            offsets=offsets,
            threshold=offsets[1] - offsets[0] if offsets else None,
            pushes=[_pushes(model, weights) for weights in model.weights],
            wanted=next((place for place, each in enumerate(model.classes, 1) if each.name == term), None),
            probabilities=self.probabilities,
        )


def _pushes(model: Model, weights: Sequence[float]) -> Sequence[float]:
    """What a rule does for each class, or how far it moves a number."""
    if not model.classes:
        return [abs(weights[0])]
    return [weights[0], -weights[0]] if len(weights) == 1 else weights


def probability_columns(model: Model, dialect: Dialect) -> dict[str, Share]:
    """The name of each term's column of probabilities."""
    terms = [
        (term, Share(place, share)) for place, each in enumerate(model.classes, 1) for term, share in each.terms.items()
    ]
    columns, taken, max_bytes = {}, set(), dialect.max_name_length
    for number, (term, share) in enumerate(terms[:MAX_PROBABILITY_COLUMNS], 1):
        name = f"probability_{term}"
        # Engines cut long names, ignore case and accents, and refuse some characters.
        folded = "".join(
            each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each)
        )
        is_refused = set(name) & set(dialect.refused_in_names) or not re.fullmatch(r"[ -~\u00a1-\uffff]*\S", name)
        if len(name.encode()) > max_bytes or folded in taken or is_refused:
            name = f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[: max_bytes - 6]}__{number}"
        taken.add(folded)
        columns[name] = share
    return columns
