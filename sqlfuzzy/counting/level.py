"""One level of the algorithm."""

from dataclasses import dataclass

from sqlfuzzy.engines.database import Layout
from sqlfuzzy.engines.render import Ident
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


def itemset_layout(k: int, **more: str) -> Layout:
    """Returns the layout of a table with the item columns i1 … ik, and any more."""
    return {**{f"i{n}": "integer" for n in range(1, k + 1)}, **more}


def weight_layout(weighted: bool) -> Layout:
    """Returns the layout of the column `weight`, or of no column."""
    return {"weight": "double"} if weighted else {}
