"""A run's short list: stored when the run is mined, or else chosen when it is asked for."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.datasets.materialized import Materialized
from sqlfuzzy.engines.database import Layout
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.manifest import ShortList
from sqlfuzzy.model.records import Rule
from sqlfuzzy.store.job import Job
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

if TYPE_CHECKING:
    from sqlfuzzy.mining.findings.contenders import Contender

LENGTH = 10


class Findings(NamedTuple):
    """The rules of the short list, best first, and notes on the list as a whole."""

    rules: list[Rule]
    notes: Sequence[str]


def read_findings(run: StoredRun, length: int = LENGTH) -> Findings:
    """The short list. Each rule has the p-value of the findings' own test, and any caution."""
    found = run.manifest.short_list or _find_later(run, length)
    findings = found.findings[:length]
    rules = {rule.rule: rule for rule in read_rules(run, RuleFilter(), [each.rule for each in findings])}
    for finding in findings:
        rule = rules[finding.rule]
        tested = {} if finding.p_value is None else {"p_value": finding.p_value}
        rules[rule.rule] = replace(rule, measures={**rule.measures, **tested}, caution=finding.caution)
    return Findings([rules[finding.rule] for finding in findings], found.notes)


def short_list(run: StoredRun, length: int = LENGTH) -> list[Rule]:
    return read_findings(run, length).rules


def find_while_mining(
    job: Job, run: StoredRun, data: Materialized, incumbents: Sequence["Contender"] = ()
) -> ShortList:
    from sqlfuzzy.mining.findings.finder import Finder

    def store(label: str, layout: Layout, select: Sql, indexes: Sequence[Sequence[Sql]]) -> Ident:
        table, _ = job.writer.work_table(label, layout, select)
        for columns in indexes:
            job.writer.index(table, columns)
        return table

    return Finder(run, data.records, store).short_list(LENGTH, incumbents)


def _find_later(run: StoredRun, length: int) -> ShortList:
    """It needs the source, unchanged, so the list is the same whenever it is asked for."""
    if run.entry.format_version == 1:
        from sqlfuzzy.mining.findings import format_1

        return ShortList(format_1.find(run, length))
    from sqlfuzzy.mining.findings.finder import Finder

    items = run.itemset(run.frequent_item_rows)
    if not run.manifest.rule_count:
        return ShortList(())
    with ExitStack() as stack:
        records = stack.enter_context(open_dataset(run).read_unchanged(items))

        def store(label: str, layout: Layout, select: Sql, indexes: Sequence[Sequence[Sql]]) -> Ident | Sql:
            return stack.enter_context(read_once(run.db, select))

        return Finder(run, records, store).short_list(LENGTH)
