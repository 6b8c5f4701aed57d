"""One level of the algorithm."""

from dataclasses import dataclass
from typing import Protocol

from sqlfuzzy.engines.database import Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.manifest import LevelSummary


@dataclass
class Level:
    """Ck, and Fk once checking has filled it."""

    k: int
    candidates: Ident
    candidate_count: int
    frequent: Ident
    frequent_count: int = 0
    plan: str = "direct"
    seconds: float = 0.0

    def summary(self) -> LevelSummary:
        return LevelSummary(self.k, self.candidate_count, self.frequent_count, self.plan, self.seconds)


class CountingPlan(Protocol):
    """What the levels ask of the planner."""

    @property
    def name(self) -> str:
        """The plan that counted the latest level."""

    def totals(self, level: Level) -> Sql:
        """A SELECT of i1 … ik, o and `total`, the sum of the t-norm over the rows, for the level's candidates.

        It may leave out candidates that are not frequent. Levels come in order, from 2 up.
        """


def itemset_layout(k: int, **more: str) -> Layout:
    """Returns the layout of a table with the item columns i1 … ik, and any more."""
    return {**{f"i{n}": "integer" for n in range(1, k + 1)}, **more}


def weight_layout(weighted: bool) -> Layout:
    """Returns the layout of the column `weight`, or of no column."""
    return {"weight": "double"} if weighted else {}
