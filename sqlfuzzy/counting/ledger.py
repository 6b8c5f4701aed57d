"""Keeps the sum of every candidate, frequent or not, so that a refresh can add the new records' sums to it."""

from dataclasses import dataclass
from math import isclose
from typing import Self

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.planner import Counter, Planner
from sqlfuzzy.datasets.degrees import Holdings, Table
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.manifest import Appended
from sqlfuzzy.model.terms import TOLERANCE, Item, with_tolerance
from sqlfuzzy.store.item_sums import item_totals
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.run import StoredRun

# Up to so many new candidates of a level get a sum each on all the records. For more, a counting plan is quicker.
MAX_SINGLE_SUMS = 40
# The ledger also has the candidates of a minimum support this much lower, so that an itemset which has just become
# frequent mostly has its supersets' sums there already.
MARGIN = 0.8


@dataclass(frozen=True)
class Increment:
    """An earlier run's sums, and the records that have been added since."""

    earlier: StoredRun
    stored: Appended  # of that run
    added: Materialized
    items: dict[int, Item]  # the new run's, by their numbers
    numbers: dict[int, int]  # the new number of each earlier item

    @classmethod
    def of(cls, earlier: StoredRun, data: Materialized, added: Materialized) -> Self | None:
        """Returns None unless the earlier records and the added ones make up the data, item by item.

        They do not if an old basket has got more lines, or a taxonomy has changed.
        """
        stored = earlier.manifest.appended
        if stored is None or earlier.manifest.rows + added.size.rows != data.size.rows:
            return None
        supports = data.supports(0.0)
        by_name = {(item.column, item.term): item for item in supports}
        added_totals = {item.item: support * added.size.total for item, support in added.supports(0.0).items()}
        earlier_totals = item_totals(earlier)
        numbers = {}
        for old in earlier.all_items:
            if not old.is_counted or not earlier_totals.get(old.item):
                continue
            item = by_name.get((old.column, old.term))
            total = earlier_totals[old.item] + added_totals.get(item.item, 0.0) if item else 0.0
            if item is None or not isclose(total, supports[item] * data.size.total, rel_tol=TOLERANCE):
                return None
            numbers[old.item] = item.item
        # An itemset lists its items in order.
        if [numbers[old] for old in sorted(numbers)] != sorted(numbers.values()):
            return None
        return cls(earlier, stored, added, {item.item: item for item in supports}, numbers)


class Ledger:
    """Writes <run>_s1, _s2, …, which hold the sums of each level's candidates."""

    def __init__(self, job: Job, data: Materialized, increment: Increment | None) -> None:
        self.job, self.data, self.increment = job, data, increment
        self.searched = 0  # the levels up to this one have a sum for every candidate that may be frequent
        self.bound = data.size.total  # no itemset that a search may want, and that has no sum here, sums to more
        self.is_widened = False  # the search under way has the lower minimum of `MARGIN`
        self.plan = "direct"  # the last that counted
        self._tables: dict[int, Ident] = {}
        self._earlier: dict[int, Ident] = {}
        self._numbers: Ident | None = None
        job.db.run("counting/ledger/items", sums=self.table(1), totals=data.item_totals)

    def planner(
        self, job: Job, degrees: Table | Holdings, min_support: float, first: Level, exhaustive: bool
    ) -> Counter:
        """Returns what counts the levels in the place of a `Planner`."""
        return _LedgerCounter(self, job, min_support, first, exhaustive)

    def table(self, k: int) -> Ident:
        if k not in self._tables:
            self._tables[k] = self.job.writer.table(f"s{k}", itemset_layout(k, total="double"))
        return self._tables[k]

    def earlier_sums(self, k: int) -> Ident | None:
        """Returns the earlier run's sums of a level, with the items numbered as they are now."""
        job, increment = self.job, self.increment
        if increment is None or k not in increment.stored.levels:
            return None
        if self._numbers is None:
            self._numbers, _ = job.writer.work_table("numbers", {"was": "integer", "item": "integer"})
            job.db.insert(self._numbers, increment.numbers.items())
            job.writer.index(self._numbers, [Sql("was")])
        if k not in self._earlier:
            stored = increment.earlier.table(f"s{k}")
            select = job.db.render("counting/ledger/renumbered", sums=stored, numbers=self._numbers, k=k)
            self._earlier[k], _ = job.writer.work_table("earlier", itemset_layout(k, total="double"), select)
            job.writer.index(self._earlier[k], numbered("i", k))
        return self._earlier[k]

    @property
    def levels(self) -> tuple[int, ...]:
        return tuple(sorted(self._tables))


