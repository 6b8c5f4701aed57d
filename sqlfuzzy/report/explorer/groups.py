"""The groups of a taxonomy: their levels, and what they hold."""

from collections import defaultdict
from collections.abc import Collection
from graphlib import TopologicalSorter
from typing import NamedTuple

from sqlfuzzy.store.run import StoredRun

MAX_LISTED = 40


class Group(NamedTuple):
    level: int  # 1 if it holds only items, 2 if it holds such groups, and so on
    members: list[str]  # the names on lines that count towards it

    @property
    def holds(self) -> str:
        listed = ", ".join(self.members[:MAX_LISTED])
        more = len(self.members) - MAX_LISTED
        return f"{listed} and {more:,} more" if more > 0 else listed


def read_groups(run: StoredRun, names: Collection[str]) -> dict[str, Group]:
    """Returns those of these names that are groups, the highest first."""
    if run.settings.taxonomy is None:
        return {}
    below, members = defaultdict(list), defaultdict(list)
    for name, ancestor, is_item in run.db.query("report/ancestors", ancestors=run.table("ancestors")):
        below[ancestor].append(name)
        if is_item:
            members[ancestor].append(name)
    levels: dict[str, int] = {}
    for name in TopologicalSorter(below).static_order():
        levels[name] = 1 + max((levels[each] for each in below.get(name, ())), default=-1)
    groups = sorted(below.keys() & names, key=lambda name: (-levels[name], name))
    return {name: Group(levels[name], sorted(members[name])) for name in groups}
