"""Forecasts how many candidates the coming levels will have, from the supports of single items."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from sqlfuzzy.counting.task import BasketTask, TableTask
from sqlfuzzy.datasets.degrees import Table
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.job import Job

LOOK_AHEAD = 3  # levels
# An itemset's rarity is -log(support), in whole steps. The minimum support is this many steps.
STEPS = 20
CRISP_SUPPORT_POWER = 0.93  # as `Form.support_power`, for a crisp item


def coming_candidates(task: TableTask | BasketTask, k: int, candidates: float) -> list[float]:
    """Returns the number of candidates of level k, and forecasts for the next few if the search is exhaustive."""
    counts = [float(candidates)]
    if task.exhaustive:
        longest = min(k + LOOK_AHEAD, task.max_length)
        if isinstance(task, TableTask):
            expected = forecast(task, longest)[k:]
        else:
            columns = [[_rarity(support) * CRISP_SUPPORT_POWER for support in each] for each in task.supports]
            expected = _candidates(columns, task.min_support, longest)[k:]
        # Related columns give more candidates than the forecast, so scale it by its error at this level.
        counts += [n * candidates / expected[0] for n in expected[1:] if n and expected[0]]
    return counts


def expected_candidates(job: Job, table: Table, min_support: float) -> float:
    """Returns the number of candidates of a whole exhaustive search, were the columns independent."""
    task = TableTask(job, min_support, [], True, table)
    return sum(forecast(task, task.max_length)[2:])


def forecast(task: TableTask, longest: int) -> list[float]:
    """Returns the number of candidates of each length from 0 to `longest`, were the columns independent."""
    counts = _candidates(_rarities(task, task.items), task.min_support, longest)
    antecedents = [item for item in task.items if item.side == "antecedent"]
    if antecedents and longest == task.job.settings.max_length:
        # The last level leaves out the itemsets that can conclude nothing. With a target, that is most of them.
        counts[longest] -= _candidates(_rarities(task, antecedents), task.min_support, longest)[longest]
    return counts


def _rarities(task: TableTask, items: Iterable[Item]) -> list[list[float]]:
    """Returns, for each column, what each of its items adds to an itemset's rarity."""

    def rarity(item: Item) -> float:
        power = CRISP_SUPPORT_POWER if item.definition.is_crisp else task.form.support_power
        return _rarity(task.support(item)) * power

    return [list(map(rarity, of_column)) for _, of_column in groupby(items, lambda item: item.o)]


def _candidates(columns: Iterable[Sequence[float]], min_support: float, longest: int) -> list[float]:
    """Counts, for each length, the itemsets whose average subset is frequent. A column has its items' rarities."""
    step = max(_rarity(min_support), 1e-9) / STEPS
    # For each length, the number of itemsets of each rarity.
    counts: list[dict[int, float]] = [{0: 1.0}, *(defaultdict(float) for _ in range(longest))]
    for column in columns:
        rarities = Counter(min(STEPS, round(rarity / step)) for rarity in column)
        for k in range(longest, 0, -1):
            for before, n in counts[k - 1].items():
                for rarity, choices in rarities.items():
                    if (before + rarity) * (k - 1) <= STEPS * k:
                        counts[k][before + rarity] += n * choices
    return [sum(by_rarity.values()) for by_rarity in counts]


def _rarity(support: float) -> float:
    return -math.log(max(support, 1e-12))
