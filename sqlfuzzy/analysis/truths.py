"""A rule read as an implication. sql/explain/truths.sql.j2 defines the five truths."""

from collections.abc import Iterable
from dataclasses import replace

from sqlfuzzy.datasets.recount import degree_in, means
from sqlfuzzy.datasets.values import reread
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun


def row_truths(run: StoredRun, antecedent: Iterable[Item], consequent: Iterable[Item]) -> dict[str, Sql]:
    found = run.db.render.exports("analysis/truths", p=degree_in(run, antecedent), q=degree_in(run, consequent))
    return {f"truth_{name}": truth for name, truth in found.truths.items()}


def truth_names(run: StoredRun) -> list[str]:
    return [f"truth_{name}" for name in run.db.render.exports("analysis/truths", p=Sql("p"), q=Sql("q")).truths]


def with_truths(run: StoredRun, rules: Iterable[Rule]) -> list[Rule]:
    """The same rules with their truths as further measures, from the source as it is now."""
    rules, names = list(rules), truth_names(run)
    if not rules:
        return []
    size = max(1, run.db.dialect.max_aggregates // len(names) - 1)
    found: list[float] = []
    with reread(run, _items(rules)) as values:
        for batch in chunks(rules, size):
            truths = [each for rule in batch for each in row_truths(run, rule.antecedent, rule.consequent).values()]
            found += means(run, values, _items(batch), truths).means
    return [
        replace(rule, measures={**rule.measures, **dict(zip(names, its, strict=True))})
        for rule, its in zip(rules, chunks(found, len(names)), strict=True)
    ]


def _items(rules: Iterable[Rule]) -> list[Item]:
    return list(dict.fromkeys(item for rule in rules for item in (*rule.antecedent, *rule.consequent)))
