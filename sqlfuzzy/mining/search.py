"""What to search for: the settings, with the defaults that depend on the data filled in."""

from dataclasses import dataclass
from typing import Self

from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.store.job import Job

SHARE_OF_TARGET = 0.05
MIN_DEFAULT_COUNT = 2


@dataclass
class Search:
    """The limits of a search."""

    min_support: float
    min_confidence: float | None  # None keeps whatever beats its base rate
    max_consequent: int | None
    one_sided: bool  # some items may stand on one side of a rule only

    @classmethod
    def of(cls, job: Job, data: Materialized) -> Self:
        settings, targeted = job.settings, job.settings.target is not None
        if settings.min_count is not None:
            min_support = settings.min_count / data.size.total
        elif settings.min_support is not None:
            min_support = settings.min_support
        elif targeted:
            min_support = _default_for_target(job, data)
        else:
            min_support = data.default_min_support
        min_confidence = 0.5 if settings.min_confidence is None and not targeted else settings.min_confidence
        confidence = "above the base rate" if min_confidence is None else f"at least {min_confidence:g}"
        length = f"at most {settings.max_length}" if settings.max_length else "any number of"
        job.note(
            f"Mining {data.size.rows:,} {data.unit}s under {settings.tnorm}: "
            f"support at least {min_support:.4g}, confidence {confidence}, {length} items."
        )
        one_sided = targeted or bool(settings.antecedent_only or settings.consequent_only)
        return cls(min_support, min_confidence, 1 if targeted else settings.max_consequent, one_sided)


def _default_for_target(job: Job, data: Materialized) -> float:
    """A share of the rarest target term's support, but more than one record's unless the data is tiny."""
    [(rarest,)] = job.db.query("mining/apriori/rarest_target", items=data.items_table, totals=data.item_totals)
    if rarest is None:
        raise InputError(f"No row has the target {job.settings.target}.")
    floor = MIN_DEFAULT_COUNT / data.size.rows
    return max(SHARE_OF_TARGET * float(rarest) / data.size.total, floor if floor <= SHARE_OF_TARGET else 0)
