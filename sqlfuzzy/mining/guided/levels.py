"""Counts the promising itemsets and all their subsets on all the records, and adds them to Ck and Fk."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.planner import MakePlanner, Planner
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Ident
from sqlfuzzy.mining.apriori import new_level
from sqlfuzzy.model.terms import Item, with_tolerance
from sqlfuzzy.store.job import Job

Numbers = tuple[int, ...]


def add_itemsets(
    job: Job,
    data: Materialized,
    levels: list[Level],
    itemsets: Collection[frozenset[Item]],
    min_support: float,
    floor: float,
    make_planner: MakePlanner = Planner,
) -> int:
    """Adds those with a support of `floor` or more to the levels, and returns how many of them were new.

    The `levels` that are there already were searched exhaustively with `min_support`.
    """
    columns = {item.item: item.o for itemset in itemsets for item in itemset}
    wanted = _with_subsets(job, data, itemsets)
    searched, added = len(levels), 0
    supports: dict[Numbers, float] = {(item.item,): support for item, support in data.supports(floor).items()}
    planner = None

    def was_found(itemset: Numbers) -> bool:
        return len(itemset) <= searched and supports.get(itemset, 0) >= with_tolerance(min_support)

    for k in sorted(wanted):
        started = job.seconds
        candidates = [
            each for each in wanted[k] if k == 1 or all(part in supports for part in combinations(each, k - 1))
        ]
        if not candidates:
            break
        with job.db.step(f"checking {k}"):
            counted = _work_level(job, k, candidates, columns)
            if planner:
                totals = planner.totals(counted)
            else:
                totals = job.db.render("mining/apriori/counting", level=counted, totals=data.item_totals)
            context = {"totals": totals, "total": data.size.total, "min_total": with_tolerance(floor) * data.size.total}
            counted.frequent_count = job.db.run("mining/apriori/checking", level=counted, **context)
            frequent = job.db.query("store/level", table=counted.frequent, k=k)
            supports.update((row[:k], float(row[-1])) for row in frequent)
            if k > len(levels):
                levels.append(new_level(job, k))
            level = levels[k - 1]
            new_candidates = [
                each
                for each in candidates
                if k > searched or (k > 1 and not all(map(was_found, combinations(each, k - 1))))
            ]
            new_frequent = [row for row in frequent if not was_found(row[:k])]
            job.db.insert(level.candidates, [(*each, columns[each[-1]]) for each in new_candidates])
            job.db.insert(level.frequent, new_frequent)
        if k > searched and planner:
            level.plan = planner.name
        level.candidate_count += len(new_candidates)
        level.frequent_count += len(new_frequent)
        level.seconds += job.seconds - started
        added += len(new_frequent)
        planner = planner or make_planner(job, data.degrees_of(set(columns)), floor, counted, False)
    return added


def _with_subsets(job: Job, data: Materialized, itemsets: Collection[frozenset[Item]]) -> dict[int, list[Numbers]]:
    """The itemsets and their subsets, by length, without those that have a pair which may not go together."""
    pairs: Ident | None = data.forbidden_pairs() if itemsets else None
    forbidden = set(job.db.query("store/level", table=pairs, k=2)) if pairs else set()
    found: dict[int, set[Numbers]] = defaultdict(set)
    for itemset in itemsets:
        numbers = sorted(item.item for item in itemset)
        if forbidden.isdisjoint(combinations(numbers, 2)):
            for k in range(1, len(numbers) + 1):
                found[k].update(combinations(numbers, k))
    return {k: sorted(of_length) for k, of_length in found.items()}


def _work_level(job: Job, k: int, candidates: list[Numbers], columns: dict[int, int]) -> Level:
    """A level of work tables, so that only these candidates are counted."""
    table, _ = job.writer.work_table("promising", itemset_layout(k, o="integer"))
    job.db.insert(table, [(*each, columns[each[-1]]) for each in candidates])
    job.writer.analyze(table)
    frequent, _ = job.writer.work_table("kept", itemset_layout(k, o="integer", support="double"))
    return Level(k, table, len(candidates), frequent)
