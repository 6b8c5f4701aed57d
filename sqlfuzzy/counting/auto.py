"""Picks, at each level, the plan that should finish soonest."""

from itertools import accumulate

from sqlfuzzy.counting.at_once import AllAtOnce
from sqlfuzzy.counting.cube import Cube
from sqlfuzzy.counting.direct import Direct
from sqlfuzzy.counting.forecast import forecast
from sqlfuzzy.counting.layers import Layers
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.prefix import Prefix
from sqlfuzzy.counting.task import Task
from sqlfuzzy.engines.render import Sql

# A level-by-level plan counts the candidates that it is given. The others count several levels at once.
BY_LEVEL = (Direct, Prefix)
AT_ONCE = (Layers, Cube)
LOOK_AHEAD = 3  # levels
USUAL_DEPTH = 4
# Seconds. For less than this, plain sums are kept, as their statements are the easiest to read.
WORTH_SAVING = 0.02

Plan = Direct | Prefix | AllAtOnce


class Auto:
    """Keeps to the plan that the settings name, if they name one and it can count the level."""

    def __init__(self, task: Task) -> None:
        self.task, self.name = task, "direct"
        self._plan: Plan | None = None
        self._by_level = [kind(task) for kind in BY_LEVEL]
        self._at_once = [kind(task) for kind in AT_ONCE]

    def totals(self, level: Level) -> Sql:
        if not isinstance(self._plan, AllAtOnce) or self._plan.depth < level.k:
            self._plan, depth = self._named(level.k) or self._choose(level)
            self.name = self._plan.name
            self.task.job.progress(f"level {level.k}: {level.candidate_count:,} candidates, by the {self.name} plan")
            if isinstance(self._plan, AllAtOnce):
                self._plan.build(depth)
        return self._plan.totals(level)

    def _named(self, k: int) -> tuple[Plan, int] | None:
        job = self.task.job
        depth = max(k, min(job.settings.max_length or USUAL_DEPTH, USUAL_DEPTH))
        plans: list[Plan] = [*self._by_level, *self._at_once]
        for plan in plans:
            if plan.name == job.settings.plan:
                if plan.can_count(depth):
                    return plan, depth
                job.note(f"The {plan.name} plan cannot count this run, so others do.")
        return None

    def _choose(self, level: Level) -> tuple[Plan, int]:
        by_level = [plan for plan in self._by_level if plan.can_count(level.k)]
        at_once = [plan for plan in self._at_once if plan.can_count(level.k)]
        best: tuple[Plan, int] = min(by_level, key=lambda plan: plan.cost(level.k, level.candidate_count)), level.k
        coming = enumerate(self._coming(level) if at_once else [], level.k)
        costs = accumulate(min(plan.cost(k, candidates) for plan in by_level) for k, candidates in coming)
        most_saved = WORTH_SAVING
        # The deepest tends to win, and then the others need no close look.
        for depth, by_levels in reversed(list(enumerate(costs, level.k))):
            for plan in at_once:
                promising = plan.can_count(depth) and by_levels - plan.least_cost(depth) > most_saved
                if promising and (saved := by_levels - plan.cost(depth)) > most_saved:
                    best, most_saved = (plan, depth), saved
        return best

    def _coming(self, level: Level) -> list[float]:
        """The candidates of this level and, as far as can be told, of the next few."""
        columns = len({item.o for item in self.task.items})
        longest = min(level.k + LOOK_AHEAD, self.task.job.settings.max_length or columns, columns)
        expected = forecast(self.task, longest)[level.k :]
        # Related columns give more than the forecast. Where it gives none, go by the candidates so far.
        later = [n * level.candidate_count / expected[0] for n in expected[1:] if n and expected[0]]
        return [level.candidate_count, *later]


def better_as_baskets(task: Task) -> bool:
    """Where every term is crisp, the basket plans beat all but a small cube."""
    columns = len({item.o for item in task.items})
    if columns < 2 or not all(item.definition.is_crisp for item in task.items):
        return False
    cube, depth = Cube(task), min(task.job.settings.max_length or columns, columns)
    if not cube.can_count(depth):
        return True
    costs, rows = task.costs, task.rows.count
    words = sum(k * candidates for k, candidates in enumerate(forecast(task, depth))) * rows / 63
    lines = rows * sum(map(task.support, task.items))
    return 10 * depth * costs.statement + 6 * lines * costs.joined + words * costs.value < cube.cost(depth)
