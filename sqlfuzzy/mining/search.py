"""What to search for: the settings, with the defaults that depend on the data filled in."""

from dataclasses import dataclass
from typing import Self

from sqlfuzzy.datasets.materialized import Data
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.store.job import Job

SHARE_OF_TARGET = 0.05


@dataclass
class Search:
    min_support: float
    min_confidence: float | None  # None keeps whatever beats its base rate
    max_consequent: int | None
    one_sided: bool  # some items may stand on one side of a rule only

    @classmethod
    def of(cls, job: Job, data: Data) -> Self:
        settings, targeted = job.settings, job.settings.target is not None
        if settings.min_count is not None:
            min_support = settings.min_count / data.total
        elif settings.min_support is not None:
            min_support = settings.min_support
        elif targeted:
            min_support = SHARE_OF_TARGET * _rarest_target(job, data) / data.total
        else:
            min_support = data.default_min_support
        min_confidence = 0.5 if settings.min_confidence is None and not targeted else settings.min_confidence
        confidence = "above the base rate" if min_confidence is None else f"at least {min_confidence:g}"
        length = f"at most {settings.max_length}" if settings.max_length else "any number of"
        job.note(
            f"Mining {data.row_count:,} {settings.records} under {settings.tnorm}: "
            f"support at least {min_support:.4g}, confidence {confidence}, {length} items."
        )
        one_sided = targeted or bool(settings.antecedent_only or settings.consequent_only)
        return cls(min_support, min_confidence, 1 if targeted else settings.max_consequent, one_sided)


def _rarest_target(job: Job, data: Data) -> float:
    [(total,)] = job.db.query("mining/apriori/rarest_target", items=data.items_table, totals=data.item_totals)
    if total is None:
        raise InputError(f"No row has the target {job.settings.target}.")
    return float(total)
