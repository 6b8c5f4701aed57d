"""Picks, at each level, the plan that should finish soonest."""

from collections.abc import Collection

from sqlfuzzy.mining.data import Level
from sqlfuzzy.mining.plans.at_once import AllAtOnce
from sqlfuzzy.mining.plans.cube import Cube
from sqlfuzzy.mining.plans.direct import Direct
from sqlfuzzy.mining.plans.forecast import forecast
from sqlfuzzy.mining.plans.layers import Layers
from sqlfuzzy.mining.plans.prefix import Prefix
from sqlfuzzy.mining.plans.task import Task
from sqlfuzzy.render import Sql

# A level-by-level plan counts the candidates that it is given. The others count several levels at once.
BY_LEVEL = (Direct, Prefix)
AT_ONCE = (Cube, Layers)
LOOK_AHEAD = 3  # levels

ByLevel = Direct | Prefix


class Auto:
    """Keeps to the plans in `wanted` wherever one of them can count."""

    def __init__(self, task: Task, wanted: Collection[str]) -> None:
        self.task, self.wanted, self.name = task, wanted, "direct"
        self._plan: ByLevel | AllAtOnce | None = None
        self._by_level = [plan for plan in (kind(task) for kind in BY_LEVEL) if plan.can_count()]
        self._at_once = [kind(task) for kind in AT_ONCE]

    def totals(self, level: Level) -> Sql:
        if not isinstance(self._plan, AllAtOnce) or self._plan.depth < level.k:
            self._plan, depth = self._choose(level)
            self.name = self._plan.name
            self.task.job.progress(f"level {level.k}: {level.candidate_count:,} candidates, by the {self.name} plan")
            if isinstance(self._plan, AllAtOnce):
                self._plan.build(depth)
        return self._plan.totals(level)

    def _choose(self, level: Level) -> tuple[ByLevel | AllAtOnce, int]:
        k = level.k
        by_level = [plan for plan in self._by_level if plan.name in self.wanted]
        at_once = [plan for plan in self._at_once if plan.can_count(k)]
        if by_level or any(plan.name in self.wanted for plan in at_once):
            at_once = [plan for plan in at_once if plan.name in self.wanted]
        else:
            note = f"The {self.task.job.settings.plan} plan cannot count this run, so others do."
            if note not in self.task.job.notes:
                self.task.job.note(note)
            by_level = self._by_level

        options: list[tuple[float, ByLevel | AllAtOnce, int]] = []  # each with the time that it saves
        if by_level:
            options.append((0.0, min(by_level, key=lambda plan: plan.cost(k, level.candidate_count)), k))
        # The cost, level by level, up to each depth.
        spent, costs = 0.0, {}
        for depth, candidates in enumerate(self._coming(level) if at_once else [], k):
            costs[depth] = spent = spent + min(plan.cost(depth, candidates) for plan in self._by_level)
        for plan in at_once:
            options += [(costs[depth] - plan.cost(depth), plan, depth) for depth in costs if plan.can_count(depth)]
        return max(options, key=lambda option: option[0])[1:]

    def _coming(self, level: Level) -> list[float]:
        """The candidates of this level and, as far as can be told, of the next few."""
        columns = len({item.o for item in self.task.items})
        longest = min(level.k + LOOK_AHEAD, self.task.job.settings.max_length or columns, columns)
        expected = forecast(self.task, longest)[level.k :]
        # Related columns give more than the forecast. Where it gives none, go by the candidates so far.
        later = [n * level.candidate_count / expected[0] for n in expected[1:] if n and expected[0]]
        return [level.candidate_count, *later]
