"""A rule read as an implication. sql/analysis/truths.sql.j2 defines the five truths."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.datasets.records import Itemset, Records
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.records import Rule
from sqlfuzzy.store.run import StoredRun

_RULES_IN_A_SCAN = 50


def truth_names(run: StoredRun) -> list[str]:
    return list(_row_truths(run, Sql("p"), Sql("q")))


def truths_in(run: StoredRun, records: Records, rules: Sequence[tuple[Itemset, Itemset]]) -> list[dict[str, float]]:
    """The truths of each rule, which is given by its two sides."""
    names, means = truth_names(run), []
    for batch in chunks(rules, _RULES_IN_A_SCAN):
        expressions: list[Sql] = []
        for left, right in batch:
            expressions += _row_truths(run, records.degree(left, run.tnorm), records.degree(right, run.tnorm)).values()
        means += records.means((item for left, right in batch for item in (*left, *right)), expressions)
    return [dict(zip(names, of_rule, strict=True)) for of_rule in chunks(means, len(names))]


def with_truths(run: StoredRun, rules: Iterable[Rule]) -> list[Rule]:
    """The same rules with their truths as further measures. They come from the source, which must not have changed."""
    if run.evidence.mean:
        raise InputError("A rule about a mean is no implication, so it has no truths.")
    rules = list(rules)
    if not rules:
        return []
    supports = {rule.antecedent + rule.consequent: rule.support for rule in rules}
    with open_dataset(run).read_unchanged((item for items in supports for item in items), supports) as records:
        truths = truths_in(run, records, [(rule.antecedent, rule.consequent) for rule in rules])
    return [replace(rule, measures={**rule.measures, **more}) for rule, more in zip(rules, truths, strict=True)]


def _row_truths(run: StoredRun, p: Sql, q: Sql) -> dict[str, Sql]:
    truths = run.db.render.exports("analysis/truths", p=p, q=q).truths
    return {f"truth_{name}": truth for name, truth in truths.items()}
