"""The prefix plan: candidates' prefixes are rows of a table, kept only where they are above 0.

A candidate is a prefix, a pivot and a last item. One statement counts all those with the same pivot.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.database import Layout, Row
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.chunks import chunks

# The rows are counted in batches, so that the work tables hold about this many degrees.
DEGREES_IN_A_BATCH = 25_000_000
_LONG = {"r": "integer", "prefix": "integer", "degree": "double"}
_SUMS = {"prefix": "integer", "pivot_item": "integer", "item": "integer", "total": "double"}


class Degrees(NamedTuple):
    wide: Ident  # a column for each item
    long: Ident  # a row for each degree above 0


class Prefix:
    name = "prefix"

    def __init__(self, task: Task) -> None:
        self.task = task
        densities = [task.density(item) for item in task.items]
        # Common items are in more candidates, so they weigh more.
        self._density = sum(each**2 for each in densities) / (sum(densities) or 1)

    def can_count(self, k: int) -> bool:
        return len(self.task.items) + 2 <= self.task.db.dialect.max_columns

    def cost(self, k: int, candidates: float) -> float:
        task, costs, rows, items = self.task, self.task.costs, self.task.rows.count, len(self.task.items)
        prefixes, stems = self._prefix_count(k, candidates), candidates ** ((k - 1) / k) * 0.9
        batches = -(-rows // self._batch_size(k, prefixes))
        statements = 1 if k == 2 else min(items, candidates) * 0.8
        sums = items if k == 2 else min(items**2 / 2.5, candidates)
        planning = (statements + 3 * k) * costs.statement + sums * costs.aggregate * 1.5
        kept = prefixes * self._share(max(1, k - 2))
        each_row = kept * (statements * costs.scanned / 12 + (k > 3) * 8 * costs.joined)
        counted = 2 * stems * costs.joined + candidates * costs.value * (2 + 2 * task.traits.effort)
        each_row += counted * self._share(k - 1)
        if batches > 1 or "_every_row" not in vars(self):
            each_row += items * (costs.degree + 2 * costs.stored + 2 * costs.joined)
        return float(batches * planning + rows * each_row + 4 * candidates * costs.merged)

    def totals(self, level: Level) -> Sql:
        task, db, k = self.task, self.task.db, level.k
        prefixes: list[Ident] = []  # of 2, 3, … k - 2 items
        prefix_count = len(task.items)
        for j in range(2, k - 1):
            select = db.render("counting/prefix/prefixes", level=level, j=j, parents=prefixes[-1] if prefixes else None)
            layout = {"prefix": "integer", "parent": "integer", **itemset_layout(j)}
            table, prefix_count = task.writer.work_table("prefixes", layout, select)
            task.writer.index(table, [Sql("parent")])
            task.writer.index(table, numbered("i", j))
            prefixes.append(table)
        candidates = db.render("counting/prefix/with_prefix", level=level, prefixes=prefixes[-1] if prefixes else None)
        endings = db.query("counting/prefix/endings", candidates=candidates, k=k)

        sums, _ = task.writer.work_table("sums", _SUMS)
        for degrees in self._batches(self._batch_size(k, prefix_count)):
            longest = degrees.long
            for j, table in enumerate(prefixes, 2):
                context = {"shorter": longest, "prefixes": table, "long": degrees.long, "j": j}
                shorter, longest = longest, self._work("longer", _LONG, ["r"], **context)
                if j > 2:
                    task.writer.drop(shorter)
            db.execute_all(list(self._statements(endings, degrees.wide, longest, sums)))
            if prefixes:
                task.writer.drop(longest)
        task.writer.index(sums, [Sql(name) for name in _SUMS if name != "total"])
        return db.render("counting/prefix/totals", candidates=candidates, sums=sums, k=k)

    def _statements(self, endings: Sequence[Row], wide: Ident, degrees: Ident, sums: Ident) -> Iterator[Sql]:
        task, size = self.task, min(self.task.db.dialect.max_aggregates, 100)
        context = {"form": task.form, "weighted": task.rows.weighted, "wide": wide, "degrees": degrees, "sums": sums}
        for pivot, group in groupby(endings, lambda ending: ending[0]):
            for some in chunks(list(group), size):
                _, lasts, reaches = zip(*some, strict=True)
                yield task.db.render(
                    "counting/prefix/sums", pivot=pivot, lasts=lasts, last_prefix=max(reaches), **context
                )

    def _batches(self, size: int) -> Iterator[Degrees]:
        if size >= self.task.rows.count:
            yield self._every_row
            return
        for skipped in range(0, self.task.rows.count, size):
            yield (degrees := self._degrees(self._numbered, skipped, size))
            self.task.writer.drop(*degrees)

    @cached_property
    def _every_row(self) -> Degrees:
        render, rows = self.task.db.render, self.task.rows
        return self._degrees(render.sql.subquery(render("counting/prefix/numbered", rows=rows)), 0, rows.count)

    @cached_property
    def _numbered(self) -> Ident:
        rows = self.task.rows
        values = {f"x{o}": "double" if each.reads == "number" else "text" for o, each in enumerate(rows.attributes, 1)}
        layout = {"row_id": "bigint", **values, **dict.fromkeys(["weight"] * rows.weighted, "double")}
        return self._work("numbered", layout, ["row_id"], rows=rows)

    def _degrees(self, source: Ident | Sql, skipped: int, size: int) -> Degrees:
        task, numbers = self.task, [item.item for item in self.task.items]
        columns = [*["weight"] * task.rows.weighted, *(f"d{n}" for n in numbers)]
        context = {"source": source, "skipped": skipped, "size": size, "weighted": task.rows.weighted}
        layout = {"r": "integer", **dict.fromkeys(columns, "double")}
        wide = self._work("wide", layout, ["r"], items=task.items, **context)
        long, _ = task.writer.work_table("long", _LONG)
        for some in chunks(numbers, task.db.dialect.max_aggregates):
            task.db.run("counting/prefix/long", form=task.form, wide=wide, long=long, items=some)
        task.writer.index(long, [Sql("r"), Sql("prefix")])
        return Degrees(wide, long)

    def _work(self, name: str, layout: Layout, key: Sequence[str], /, **context: object) -> Ident:
        select = self.task.db.render(f"counting/prefix/{name}", form=self.task.form, **context)
        table, _ = self.task.writer.work_table(name, layout, select)
        self.task.writer.index(table, [Sql(column) for column in key])
        return table

    def _batch_size(self, k: int, prefix_count: float) -> int:
        each_row = 2 * len(self.task.items) + (k > 3) * 2 * prefix_count * self._share(k - 2)
        return max(1, int(DEGREES_IN_A_BATCH / each_row))

    def _prefix_count(self, k: int, candidates: float) -> float:
        return float(len(self.task.items) * 0.8 if k <= 3 else min(candidates, 2 * candidates ** ((k - 2) / k)))

    def _share(self, length: int) -> float:
        """About the share of rows where a frequent itemset of this length is above 0."""
        return min(1.0, max(self._density**length, 2.5 * self.task.min_support))
