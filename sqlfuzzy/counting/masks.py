"""Counts with each basket as one integer. Equal ones merge at every level, so dense data soon takes few rows."""

import math
from collections.abc import Sequence
from functools import cached_property

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.method import BITS, Method
from sqlfuzzy.engines.render import Ident, Sql, numbered

# `code` has the bits of an itemset, and `rest` those that it may still take.
_ROWS = {"code": "bigint", "rest": "bigint", "total": "double"}
MAX_ROWS = 50_000_000
# Costs, as in Method.cost.
STATEMENTS = 1_000_000
TRYING_A_BIT = 0.3
MERGING_A_ROW = 10
# Its first levels are its dearest. Baskets of this many items promise later ones, which pay that back.
DENSE, HEAD_START = 8, 15_000_000


class Masks(Method):
    name = "masks"
    needs = f"crisp terms, at most {BITS} frequent items, and an engine that counts bits"

    def can_count(self) -> bool:
        return self.counts_bits and not self.holdings.fuzzy and self.first.frequent_count <= BITS

    def cost(self, level: Level, occurrences: Sequence[float]) -> float:
        if self.is_small and self.job.db.dialect.slow_statements:
            return math.inf
        (_, count), length = self._taken, occurrences[0]
        rows = count * length if level.k == 2 else count  # at first, nothing is taken yet
        made = rows * length / level.k
        steps = STATEMENTS + rows * self.first.frequent_count * TRYING_A_BIT + made * MERGING_A_ROW
        return math.inf if made > MAX_ROWS else steps - (length >= DENSE) * HEAD_START / (level.k - 1) ** 2

    def totals(self, level: Level) -> Sql:
        writer, k = self.job.writer, level.k
        if k == 2:
            self._take(None, last=False)
            self._frequent = self._bits
        prefixes = self._frequent
        self._take(prefixes if k > 2 else None, last=k == self.job.settings.max_length)
        writer.index(prefixes, numbered("i", k - 1))
        context = {"level": level, "prefixes": prefixes, "bits": self._bits, "taken": self._taken[0]}
        layout = itemset_layout(k, o="integer", code="bigint", total="double")
        self._frequent, _ = writer.work_table(
            "coded", layout, self.render("masks/frequent", least=self.least, **context)
        )
        if k > 2:
            writer.drop(prefixes)
        return self.job.db.render("engines/statements/all_rows", relation=self._frequent)

    def _take(self, frequent: Ident | None, *, last: bool) -> None:
        writer, (shorter, _) = self.job.writer, self._taken
        if frequent:
            writer.index(frequent, [Sql("code")])
        select = self.render("masks/take", shorter=shorter, bits=self._bits, frequent=frequent, last=last)
        self._taken = writer.work_table("masks", _ROWS, select)
        writer.drop(shorter)

    @cached_property
    def _bits(self) -> Ident:
        select = self.render("masks/bits", frequent=self.first.frequent)
        bits, _ = self.job.writer.work_table("bits", {"i1": "integer", "code": "bigint"}, select)
        self.job.writer.index(bits, [Sql("i1")])
        return bits

    @cached_property
    def _taken(self) -> tuple[Ident, int]:
        """The rows of the latest level, and how many they are."""
        return self.job.writer.work_table("masks", _ROWS, self.render("masks/baskets", bits=self._bits))
