"""A design: a row for each record, with its outcomes and its degree in some antecedents. A fit sums over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sqlfuzzy.datasets.records import PRODUCT, ValueRecords
from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.scoring.fitting.outcome import Antecedent, Array, Outcome


class Fit(NamedTuple):
    """Some antecedents and their weights, as `Outcome` lays those out."""

    antecedents: Sequence[Antecedent]
    weights: Array


class Derivatives(NamedTuple):
    """A model's loss, and how that changes with the weights of some features. The first feature is the intercept."""

    loss: float  # the negative log-likelihood or, for a number, half the sum of the squared errors
    slopes: Array  # by score and feature: how fast the loss falls
    curvatures: dict[tuple[int, int], Array]  # by two scores, k ≤ l, and then by two features


@dataclass(frozen=True)
class Design:
    """A relation with the columns weight, y1, y2, … for the scores, and f1, f2, … for the antecedents."""

    db: Database
    rows: Ident | Sql
    outcome: Outcome
    antecedents: Sequence[Antecedent]

    @classmethod
    def over(
        cls,
        records: ValueRecords,
        outcome: Outcome,
        antecedents: Sequence[Antecedent],
        unit: float = 1.0,
        tnorm: TNorm = PRODUCT,
    ) -> Self:
        """A design that is worked out from the records each time that it is read."""
        select = design_select(records, outcome, antecedents, unit, tnorm)
        width = 1 + outcome.score_count + len(antecedents)
        sql = records.db.render.sql
        return cls(records.db, sql.subquery(sql.once(select, width)), outcome, antecedents)

    def predicted(self, fit: Fit, kept: Sequence[Sql] = ()) -> Sql:
        """A SELECT of the weight, the outcomes, the `kept` columns, and the predictions p1, p2, …."""
        return self.db.render(
            "scoring/fitting/predicted",
            rows=self.rows,
            is_number=bool(self.outcome.scale),
            used=self._columns(fit.antecedents),
            weights=fit.weights.T.tolist(),
            kept=list(kept),
        )

    def derivatives(
        self, fit: Fit, features: Sequence[Antecedent], *, partners: int | None = None, across_scores: bool = False
    ) -> Derivatives:
        """The derivatives of a model's loss, in one statement.

        With `partners`, two different features have a curvature only if one is among the first so many.
        Two different scores have curvatures only with `across_scores`.
        """
        count, size, columns = self.outcome.score_count, len(features) + 1, self._columns(features)
        pairs = [(k, other) for k in range(count) for other in range(k, count if across_scores else k + 1)]
        found = self.db.query(
            "scoring/fitting/derivatives",
            predicted=self.predicted(fit, columns),
            is_number=bool(self.outcome.scale),
            pairs=[(k + 1, other + 1) for k, other in pairs],
            features=columns,
            partners=columns[:partners],
        )
        known = len(columns[:partners]) + 1
        sums = np.zeros((len(pairs), size, 3 + known))
        for pair, feature, *values in found:
            sums[pair, feature] = values
        curvatures = np.zeros((len(pairs), size, size))
        curvatures[:, :, :known] = sums[:, :, 3:]
        curvatures[:, :known, :] = sums[:, :, 3:].transpose(0, 2, 1)
        curvatures[:, range(size), range(size)] = sums[:, :, 2]
        slopes = sums[[pairs.index((k, k)) for k in range(count)], :, 1]
        return Derivatives(float(sums[:, 0, 0].sum()), slopes, dict(zip(pairs, curvatures, strict=True)))

    def _columns(self, antecedents: Sequence[Antecedent]) -> list[Sql]:
        places = {antecedent: place for place, antecedent in enumerate(self.antecedents, 1)}
        return numbered("f", [places[antecedent] for antecedent in antecedents])


def design_select(
    records: ValueRecords,
    outcome: Outcome,
    antecedents: Sequence[Antecedent],
    unit: float,
    tnorm: TNorm = PRODUCT,
    *,
    numbered_rows: bool = False,
) -> Sql:
    """The SELECT of a design, with weights counted in `unit`s. With `numbered_rows` it keeps the column r."""
    items = [item for antecedent in antecedents for item in antecedent]
    return records.db.render(
        "scoring/fitting/design",
        values=records.values,
        weighted=records.weighted,
        unit=unit,
        outcome=outcome,
        items=list(dict.fromkeys(items if outcome.scale else [*outcome.items, *items])),
        antecedents=antecedents,
        norm=tnorm,
        numbered_rows=numbered_rows,
    )


def unit_weight(records: ValueRecords, outcome: Outcome) -> float:
    """The weight that is worth one record as evidence, so that a fit does not depend on the scale of the weights."""
    if not records.weighted:
        return 1.0
    rows = Design.over(records, outcome, []).rows
    [(unit,)] = records.db.query("scoring/fitting/unit", rows=rows, base=outcome.base)
    return float(unit or 1.0)
