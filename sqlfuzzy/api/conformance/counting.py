"""Supports from the miner's own steps, without the many statements that store a run."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlfuzzy.api.conformance.sandbox import Sandbox
from sqlfuzzy.counting.level import Level
from sqlfuzzy.counting.planner import Planner
from sqlfuzzy.datasets.kinds import kind_of
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.search import Search
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Settings, TNorm
from sqlfuzzy.model.spec import read_spec
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.writer import RunWriter

MIN_SUPPORT = 1e-6


class Unsupported(Exception):
    """A check does not apply to this engine, for the reason given."""


class _Writer(RunWriter):
    """Makes tables under the sandbox's prefix, which therefore need no entry in the catalog."""

    def __init__(self, box: Sandbox) -> None:
        super().__init__(box.db, None, replace=False, data_file=None)
        self._prefix = box.new_name()

    @property
    def prefix(self) -> str:
        return self._prefix


class Counting:
    """Some records, materialized once. Its tables go when the sandbox is cleared."""

    def __init__(self, box: Sandbox, table: str | None, columns: dict[str, Any] | None, **options: Any) -> None:
        settings = Settings(min_support=MIN_SUPPORT, plan="direct", **options)
        self._job = Job(box.db, _Writer(box), settings)
        spec = read_spec({"columns": columns}) if columns else None
        self._data = kind_of(settings).materialize(self._job, box.relation(box.db, table, settings.query), spec)

    def singles(self) -> dict[str, float]:
        """Returns the support of each item that occurs, by its label."""
        return {item.label: support for item, support in self._data.supports(MIN_SUPPORT).items()}

    def together(self, tnorm: str) -> dict[str, float]:
        """Returns the support of all the items together."""
        items = tuple(self._data.supports(MIN_SUPPORT))
        [support] = self._data.records.supports([items], TNorm.parse(tnorm))
        return {" and ".join(item.label for item in items): support}

    @cached_property
    def _levels(self) -> list[Level]:
        return find_frequent_itemsets(self._job, self._data, Search.of(self._job, self._data))

    def itemsets(self, plan: str, tnorm: str) -> dict[str, float]:
        """Returns the support of each itemset of two items or more that occurs, as this plan counts it."""
        first, *levels = [level for level in self._levels if level.candidate_count]
        job = replace(self._job, settings=replace(self._job.settings, plan=plan, tnorm=tnorm))
        try:
            planner = Planner(job, self._data.degrees, MIN_SUPPORT, first)
        except InputError as error:
            raise Unsupported("this engine cannot use it") from error
        found = {}
        for level in levels:
            totals = planner.totals(level)
            if planner.name != plan:
                raise Unsupported("this engine cannot use it")
            for *items, total in job.db.query("conformance/totals", totals=totals, k=level.k):
                if (support := float(total) / self._data.size.total) >= MIN_SUPPORT:
                    found[" and ".join(sorted(self._labels[item] for item in items))] = support
        return found

    @cached_property
    def _labels(self) -> dict[int, str]:
        return {item.item: item.label for item in self._data.supports(MIN_SUPPORT)}
