"""Rules as a predictor: each multiplies the odds of what it concludes. It needs nothing but what the run stored."""

import re
import unicodedata
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from sqlfuzzy.model.errors import InputError, LimitError
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 100
MAX_PROBABILITY_COLUMNS = 100
# Rules overlap, so taking each at its word would count the same evidence twice.
DAMPING = 0.7
# Rows at the base rate that are added to each rule's own, so that none is certain.
DOUBT = 2


class Outcome(NamedTuple):
    """A term that may be predicted."""

    term: str
    start: float  # the logarithm of its base rate
    weights: dict[int, float]  # by rule: what a degree of 1 adds
    others: tuple[tuple[str, float], ...] = ()  # rarer terms with no rule, each with its base rate over this one's


def outcomes(run: StoredRun, rules: Sequence[Rule]) -> list[Outcome]:
    """What the rules choose between. The commonest comes first, which is how ties are broken."""
    if len(rules) > MAX_RULES:
        raise LimitError(f"--predict takes at most {MAX_RULES} rules, not {len(rules):,}.")
    terms = run.matching(_predicted_column(rules))
    found = run.db.query("scoring/base_rates", run=run, o=terms[0].o)
    rates = {number: float(support) for number, support in found}
    known = sorted((item for item in terms if item.item in rates), key=lambda item: -round(rates[item.item], 9))
    weights = {item: {rule.rule: _weight(run, rule) for rule in rules if rule.consequent == (item,)} for item in known}

    chosen = [Outcome(item.term, log(rates[item.item]), weights[item]) for item in known if weights[item]]
    if without_rules := [item for item in known if not weights[item]]:
        commonest, *rarer = without_rules  # the rarer ones can never win, so they need no score of their own
        others = tuple((item.term, rates[item.item] / rates[commonest.item]) for item in rarer)
        chosen.append(Outcome(commonest.term, log(rates[commonest.item]), {}, others))
    if len(known) == 1:
        chosen.append(Outcome(_opposite(known[0], terms), log(max(1 - rates[known[0].item], 1e-12)), {}))
    return sorted(chosen, key=lambda outcome: -round(outcome.start, 9))


def probability_columns(outcomes: Sequence[Outcome], max_bytes: int) -> dict[str, tuple[int, float]]:
    """The name of each term's column of probabilities, with its outcome's place and its share of that one's odds."""
    terms = [(outcome.term, place, 1.0) for place, outcome in enumerate(outcomes)]
    terms += [(term, place, share) for place, outcome in enumerate(outcomes) for term, share in outcome.others]
    columns, taken = {}, set()
    for number, (term, place, share) in enumerate(terms[:MAX_PROBABILITY_COLUMNS], 1):
        name = f"probability_{term}"
        # Engines cut long names, ignore case and accents, and refuse some characters.
        folded = "".join(
            each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each)
        )
        if len(name.encode()) > max_bytes or folded in taken or not re.fullmatch(r"[ -~\u00a1-\uffff]*\S", name):
            name = f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[: max_bytes - 6]}__{number}"
        taken.add(folded)
        columns[name] = (place, share)
    return columns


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
