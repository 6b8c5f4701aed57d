"""Counting plans in which the candidates are data, and the choice between them at each level."""

from sqlfuzzy.baskets.counting.bitmaps import BITS, Bitmaps
from sqlfuzzy.baskets.counting.holdings import Holdings, slices
from sqlfuzzy.baskets.counting.lists import Lists
from sqlfuzzy.baskets.counting.merging import merge_equal_baskets
from sqlfuzzy.baskets.counting.method import Direct
from sqlfuzzy.baskets.spelling import own_macros
from sqlfuzzy.database import Database
from sqlfuzzy.errors import InputError, unknown
from sqlfuzzy.mining.data import Level
from sqlfuzzy.mining.job import Job
from sqlfuzzy.render import Sql
from sqlfuzzy.terms import forgiving

__all__ = ["BasketPlan", "Holdings", "check_plan", "has_bitmaps", "slices"]

PLANS = ("auto", "direct", "lists", "bitmaps")
# Costs, in steps of the bitmaps plan: one item's word for one candidate.
LIST_STEP = 5
STORED_LIST_STEP = 20
PLANNING_BITMAPS = 3_000_000
BUILDING_A_LINE = 25
MOST_WORDS_STORED = 200_000_000


def check_plan(name: str) -> None:
    if name not in PLANS:
        raise unknown("plan", name, PLANS, "for baskets")


def has_bitmaps(db: Database) -> bool:
    return hasattr(own_macros(db), "bit_count")


class BasketPlan:
    """`auto` counts in lists until a level is cheaper in bitmaps. Lists only cost more as the itemsets grow."""

    def __init__(self, job: Job, holdings: Holdings, min_support: float, first: Level, asked: str) -> None:
        self.job, self.holdings, self._previous = job, holdings, first
        can_use_bits = has_bitmaps(job.db) and not holdings.fuzzy and not holdings.weighted
        if asked == "bitmaps" and not can_use_bits:
            raise InputError(
                "The bitmaps plan needs crisp terms, no --weight, and an engine that counts bits. Use --plan auto."
            )
        self._may_switch = asked == "auto" and can_use_bits
        self.name = "lists" if asked == "auto" else asked
        arguments = job, holdings, forgiving(min_support) * holdings.total, first
        self._bitmaps = Bitmaps(*arguments)
        self._method = {"direct": Direct(*arguments), "lists": Lists(*arguments), "bitmaps": self._bitmaps}
        self._occurrences: list[float] = []  # of the frequent itemsets of each length, in a basket

    def totals(self, level: Level) -> Sql:
        if self._may_switch or (self.name == "bitmaps" and level.k == 2):
            self._measure(self._bitmaps.used(level))
        if self._may_switch and self._bitmaps_pay(level):
            self.name, self._may_switch = "bitmaps", False
        if self.name == "lists" and level.k == 2:
            self._merge(level)
        self._previous = level
        return self._method[self.name].totals(level)

    def _merge(self, level: Level) -> None:
        lists = self._method["lists"]
        if merged := merge_equal_baskets(self.job, self.holdings, lists.used(level)):
            self._method["lists"] = Lists(self.job, merged, lists.least, lists.first)

    def _measure(self, used: Sql) -> None:
        [row] = self.job.db.query("baskets/counting/sizes", frequent=self._previous.frequent, used=used)
        self._occurrences.append(float(row[0]))
        self._bitmaps.item_count, self._bitmaps.last_item = map(int, row[1:])

    def _bitmaps_pay(self, level: Level) -> bool:
        baskets, length = self.holdings.basket_count, self._occurrences[0]
        words = baskets / BITS + 1
        step, fixed = (STORED_LIST_STEP, 0) if self.job.db.dialect.needs_indexes else (LIST_STEP, PLANNING_BITMAPS)
        in_lists = step * self._method["lists"].holdings.basket_count * sum(self._occurrences) * length / 2
        in_bitmaps = fixed + level.candidate_count * level.k * words + BUILDING_A_LINE * baskets * length
        return in_bitmaps < in_lists and self._bitmaps.item_count * words <= MOST_WORDS_STORED
