"""A beam search over cells: level by level, each promising antecedent is tried with every item at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from sqlfuzzy.datasets.materialized import Cells
from sqlfuzzy.engines.render import Ident, Sql, numbered
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.job import Job

MIN_BEAM, MAX_BEAM = 12, 200
MAX_EXTENSIONS, MAX_EXTENSIONS_OF_A_PREFIX = 3000, 30  # that Python reads at one level
MIN_INCREMENT = 2.0  # standard errors, by which a condition must move the outcome


class Sums(NamedTuple):
    """Over the sample: the sum of an antecedent's degrees, of their squares, and of the degree times each outcome."""

    mass: float
    squares: float
    outcomes: Sequence[float]


class Lead(NamedTuple):
    """An antecedent that moves an outcome. Its scores are in standard errors, and are estimates."""

    items: tuple[Item, ...]
    outcome: int  # its place among the outcomes
    score: float  # against all the records; below 0 if it lowers the outcome
    increment: float  # the least against its simpler versions, in the same direction
    coverage: float
    mean: float  # of the outcome


class BeamSearch:
    """Finds antecedents that move the outcomes y1, y2, … of `records`, which has a row for each of the cells' r."""

    def __init__(self, job: Job, cells: Cells, items: Iterable[Item], joined_rows: float) -> None:
        self.job, self.db, self.cells = job, job.db, cells
        self.items = {item.item: item for item in items}
        self._joined_rows = joined_rows  # what one level may cost
        job.writer.index(cells.degrees, [Sql("cell")])
        job.writer.index(cells.degrees, [Sql("item")])

    def leads(self, records: Ident, outcome_count: int, depth: int, *, raising_only: bool = False) -> list[Lead]:
        """Every antecedent met that earns each of its conditions, of up to `depth` items."""
        self._outcome_count, self._raising_only = outcome_count, raising_only
        [(total, *moments)] = self.db.query("mining/guided/moments", records=records, outcomes=outcome_count)
        sums, squares = [float(each or 0) for each in moments[::2]], moments[1::2]
        self._all = Sums(float(total), float(total), sums)
        # With weights, the variance of a sum grows with their squares.
        self._variances = [max(float(each or 0) / float(total), 1e-30) for each in squares]
        beam: list[tuple[Item, ...]] = [()]
        known: dict[tuple[Item, ...], Sums] = {(): self._all}
        rows: Ident | Sql = self.db.render.sql.subquery(
            self.db.render("mining/guided/root", records=records, outcomes=outcome_count)
        )
        found: list[Lead] = []
        for length in range(1, depth + 1):
            self.job.progress(f"guided search: {length} of {depth} conditions")
            level = self._extend(beam, rows, known)
            found += [lead for lead in level if lead.increment >= MIN_INCREMENT]
            chosen = self._next_beam(level) if length < depth else []
            if chosen:
                longer = self.prefix_rows(
                    rows, [(beam.index(lead.items[:-1]), lead.items[-1]) for lead in chosen], outcome_count
                )
            if isinstance(rows, Ident):
                self.job.writer.drop(rows)
            if not chosen:
                break
            beam, rows = [lead.items for lead in chosen], longer
        return found

    def prefix_rows(self, shorter: Ident | Sql, steps: Sequence[tuple[int, Item]], outcome_count: int) -> Ident:
        """A table of the records that have each prefix. A step is a shorter prefix's number, and one more item."""
        layout = {"r": "integer", "prefix": "integer", "mass": "double"}
        layout |= dict.fromkeys(map(str, numbered("s", outcome_count)), "double")
        beam, _ = self.job.writer.work_table("beam", {"prefix": "integer", "parent": "integer", "item": "integer"})
        self.db.insert(beam, [(prefix, parent, item.item) for prefix, (parent, item) in enumerate(steps)])
        self.job.writer.index(beam, [Sql("parent")])
        select = self.db.render(
            "mining/guided/prefix_rows", shorter=shorter, beam=beam, cells=self.cells, outcomes=outcome_count
        )
        rows, _ = self.job.writer.work_table("prefix_rows", layout, select)
        self.job.writer.drop(beam)
        return rows

    def _extend(
        self, beam: list[tuple[Item, ...]], rows: Ident | Sql, known: dict[tuple[Item, ...], Sums]
    ) -> list[Lead]:
        """The best ways to add an item to each prefix."""
        limit = min(MAX_EXTENSIONS_OF_A_PREFIX, MAX_EXTENSIONS // len(beam)) if beam[0] else MAX_EXTENSIONS
        context = {"rows": rows, "cells": self.cells, "variances": self._variances, "limit": limit}
        leads: dict[frozenset[Item], Lead] = {}
        for prefix, number, mass, squares, *outcomes in self.db.query("mining/guided/extensions", **context):
            shorter, item, sums = (
                beam[prefix],
                self.items[number],
                Sums(float(mass), float(squares), list(map(float, outcomes))),
            )
            if any(each.o == item.o for each in shorter):
                continue
            known[*shorter, item] = sums
            parents = [known[shorter], *(known[each,] for each in (*shorter, item) if shorter and (each,) in known)]
            lead = self._lead((*shorter, item), sums, parents)
            # An antecedent that is reached from two prefixes must beat both.
            earlier = leads.get(frozenset(lead.items))
            if earlier is None or lead.increment < earlier.increment:
                leads[frozenset(lead.items)] = lead
        return list(leads.values())

    def _lead(self, items: tuple[Item, ...], sums: Sums, parents: list[Sums]) -> Lead:
        scores = [self._score(sums, self._all, outcome) for outcome in range(self._outcome_count)]
        outcome = max(range(len(scores)), key=lambda at: scores[at] if self._raising_only else abs(scores[at]))
        sign = 1 if scores[outcome] > 0 or self._raising_only else -1
        increment = min(sign * self._score(sums, parent, outcome) for parent in parents)
        return Lead(
            items, outcome, scores[outcome], increment, sums.mass / self._all.mass, sums.outcomes[outcome] / sums.mass
        )

    def _score(self, sums: Sums, within: Sums, outcome: int) -> float:
        """How far an antecedent moves an outcome from its mean in a wider group. Rounded, so that ties stay ties."""
        excess = sums.outcomes[outcome] - sums.mass * within.outcomes[outcome] / within.mass
        # The floor keeps an antecedent that is nearly the whole group from scoring on rounding alone.
        spread = max(sums.squares * (1 - sums.mass / within.mass), 0.02 * sums.mass)
        return round(excess / sqrt(spread * self._variances[outcome]), 6)

    def _next_beam(self, leads: list[Lead]) -> list[Lead]:
        """The leads to extend, for as long as their records fit the cost of a level."""
        chosen: list[Lead] = []
        rows = 0.0
        for lead in varied(leads, MAX_BEAM):
            rows += min(1.0, 1.3 * lead.coverage) * self.cells.cell_count
            if rows > self._joined_rows and len(chosen) >= MIN_BEAM:
                break
            chosen.append(lead)
        return chosen


def varied(leads: Iterable[Lead], count: int) -> list[Lead]:
    """The best leads, best first, with those that repeat the columns of better ones moved down.

    Otherwise the variants of one strong rule would crowd out every other.
    """

    def merit(lead: Lead) -> float:
        return sqrt(abs(lead.score) * max(lead.increment, 0.1))

    uses: Counter[object] = Counter()
    ranked = []
    for lead in sorted(leads, key=lambda lead: (-merit(lead), [item.item for item in lead.items])):
        columns = frozenset((item.o, lead.outcome) for item in lead.items)
        repeats = 2 * uses[columns] + max(uses[column] for column in columns) / 4
        ranked.append((merit(lead) / (1 + repeats), lead))
        uses.update([columns, *columns])
    return [lead for _, lead in sorted(ranked, key=lambda each: -each[0])[:count]]
