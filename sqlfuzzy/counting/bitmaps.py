"""Counts crisp candidates in each item's bitmap: the work grows with the candidates, at 63 baskets to a step."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Self

from sqlfuzzy.counting.basket_plan import BITS, BasketPlan
from sqlfuzzy.counting.forecast import forecast
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.task import BasketTask, TableTask
from sqlfuzzy.engines.render import Ident, Sql, numbered

# More words in a row make fewer rows to join, but longer statements to plan.
MAX_WORDS = 13
MAX_WORDS_OF_PAIRS = 5_000_000
MAX_WORDS_STORED = 200_000_000
MAX_LISTED_BLOCKS = 99  # the numbers of more blocks go in a work table
MIN_CANDIDATES_PER_PAIR = 4  # with fewer, the bitmaps of pairs do not pay
# In `Costs.merged`:
PLANNING = 300_000  # a level's statement, on a column store
BUILDING_A_LINE = 2.5
READING_A_WORD = 0.1  # one item's word, for one candidate
# For a table that is turned into baskets:
STATEMENTS_PER_LEVEL = 10
JOINS_PER_LINE = 6


class Shape(NamedTuple):
    """How a bitmap is stored: the bits in a word, the words in a block, and its blocks. A block is a row."""

    bits: int
    words: int
    blocks: int

    @classmethod
    def of(cls, basket_count: int) -> Self:
        words = ceil(basket_count / BITS)
        blocks = ceil(words / MAX_WORDS)
        return cls(BITS, ceil(words / blocks), blocks)


@dataclass
class Slice:
    """The bitmaps of one range of baskets."""

    shape: Shape
    bitmaps: Ident
    numbers: Ident | Sql  # of its blocks
    base: int | None = None  # set once the bitmaps are those of pairs: x and y are at x * base + y


class Bitmaps(BasketPlan):
    """Stores each item's baskets as bits, and counts the bits that a candidate's items share."""

    name = "bitmaps"
    needs = "crisp terms, no --weight, and an engine that counts bits"

    def __init__(self, task: BasketTask) -> None:
        super().__init__(task)
        self._built: list[Slice] = []
        self._words = task.holdings.basket_count / BITS + 1
        self._measured: Level | None = None

    def can_count(self, k: int) -> bool:
        return self.counts_bits and not self.holdings.fuzzy and not self.holdings.weighted

    def cost(self, k: int, candidates: float) -> float:
        building = self.holdings.basket_count * self.task.occurrences()[0] * BUILDING_A_LINE
        return building * self.task.costs.merged + reading_cost(self.task, k, candidates)

    def fits(self, level: Level) -> bool:
        self._measure(level)
        return self._item_count * self._words <= MAX_WORDS_STORED

    def _measure(self, level: Level) -> None:
        """Finds how many items the candidates have, and the highest of their numbers."""
        if self._measured is not level:
            [row] = self.task.db.fetch(self.render("in_play", used=self.used_items(level)))
            self._item_count, self._last_item = map(int, row)
            self._measured = level

    def totals(self, level: Level) -> Sql:
        if not self._built:  # a later level has no items but these
            self._measure(level)
            self._built = [self._build(self.used_items(level), each) for each in self.slices]
        if self._pairs_pay(level):
            self._pair(self._built[0])
        sums = [self.render("bit_sums", candidates=level.candidates, k=level.k, **vars(each)) for each in self._built]
        if len(sums) == 1:
            return sums[0]
        render = self.task.db.render
        return self.add_slices(level, [render("counting/without_o", select=each, k=level.k) for each in sums])

    def _build(self, used: Sql, slice: range | None) -> Slice:
        shape = Shape.of(len(slice) if slice else self.holdings.basket_count)
        lines = self.render("narrowed", used=used, slice=slice)
        bitmaps = self._store(shape, self.render("bitmaps", lines=lines, shape=shape, slice=slice))
        if not self.task.db.dialect.needs_indexes and shape.blocks <= MAX_LISTED_BLOCKS:
            return Slice(shape, bitmaps, self.task.db.render.sql.positions(shape.blocks))
        select = self.render("block_numbers", bitmaps=bitmaps, blocks=shape.blocks)
        numbers, _ = self.task.writer.work_table("blocks", {"n": "integer"}, select)
        self.task.writer.index(numbers, [Sql("n")])
        return Slice(shape, bitmaps, numbers)

    def _pairs_pay(self, level: Level) -> bool:
        """Whether to replace the bitmaps of items by those of pairs, which halves a candidate's joins."""
        first = self._built[0]
        if level.k == 2 or len(self._built) > 1 or first.base is not None:
            return False
        pairs = self._item_count**2 // 2
        words = pairs * first.shape.words * first.shape.blocks
        return words <= MAX_WORDS_OF_PAIRS and MIN_CANDIDATES_PER_PAIR * pairs < level.candidate_count

    def _pair(self, slice: Slice) -> None:
        slice.base = self._last_item + 1
        slice.bitmaps = self._store(slice.shape, self.render("pair_bitmaps", **vars(slice)))

    def _store(self, shape: Shape, select: Sql) -> Ident:
        layout = dict.fromkeys(["slot", *map(str, numbered("w", shape.words))], "bigint")
        table, _ = self.task.writer.work_table("bitmaps", layout, select)
        self.task.writer.index(table, [Sql("slot")])
        return table


def reading_cost(task: BasketTask, k: int, candidates: float) -> float:
    """Estimates the seconds of a level, once the bitmaps are built."""
    planning = 0 if task.db.dialect.needs_indexes else PLANNING
    words = candidates * k * (task.holdings.basket_count / BITS + 1)
    return (planning + words * READING_A_WORD * task.costs.bit_count_factor) * task.costs.merged


def crisp_table_cost(task: TableTask) -> float:
    """Estimates the seconds to turn a table of crisp terms into bitmaps, and to count every level in them."""
    costs, rows, depth = task.costs, task.rows.count, task.max_length
    words = sum(k * candidates for k, candidates in enumerate(forecast(task, depth))) * rows / BITS
    lines = rows * sum(map(task.support, task.items))
    return depth * STATEMENTS_PER_LEVEL * costs.statement + lines * JOINS_PER_LINE * costs.joined + words * costs.value
