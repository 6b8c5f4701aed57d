"""What a model predicts: a number, or the classes that the terms of a column make."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sqlfuzzy.model.manifest import Model, ModelClass, Quality
from sqlfuzzy.model.terms import Item

Array = NDArray[np.float64]
Antecedent = tuple[Item, ...]
MAX_CLASSES = 30  # beyond these, the rarest terms share a score
MIN_RATE = 1e-9
DECIMALS = 5  # of a weight in log-odds. Rounded, so that the SQL is readable and ties are ties on every engine
DIGITS_OF_A_NUMBER = 7  # of a weight, counted from the first digit of the number's range


@dataclass(frozen=True)
class Outcome:
    """The outcome as a fit sees it. A number is scaled to run from 0 to 1.

    Weights are an array with a row for the intercepts and one for each rule, and a column for each score.
    """

    items: tuple[Item, ...]  # of the classes that have one, or the number's own
    classes: tuple[ModelClass, ...]
    base: tuple[float, ...]  # for each score

    @classmethod
    def of_number(cls, item: Item, scaled_mean: float) -> Self:
        return cls((item,), (), (scaled_mean,))

    @classmethod
    def of_terms(cls, rates: Mapping[Item, float], terms: Sequence[Item], preferred: Collection[Item] = ()) -> Self:
        """The classes of the items that have `rates`, out of all the column's `terms`.

        Where there are too many, the `preferred` ones are the first to get scores of their own.
        """
        known = sorted(rates, key=lambda item: (-round(rates[item], 9), item.item))
        if len(known) == 1:
            [item] = known
            others = [each.term for each in terms if each != item]
            opposite = others[0] if len(others) == 1 else f"not {item.term}"
            return cls((item,), (_own_class(item), ModelClass({opposite: 1.0}, None)), (rates[item],))
        if len(known) == 2:
            common, rare = known
            return cls((rare,), (_own_class(rare), _own_class(common)), (rates[rare],))
        known.sort(key=lambda item: item not in preferred)
        count = len(known) if len(known) <= MAX_CLASSES else MAX_CLASSES - 1
        own, rest = known[:count], sorted(known[count:], key=lambda item: -rates[item])
        classes, base = [_own_class(item) for item in own], [rates[item] for item in own]
        if rest:
            base.append(sum(rates[item] for item in rest))
            classes.append(ModelClass({item.term: rates[item] / base[-1] for item in rest}, None))
        return cls(tuple(own), tuple(classes), tuple(rate / sum(base) for rate in base))

    @classmethod
    def of_model(cls, model: Model, items: Sequence[Item]) -> Self:
        """The outcome of a stored model. `items` are those of its run."""
        of_column = {item.item: item for item in items if item.column == model.column}
        if not model.classes:
            [item] = of_column.values()
            low, span = _scale(item)
            return cls.of_number(item, (model.base[0] - low) / span)
        scored = model.classes[: len(model.base)]
        return cls(tuple(of_column[each.item] for each in scored if each.item), model.classes, model.base)

    @property
    def score_count(self) -> int:
        return len(self.base)

    @property
    def has_rest(self) -> bool:
        """Whether the last score is that of all the terms that have none of their own."""
        return len(self.items) < self.score_count

    @property
    def scale(self) -> tuple[float, float] | None:
        """The lowest value of a number's scale and the length of the scale, or None for classes."""
        return None if self.classes else _scale(self.items[0])

    def link(self, means: Sequence[float]) -> list[float]:
        """The scores of a model that predicts these means or rates."""
        if self.scale:
            return list(means)
        logarithms = [log(max(rate, MIN_RATE)) for rate in means]
        if len(means) == 1:
            return [logarithms[0] - log(max(1 - means[0], MIN_RATE))]
        return [each - sum(logarithms) / len(means) for each in logarithms]

    def start(self, rule_count: int = 0) -> Array:
        """The weights of a model that predicts the base for every record."""
        return np.vstack([self.link(self.base), np.zeros((rule_count, self.score_count))])

    def model(self, weights: Array, quality: Quality | None = None) -> Model:
        """The model to store, with a number's weights in its own units."""
        low, span = self.scale or (0.0, 1.0)
        decimals = DIGITS_OF_A_NUMBER - int(np.ceil(np.log10(span))) if self.scale else DECIMALS
        in_units = weights * span
        in_units[0] += low
        intercepts, *of_rules = (tuple(round(each, decimals) + 0.0 for each in row) for row in in_units.tolist())
        base = tuple(low + span * each for each in self.base)
        return Model(self.items[0].column, self.classes, base, intercepts, tuple(of_rules), quality)

    def weights_of(self, model: Model) -> Array:
        """The weights of a stored model, on this outcome's scale."""
        low, span = self.scale or (0.0, 1.0)
        weights: Array = np.array([model.intercepts, *model.weights])
        weights[0] -= low
        return weights / span


def _own_class(item: Item) -> ModelClass:
    return ModelClass({item.term: 1.0}, item.item)


def _scale(item: Item) -> tuple[float, float]:
    low, high = map(float, item.definition.arguments)
    return low, high - low
