"""Counts crisp candidates in each item's bitmap: the work grows with the candidates, at 63 baskets to a step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.method import BITS, Method
from sqlfuzzy.datasets.degrees import Holdings
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.store.job import Job

# More words in a row make fewer rows to join, but longer statements to plan.
MAX_WORDS = 13
MAX_WORDS_OF_PAIRS = 5_000_000
MAX_WORDS_STORED = 200_000_000
# Costs, as in Method.cost.
PLANNING = 3_000_000
BUILDING_A_LINE = 25


class Shape(NamedTuple):
    bits: int
    words: int
    blocks: int

    @classmethod
    def of(cls, basket_count: int) -> Self:
        words = -(-basket_count // BITS)
        blocks = -(-words // MAX_WORDS)
        return cls(BITS, -(-words // blocks), blocks)


@dataclass
class Slice:
    shape: Shape
    bitmaps: Ident
    numbers: Ident | Sql  # of its blocks
    base: int | None = None  # set once the bitmaps are those of pairs: x and y are at x * base + y


class Bitmaps(Method):
    name = "bitmaps"
    needs = "crisp terms, no --weight, and an engine that counts bits"

    def __init__(self, job: Job, holdings: Holdings, least: float, first: Level) -> None:
        super().__init__(job, holdings, least, first)
        self._built: list[Slice] = []
        self._words = holdings.basket_count / BITS + 1
        self._measured: Level | None = None

    def can_count(self) -> bool:
        return self.counts_bits and not self.holdings.fuzzy and not self.holdings.weighted

    def cost(self, level: Level, occurrences: Sequence[float]) -> float:
        fixed = 0 if self.job.db.dialect.needs_indexes else PLANNING
        building = BUILDING_A_LINE * self.holdings.basket_count * occurrences[0]
        step = self.job.db.dialect.costs.bit_count_factor
        return fixed + building + level.candidate_count * level.k * self._words * step

    def fits(self, level: Level) -> bool:
        self._measure(level)
        return self._item_count * self._words <= MAX_WORDS_STORED

    def _measure(self, level: Level) -> None:
        if self._measured is not level:
            [row] = self.job.db.fetch(self.render("in_play", used=self.used(level)))
            self._measured, (self._item_count, self._last_item) = level, map(int, row)

    def totals(self, level: Level) -> Sql:
        if not self._built:  # a later level has no items but these
            self._measure(level)
            self._built = [self._build(self.used(level), each) for each in self.slices]
        if self._pairs_pay(level):
            self._pair(self._built[0])
        sums = [self.render("bit_sums", candidates=level.candidates, k=level.k, **vars(each)) for each in self._built]
        if len(sums) == 1:
            return sums[0]
        return self.add_up(level, [self.render("without_o", select=each, k=level.k) for each in sums])

    def _build(self, used: Sql, slice: range | None) -> Slice:
        shape = Shape.of(len(slice) if slice else self.holdings.basket_count)
        lines = self.render("narrowed", used=used, slice=slice)
        bitmaps = self._store(shape, self.render("bitmaps", lines=lines, shape=shape, slice=slice))
        if not self.job.db.dialect.needs_indexes and shape.blocks < 100:
            return Slice(shape, bitmaps, self.job.db.render.sql.positions(shape.blocks))
        select = self.render("block_numbers", bitmaps=bitmaps, blocks=shape.blocks)
        numbers, _ = self.job.writer.work_table("blocks", {"n": "integer"}, select)
        self.job.writer.index(numbers, [Sql("n")])
        return Slice(shape, bitmaps, numbers)

    def _pairs_pay(self, level: Level) -> bool:
        [only, *others], pairs = self._built, self._item_count**2 // 2
        small = pairs * only.shape.words * only.shape.blocks <= MAX_WORDS_OF_PAIRS
        return not others and only.base is None and small and level.k > 2 and 4 * pairs < level.candidate_count

    def _pair(self, slice: Slice) -> None:
        slice.base = self._last_item + 1
        slice.bitmaps = self._store(slice.shape, self.render("pair_bitmaps", **vars(slice)))

    def _store(self, shape: Shape, select: Sql) -> Ident:
        layout = dict.fromkeys(["slot", *map(str, numbered("w", shape.words))], "bigint")
        table, _ = self.job.writer.work_table("bitmaps", layout, select)
        self.job.writer.index(table, [Sql("slot")])
        return table
