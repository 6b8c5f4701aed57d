"""How many candidates the coming levels may have, from the supports of single items."""

import math
from collections import defaultdict
from itertools import groupby

from sqlfuzzy.counting.cost_model import TRAITS
from sqlfuzzy.counting.task import Task

STEPS = 20


def forecast(task: Task, longest: int) -> list[float]:
    """Candidates by length, were the columns independent: the itemsets whose average subset is frequent."""
    step = max(_rarity(task.min_support), 1e-9) / STEPS
    # For each length, the itemsets by their rarity, which is -log(support) in steps.
    counts: list[dict[int, float]] = [{0: 1.0}, *(defaultdict(float) for _ in range(longest))]
    for _, items in groupby(task.items, lambda item: item.o):
        rarities: dict[int, int] = defaultdict(int)
        for item in items:
            power = (TRAITS["product"] if item.definition.is_crisp else task.traits).power
            rarities[min(STEPS, round(_rarity(task.support(item)) * power / step))] += 1
        for k in range(longest, 0, -1):
            for before, n in counts[k - 1].items():
                for rarity, choices in rarities.items():
                    if (before + rarity) * (k - 1) <= STEPS * k:
                        counts[k][before + rarity] += n * choices
    return [sum(by_rarity.values()) for by_rarity in counts]


def _rarity(support: float) -> float:
    return -math.log(max(support, 1e-12))
