"""The levels of the algorithm: counting, then join, prune and checking until nothing is frequent."""

from itertools import count

from sqlfuzzy.counting.level import Level, itemset_layout
from sqlfuzzy.counting.planner import Counter, MakePlanner, Planner
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.render import Sql, numbered
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.errors import LimitError
from sqlfuzzy.model.terms import with_tolerance
from sqlfuzzy.store.job import Job


def find_frequent_itemsets(
    job: Job, data: Materialized, search: Search, make_planner: MakePlanner = Planner
) -> list[Level]:
    """Fills Ck and Fk for k = 1, 2, …, and returns those levels."""
    levels = [counting(job, data, search)]
    if search.is_guided:
        return levels
    planner = make_planner(job, data.degrees, search.min_support, levels[0], True)
    for k in count(2):
        if levels[-1].frequent_count == 0:
            break
        if levels[-1].k == job.settings.max_length:
            note_if_cut_short(job, data, search, levels[-1])
            break
        started = job.seconds
        level = join_and_prune(job, data, search, levels[-1], levels[0].frequent_count)
        if level is None:
            search.become_guided(job)
            break
        job.progress(f"level {k}: {level.candidate_count:,} candidates")
        checking(job, data, search, planner, level)
        level.seconds = job.seconds - started
        levels.append(level)
    return levels


def counting(job: Job, data: Materialized, search: Search) -> Level:
    """Level 1: F1 is the frequent single items."""
    with job.db.step("counting"):
        started = job.seconds
        level = new_level(job, 1)
        level.candidate_count = job.db.run("mining/apriori/first_candidates", level=level, items=data.items_table)
        _keep_frequent(
            job, data, search, level, job.db.render("mining/apriori/counting", level=level, totals=data.item_totals)
        )
        level.seconds = job.seconds - started
        return level


def join_and_prune(job: Job, data: Materialized, search: Search, previous: Level, item_count: int) -> Level | None:
    """The next level, with Ck filled from the self-join of F(k−1). None if the search should turn guided."""
    k = previous.k + 1
    with job.db.step(f"join and prune {k}"):
        job.writer.index(previous.frequent, numbered("i", previous.k))
        # An itemset of the last level is nobody's subset, so it matters only if it can conclude something.
        select = _join(job, data, previous, concluding=search.one_sided and k == job.settings.max_length)
        budget, limit = search.candidate_budget(k), job.settings.max_candidates
        if joined := _too_many(job, previous, item_count, select, min(budget, limit)):
            if budget < limit:
                return None
            raise LimitError(
                f"Level {k} would have more than {limit:,} candidates (the join gives {joined:,}). Raise "
                f"--min-support, set --max-length {previous.k}, mine fewer --columns, or raise --max-candidates."
            )
        level = new_level(job, k)
        level.candidate_count = job.db.run("engines/statements/insert", table=level.candidates, select=select)
        return level


def checking(job: Job, data: Materialized, search: Search, planner: Counter, level: Level) -> None:
    """Counts the candidates, and puts the frequent ones in Fk."""
    if level.candidate_count:
        with job.db.step(f"checking {level.k}"):
            _keep_frequent(job, data, search, level, planner.totals(level))
    level.plan = planner.name


def note_if_cut_short(job: Job, data: Materialized, search: Search, last: Level) -> None:
    """Says so if --max-length ended a search that could have gone on."""
    # A one-sided search has left out subsets at its last level, and prune would miss them.
    select = _join(job, data, last, prune=not search.one_sided)
    if job.db.query("mining/apriori/count_up_to", select=select, limit=1)[0][0]:
        length = last.k + bool(data.mean_item)  # as --max-length counts them
        job.note(f"The search stopped at itemsets of {length}. Longer ones may be frequent: raise --max-length to see.")


def _join(job: Job, data: Materialized, previous: Level, *, concluding: bool = False, prune: bool = True) -> Sql:
    return job.db.render(
        "mining/apriori/join",
        frequent=previous.frequent,
        k=previous.k + 1,
        prune=prune,
        apart=data.forbidden_pairs() if previous.k == 1 else None,
        items=data.items_table if concluding else None,
    )


def new_level(job: Job, k: int) -> Level:
    candidates = job.writer.table(f"c{k}", itemset_layout(k, o="integer"))
    return Level(k, candidates, 0, job.writer.table(f"f{k}", itemset_layout(k, o="integer", support="double")))


def _keep_frequent(job: Job, data: Materialized, search: Search, level: Level, totals: Sql) -> None:
    min_total = with_tolerance(search.min_support) * data.size.total
    level.frequent_count = job.db.run(
        "mining/apriori/checking", level=level, totals=totals, total=data.size.total, min_total=min_total
    )


def _too_many(job: Job, previous: Level, item_count: int, select: Sql, limit: float) -> int:
    """The size of the join if it would give more candidates than the limit, and otherwise 0.

    Two cheap bounds mostly spare it counting them.
    """
    # Those that share a prefix differ in their last item.
    if previous.frequent_count * (min(previous.frequent_count, item_count) - 1) // 2 <= limit:
        return 0
    joined = int(job.db.query("mining/apriori/join_size", frequent=previous.frequent, k=previous.k + 1)[0][0])
    if joined > limit and job.db.query("mining/apriori/count_up_to", select=select, limit=int(limit) + 1)[0][0] > limit:
        return joined
    return 0
