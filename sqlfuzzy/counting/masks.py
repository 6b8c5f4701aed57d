"""Counts with each basket as one integer. Equal ones merge at every level, so dense data soon takes few rows."""

from functools import cached_property
from math import inf
from typing import Any

from sqlfuzzy.counting.basket_plan import BITS, BasketPlan
from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.lists import Lists
from sqlfuzzy.counting.plan import Plan
from sqlfuzzy.engines.render import Ident, Sql, numbered

# `code` has the bits of an itemset, and `rest` those that it may still take.
_ROWS = {"code": "bigint", "rest": "bigint", "total": "double"}
MAX_ROWS = 50_000_000
MIN_DENSE_BASKET = 8  # items
# In `Costs.merged`:
PLANNING = 100_000  # a level's statements
TRYING_A_BIT = 0.03
DENSE_DISCOUNT = 1_500_000


class Masks(BasketPlan):
    """Gives each frequent item a bit, and lets every row take one more of its bits at each level."""

    name = "masks"
    needs = f"crisp terms, at most {BITS} frequent items, and an engine that counts bits"

    def can_count(self, k: int) -> bool:
        return self.counts_bits and not self.holdings.fuzzy and self.first.frequent_count <= BITS

    def cost(self, k: int, candidates: float) -> float:
        if self.is_small and self.task.db.dialect.slow_statements:
            return inf
        basket_size = self.task.occurrences()[0]
        rows: float = self._taken[1]
        if k == 2:  # the rows have taken no item yet
            rows *= basket_size
        new_rows = rows * basket_size / k
        if new_rows > MAX_ROWS:
            return inf
        work = PLANNING + rows * self.first.frequent_count * TRYING_A_BIT + new_rows
        if basket_size >= MIN_DENSE_BASKET and self.task.exhaustive:
            # The first levels cost the most. Dense baskets reach deeper ones, which pay that back.
            work -= DENSE_DISCOUNT / (k - 1) ** 2
        return work * self.task.costs.merged

    def yields_to(self, cheaper: Plan[Any], level: Level) -> bool:
        # Lists beat masks only at pairs, and there is no way back to masks.
        if isinstance(cheaper, Lists) and self.task.exhaustive and self.task.job.settings.max_length != 2:
            return self.cost(level.k, level.candidate_count) == inf
        return True

    def totals(self, level: Level) -> Sql:
        writer, k = self.task.writer, level.k
        if k == 2:
            self._take(None, last=False)
            self._frequent = self._bits
        prefixes = self._frequent
        self._take(prefixes if k > 2 else None, last=k == self.task.job.settings.max_length)
        writer.index(prefixes, numbered("i", k - 1))
        context = {"level": level, "prefixes": prefixes, "bits": self._bits, "taken": self._taken[0]}
        layout = itemset_layout(k, o="integer", code="bigint", total="double")
        self._frequent, _ = writer.work_table(
            "coded", layout, self.render("masks/frequent", min_total=self.task.min_total, **context)
        )
        if k > 2:
            writer.drop(prefixes)
        return self.task.db.render("engines/statements/all_rows", relation=self._frequent)

    def _take(self, frequent: Ident | None, *, last: bool) -> None:
        """Lets each row take one more item. With `frequent`, only the rows of its itemsets go on."""
        writer = self.task.writer
        shorter, _ = self._taken
        if frequent:
            writer.index(frequent, [Sql("code")])
        select = self.render("masks/take", shorter=shorter, bits=self._bits, frequent=frequent, last=last)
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
