"""The SELECT that recomputes a rule, in parts that select.js puts together for any rule of the page."""

from collections.abc import Iterable, Mapping, Sequence

from sqlfuzzy.analysis.recompute import Parts, item_parts, select_from_parts
from sqlfuzzy.engines.render import Sql, Text
from sqlfuzzy.model.terms import Item
from sqlfuzzy.report.explorer.groups import Group
from sqlfuzzy.report.explorer.redactor import Redactor
from sqlfuzzy.store.run import StoredRun

MAX_LISTED_MEMBERS = 100_000
_MEMBERS = len(Parts._fields)  # the place of a group's members, which follow an item's other parts


class Selects:
    """A skeleton for each size of rule, and each item's parts.

    The tables of a data file's run are in a workspace that a reader lacks, so its SELECT lists the groups' members.
    """

    def __init__(self, run: StoredRun, redactor: Redactor, groups: Mapping[str, Group]) -> None:
        self.run = run
        self.redactor = redactor
        self.groups = groups
        self.ancestors_out_of_reach = run.settings.taxonomy is not None and bool(run.entry.data_file)
        member_count = sum(len(group.members) for group in groups.values())
        self.lists_members = self.ancestors_out_of_reach and member_count <= MAX_LISTED_MEMBERS

    def needs(self) -> list[str]:
        """Returns what a reader must do before a SELECT runs."""
        steps = self.redactor.select_needs()
        if self.ancestors_out_of_reach and not self.lists_members:
            steps.append(f"Open the run's workspace first: it has the table {self.run.entry.name}_ancestors.")
        return steps

    def parts(self, items: Sequence[Item]) -> dict[Item, list[str]]:
        found = {item: list(map(str, parts)) for item, parts in zip(items, item_parts(self.run, items), strict=True)}
        if self.lists_members:
            for item, parts in found.items():
                members = self.groups[item.column].members if item.column in self.groups else []
                parts.append(", ".join(str(self.run.db.render.spell(Text(name))) for name in members) or "NULL")
        return found

    def skeletons(self, shapes: Iterable[tuple[int, int]]) -> dict[str, str]:
        """Returns a SELECT for each pair of an antecedent's and a consequent's lengths."""
        return {f"{left},{right}": self.redactor.select(self._skeleton(left, right)) for left, right in shapes}

    def _skeleton(self, conditions: int, outcomes: int) -> str:
        marks = [Parts(*(_mark(n, part) for part in range(_MEMBERS))) for n in range(conditions + outcomes)]
        select = str(select_from_parts(self.run, marks[:conditions], marks[conditions:]))
        if not self.lists_members:
            return select
        render = self.run.db.render
        groups = [(each.value, _mark(n, _MEMBERS)) for n, each in enumerate(marks)]
        listed = render("report/listed_ancestors", groups=groups, lines=Sql(self.run.manifest.lines_sql))
        return select.replace(f"JOIN {render.spell(self.run.table('ancestors'))} ", f"JOIN {listed} ")


def _mark(n: int, part: int) -> Sql:
    """Returns the placeholder for a part of a rule's nth item. It is between NULs, which no SQL holds."""
    return Sql(f"\0{n},{part}\0")
