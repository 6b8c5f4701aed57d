"""Rules as a predictor: each multiplies the odds of what it concludes. It needs nothing but what the run stored."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 100
# Rules overlap, so taking each at its word would count the same evidence twice.
DAMPING = 0.7
# Rows at the base rate that are added to each rule's own, so that none is certain.
DOUBT = 2


class Outcome(NamedTuple):
    term: str
    start: float  # the logarithm of its base rate
    weights: dict[int, float]  # by rule: what a degree of 1 adds
    stands_for: float = 1.0  # above 1, it also carries the chance of rarer terms that can never win


def outcomes(run: StoredRun, rules: Sequence[Rule]) -> list[Outcome]:
    """Commonest first, which is how ties are broken."""
    if len(rules) > MAX_RULES:
        raise LimitError(f"--predict takes at most {MAX_RULES} rules, not {len(rules):,}.")
    terms = run.matching(_predicted_column(rules))
    found = run.db.query("scoring/base_rates", run=run, o=terms[0].o)
    rates = {number: float(support) for number, support in found}
    known = sorted((item for item in terms if item.item in rates), key=lambda item: -round(rates[item.item], 9))
    weights = {item: {rule.rule: _weight(run, rule) for rule in rules if rule.consequent == (item,)} for item in known}

    chosen = [Outcome(item.term, log(rates[item.item]), weights[item]) for item in known if weights[item]]
    if others := [item for item in known if not weights[item]]:
        commonest = rates[others[0].item]
        chosen.append(Outcome(others[0].term, log(commonest), {}, sum(rates[i.item] for i in others) / commonest))
    if len(known) == 1:
        chosen.append(Outcome(_opposite(known[0], terms), log(max(1 - rates[known[0].item], 1e-12)), {}))
    return sorted(chosen, key=lambda outcome: -round(outcome.start, 9))


def _predicted_column(rules: Sequence[Rule]) -> str:
    columns = {item.column for rule in rules for item in rule.consequent}
    if len(columns) != 1:
        raise InputError(
            "--predict needs rules that all conclude one column. Mine with --target, or choose them with --rule."
        )
    return columns.pop()


def _weight(run: StoredRun, rule: Rule) -> float:
    rows, base = rule.coverage * run.evidence.sample_size, rule.base_rate
    confidence = (rule.confidence * rows + DOUBT * base) / (rows + DOUBT)
    # Rounded, so that rules that tie do so on every engine.
    return round(DAMPING * (_log_odds(confidence) - _log_odds(base)), 9)


def _log_odds(share: float) -> float:
    return log(max(share, 1e-12) / max(1 - share, 1e-12))


def _opposite(item: Item, terms: list[Item]) -> str:
    others = [each.term for each in terms if each != item]
    return others[0] if len(others) == 1 else f"not {item.term}"
