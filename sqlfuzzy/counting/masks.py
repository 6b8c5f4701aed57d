"""Counts with each basket as one integer. Equal ones merge at every level, so dense data soon takes few rows."""

from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Any

from sqlfuzzy.counting.basket_plan import BITS, BasketPlan
from sqlfuzzy.counting.bitmaps import reading_cost
from sqlfuzzy.counting.forecast import coming_candidates
from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.lists import Lists
from sqlfuzzy.counting.plan import Plan
from sqlfuzzy.engines.render import Ident, Sql, numbered

# `code` has the bits of an itemset, and `rest` those that it may still take.
_ROWS = {"code": "bigint", "rest": "bigint", "total": "double"}
MAX_ROWS = 50_000_000
LEVEL_RATIO = 0.6  # a level's rows, relative to those of the level before
# In `Costs.merged`:
PLANNING = 100_000  # a level's statements
TRYING_A_BIT = 0.03


class Masks(BasketPlan):
    """Gives each frequent item a bit, and lets every row take one more of its bits at each level."""

    name = "masks"
    needs = f"crisp terms, at most {BITS} frequent items, and an engine that counts bits"
    _length = 0  # of the itemsets in the latest rows
    _coded: Ident  # the latest level's candidates, with their codes

    def can_count(self, k: int) -> bool:
        return self.counts_bits and not self.holdings.fuzzy and self.first.frequent_count <= BITS

    def cost(self, k: int, candidates: float) -> float:
        """Estimates the seconds of level k, less what the coming levels would save over bitmaps."""
        task = self.task
        if self.is_small and task.db.dialect.slow_statements:
            return inf
        rows = self._taken[1] * (task.occurrences()[0] if self._length == 0 else 1)
        on_rows = rows * (self.first.frequent_count * TRYING_A_BIT + task.occurrences()[0] / k) * task.costs.merged
        planning = PLANNING * task.costs.merged
        if planning + on_rows <= reading_cost(task, k, candidates):
            return planning + on_rows
        # The first levels cost the most, and there is no way back to masks. Deeper levels may pay for them.
        _, *coming = coming_candidates(task, k, candidates)
        savings = [
            reading_cost(task, k + n, count) - planning - on_rows * LEVEL_RATIO**n for n, count in enumerate(coming, 1)
        ]
        return planning + on_rows - max(accumulate(savings, initial=0))

    def fits(self, level: Level) -> bool:
        basket_size = self.task.occurrences()[0]
        if self._length == 0 and self._taken[1] * basket_size**2 / 2 > MAX_ROWS >= self._taken[1] * basket_size:
            self._take(None)  # to see how far the rows merge
        rows = self._taken[1] * (basket_size if self._length == 0 else 1)
        return rows * basket_size / level.k <= MAX_ROWS

    def yields_to(self, cheaper: Plan[Any], level: Level) -> bool:
        # Lists beat masks only at pairs, and there is no way back to masks.
        if isinstance(cheaper, Lists) and self.task.exhaustive and self.task.max_length != 2:
            return self.cost(level.k, level.candidate_count) == inf or not self.fits(level)
        return True

    def totals(self, level: Level) -> Sql:
        writer, k = self.task.writer, level.k
        if self._length == 0:
            self._take(None)
        prefixes = self._bits if k == 2 else self._coded
        select = self.render("masks/coded", level=level, prefixes=prefixes, bits=self._bits)
        self._coded, _ = writer.work_table("coded", itemset_layout(k, o="integer", code="bigint"), select)
        writer.index(self._coded, numbered("i", k))
        if k > 2:
            writer.drop(prefixes)
        self._take(self._coded)
        return self.render("masks/totals", k=k, coded=self._coded, taken=self._taken[0], min_total=self.task.min_total)

    def _take(self, candidates: Ident | None) -> None:
        """Lets each row take one more item: any, or one that makes a candidate."""
        writer = self.task.writer
        shorter, _ = self._taken
        self._length += 1
        last = self._length == self.task.max_length
        select = self.render("masks/take", shorter=shorter, bits=self._bits, candidates=candidates, last=last)
        self._taken = writer.work_table("masks", _ROWS, select)
        writer.drop(shorter)

    @cached_property
    def _bits(self) -> Ident:
        """A table of each frequent item's bit."""
        select = self.render("masks/bits", frequent=self.first.frequent)
        bits, _ = self.task.writer.work_table("bits", {"i1": "integer", "code": "bigint"}, select)
        self.task.writer.index(bits, [Sql("i1")])
        return bits

    @cached_property
    def _taken(self) -> tuple[Ident, int]:
        """The rows of the latest level, and how many they are."""
        return self.task.writer.work_table("masks", _ROWS, self.render("masks/baskets", bits=self._bits))