class _LedgerCounter:
    """Counts each level into the ledger: on the added records where that is enough, and otherwise on all."""

    def __init__(self, ledger: Ledger, job: Job, min_support: float, first: Level, exhaustive: bool) -> None:
        self._ledger, self._job = ledger, job
        self._min_support, self._first, self._exhaustive = min_support, first, exhaustive
        self._increment = ledger.increment
        self._planner: Planner | None = None
        self._done: list[Level] = []

    @property
    def name(self) -> str:
        return self._planner.name if self._planner else self._ledger.plan

    def totals(self, level: Level) -> Sql:
        ledger = self._ledger
        sums = ledger.table(level.k)
        if not self._exhaustive or level.k > ledger.searched:
            self._count(level, sums)
            self._job.writer.index(sums, numbered("i", level.k))
            ledger.plan = self.name
        self._done.append(level)
        return self._job.db.render("counting/ledger/totals", level=level, sums=sums)

    def _count(self, level: Level, sums: Ident) -> None:
        if self._increment:
            counted = self._stored(level, self._totals(level, self._increment.added))
            is_done = self._add_up(level, counted, self._increment)
            self._job.writer.drop(counted)
            if is_done:
                return
            self._increment = self._planner = None
        counted = self._stored(level, self._totals(level, self._ledger.data))
        self._job.db.run("counting/ledger/add", level=level, sums=sums, counted=counted, earlier=None)
        self._job.writer.drop(counted)

    def _totals(self, level: Level, data: Materialized) -> Sql:
        if self._planner is None:
            items = {item for item, *_ in self._job.db.query("store/level", table=self._first.frequent, k=1)}
            self._planner = Planner(
                self._job, data.degrees_of(items), self._min_support, self._first, self._exhaustive, keeps_all=True
            )
            for earlier in self._done:  # a plan builds on its own work at the levels before
                self._planner.totals(earlier)
        return self._planner.totals(level)

    def _stored(self, level: Level, totals: Sql) -> Ident:
        select = self._job.db.render("counting/ledger/counted", totals=totals, k=level.k)
        table, _ = self._job.writer.work_table("counted", itemset_layout(level.k, total="double"), select)
        self._job.writer.index(table, numbered("i", level.k))
        return table

    def _add_up(self, level: Level, counted: Ident, increment: Increment) -> bool:
        """Adds the new sums to the earlier ones. Returns False if too many candidates need the earlier records."""
        job, db, ledger = self._job, self._job.db, self._ledger
        context = {
            "level": level,
            "sums": ledger.table(level.k),
            "counted": counted,
            "earlier": ledger.earlier_sums(level.k),
        }
        # A new candidate was rare before, so the added records rule most out. Those get no sum.
        min_support = self._min_support / MARGIN if ledger.is_widened else self._min_support
        needed = with_tolerance(min_support) * ledger.data.size.total - increment.stored.bound
        doubtful = db.query("counting/ledger/doubtful", needed=needed, limit=MAX_SINGLE_SUMS + 1, **context)
        if len(doubtful) > MAX_SINGLE_SUMS:
            return False
        if context["earlier"]:
            db.run("counting/ledger/add", **context)
        data = ledger.data
        for batch in chunks(doubtful, db.dialect.max_columns // level.k):
            supports = data.records.supports(
                [[increment.items[number] for number in each] for each in batch], job.tnorm
            )
            rows = [(*each, support * data.size.total) for each, support in zip(batch, supports, strict=True)]
            db.insert(ledger.table(level.k), rows)
        if ledger.is_widened:
            [(left_out,)] = db.query("counting/ledger/left_out", **context)
            if left_out is not None:
                ledger.bound = max(ledger.bound, increment.stored.bound + float(left_out))
        return True
