"""Counting plans in which the candidates are data, and the choice between them at each level."""

from math import inf

from sqlfuzzy.counting.bitmaps import Bitmaps
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.lists import Lists
from sqlfuzzy.counting.masks import Masks
from sqlfuzzy.counting.method import Direct, Method
from sqlfuzzy.datasets.degrees import Holdings, slices
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.errors import InputError, unknown
from sqlfuzzy.model.terms import with_tolerance
from sqlfuzzy.store.job import Job

__all__ = ["BasketPlan", "Holdings", "check_plan", "slices"]

# `auto` only moves on through these, as each but the last builds on its own work of the level before.
IN_TURN = (Masks, Lists, Bitmaps)
PLANS: dict[str, type[Method]] = {kind.name: kind for kind in (Direct, *IN_TURN)}


def check_plan(name: str) -> None:
    if name not in (known := ["auto", *PLANS]):
        raise unknown("plan", name, known, "for baskets")


class BasketPlan:
    def __init__(self, job: Job, holdings: Holdings, min_support: float, first: Level, asked: str) -> None:
        self.job, self._previous = job, first
        least = with_tolerance(min_support) * holdings.total
        methods = [kind(job, holdings, least, first) for kind in (IN_TURN if asked == "auto" else [PLANS[asked]])]
        self._methods = [method for method in methods if method.can_count()]
        if not self._methods:
            raise InputError(f"The {asked} plan needs {methods[0].needs}. Use --plan auto.")
        self._occurrences: list[float] = []

    @property
    def name(self) -> str:
        return self._methods[0].name

    def totals(self, level: Level) -> Sql:
        if len(self._methods) > 1:
            [(occurrences,)] = self.job.db.query("counting/baskets/occurrences", frequent=self._previous.frequent)
            self._occurrences.append(float(occurrences))
            costs = [method.cost(level, self._occurrences) for method in self._methods]
            best = next(at for at in sorted(range(len(costs)), key=costs.__getitem__) if self._methods[at].fits(level))
            # Lists beat masks only at pairs, and there is no way back.
            keeps_masks = isinstance(self._methods[0], Masks) and costs[0] < inf and self.job.settings.max_length != 2
            if not (keeps_masks and isinstance(self._methods[best], Lists)):
                del self._methods[:best]
        self._previous = level
        return self._methods[0].totals(level)
