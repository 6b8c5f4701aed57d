"""What to search for: the settings, with the defaults that depend on the data filled in."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from math import comb, inf
from typing import Self

from sqlfuzzy.counting.forecast import expected_candidates
from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.datasets.items import is_false
from sqlfuzzy.datasets.materialized import MIN_RECORDS_TO_NAME, Materialized
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.store.job import Job

SHARE_OF_TARGET = 0.05
MIN_DEFAULT_COUNT = 2
MAX_SUBSETS_OF_ONE_BASKET = 10_000  # of one length, for which a single basket may be all the support
DEFAULT_CONFIDENCE = 0.5
DEFAULT_COVERAGE = 0.02  # with --mean
FLAGS_SUPPORT = 0.005
MIN_FLAGS, MIN_ROWS_OF_FLAGS = 3, 200
# An exhaustive search is cheap up to so many candidates, if those times the rows are few or one cube counts them.
CHEAP_CANDIDATES, CHEAP_SUMS, COLUMNS_OF_A_CUBE = 100_000, 3e8, 12
# Where the forecast was wrong, or there is none, it ends before a level of more candidates than these.
MAX_PAIRS, MAX_CANDIDATES = 3_000_000, 400_000


@dataclass
class Search:
    """The limits of a search."""

    min_support: float
    min_confidence: float | None  # None keeps whatever beats its base rate
    max_consequent: int | None
    one_sided: bool  # some items may stand on one side of a rule only
    floor: float  # the least support of an itemset that the guided search adds
    is_guided: bool = False
    max_candidates: float = MAX_CANDIDATES  # of a level beyond the second, in a free search
    is_free: bool = False  # the settings leave it free to turn guided, and to add rare causes

    @classmethod
    def of(cls, job: Job, data: Materialized) -> Self:
        settings, targeted = job.settings, job.settings.target is not None
        min_confidence, max_consequent = settings.min_confidence, 1 if settings.has_outcome else settings.max_consequent
        is_free = settings.search == "auto" and not settings.states_support and not settings.top
        of_flags = is_free and not settings.has_outcome and min_confidence is None and _is_mostly_flags(data)
        if settings.min_count is not None:
            min_support = settings.min_count / data.size.total
        elif settings.min_support is not None:
            min_support = settings.min_support
        elif targeted:
            min_support = _default_for_target(job, data)
        elif _one_basket_would_flood(job, data):
            min_support = MIN_DEFAULT_COUNT / data.size.rows
        else:
            min_support = (
                DEFAULT_COVERAGE if data.mean_item else FLAGS_SUPPORT if of_flags else data.default_min_support
            )
        if of_flags:  # what is seldom true is seldom likely, whatever it goes with
            max_consequent = 1
        elif min_confidence is None and not settings.has_outcome:
            min_confidence = DEFAULT_CONFIDENCE
        floor = min_support if settings.states_support else min(min_support, MIN_RECORDS_TO_NAME / data.size.rows)
        one_sided = targeted or (not data.mean_item and bool(settings.antecedent_only or settings.consequent_only))
        search = cls(min_support, min_confidence, max_consequent, one_sided, floor, is_free=is_free)
        if isinstance(data.degrees, Table) and data.width > COLUMNS_OF_A_CUBE:
            search.max_candidates = min(MAX_CANDIDATES, 2 * CHEAP_SUMS / data.size.rows)

        guided = settings.search == "guided" or (is_free and not _is_cheap(job, data, min_support))
        if guided:
            search.min_support = floor
            search.become_guided(job, say=False)
        limits = [f"{'coverage' if data.mean_item else 'support'} at least {search.min_support:.4g}"]
        if not data.mean_item:
            stated = search.min_confidence is not None
            limits.append(
                f"confidence at least {search.min_confidence:g}" if stated else "confidence above the base rate"
            )
        limits.append(f"at most {settings.max_length} items" if settings.max_length else "any number of items")
        job.note(f"Mining {data.size.rows:,} {data.unit}s under {settings.tnorm}: {', '.join(limits)}.")
        if guided:
            job.note(_GUIDED)
        return search

    def become_guided(self, job: Job, *, say: bool = True) -> None:
        self.is_guided, self.min_confidence, self.max_consequent = True, job.settings.min_confidence, 1
        if say:
            job.note(_GUIDED)

    def candidate_budget(self, k: int) -> float:
        """The number of candidates at level k beyond which the search turns guided."""
        return inf if not self.is_free else MAX_PAIRS if k == 2 else self.max_candidates


_GUIDED = (
    "The search is guided: it extends only the promising itemsets, and counts those on all the records. "
    "For every frequent itemset, give --min-support or --search exhaustive."
)


def _is_cheap(job: Job, data: Materialized, min_support: float) -> bool:
    """Whether an exhaustive search promises to be quick. Baskets have no forecast, so theirs is tried."""
    if not isinstance(data.degrees, Table):
        return True
    candidates = expected_candidates(for_counting(job), data.degrees, min_support)
    return candidates <= CHEAP_CANDIDATES and (
        candidates * data.size.rows <= CHEAP_SUMS or data.width <= COLUMNS_OF_A_CUBE
    )


def for_counting(job: Job) -> Job:
    """The job as the levels see it. A mean counts as one of a rule's items, but is in no itemset."""
    if job.settings.mean is None:
        return job
    levels_job = copy(job)
    levels_job.settings = replace(job.settings, mean=None, max_length=max(job.settings.max_length - 1, 0))
    return levels_job


def _is_mostly_flags(data: Materialized) -> bool:
    """Whether most columns are true or false, as in a matrix of baskets and items."""
    if not isinstance(data.degrees, Table) or data.size.rows < MIN_ROWS_OF_FLAGS:
        return False
    terms = Counter(item.o for item in data.degrees.items if item.definition.shape != "missing")
    flags = sum(is_false(item) and terms[item.o] == 2 for item in data.degrees.items)
    return flags >= max(MIN_FLAGS, data.width / 2)


def _one_basket_would_flood(job: Job, data: Materialized) -> bool:
    """Whether one basket alone reaches the default support, and the largest has very many subsets."""
    if not isinstance(data.degrees, Holdings) or not 1 < data.size.rows <= 1 / data.default_min_support:
        return False
    sizes = job.db.render("datasets/baskets/sizes", holdings=data.degrees)
    [(largest,)] = job.db.query("datasets/baskets/largest", sizes=sizes)
    size = int(largest or 0)
    return comb(size, min(job.settings.max_length or size, size // 2)) > MAX_SUBSETS_OF_ONE_BASKET


def _default_for_target(job: Job, data: Materialized) -> float:
    """A share of the rarest target term's support, but more than one record's unless the data is tiny."""
    [(rarest,)] = job.db.query("mining/apriori/rarest_target", items=data.items_table, totals=data.item_totals)
    if rarest is None:
        raise InputError(f"No row has the target {job.settings.target}.")
    floor = MIN_DEFAULT_COUNT / data.size.rows
    return max(SHARE_OF_TARGET * float(rarest) / data.size.total, floor if floor <= SHARE_OF_TARGET else 0)
