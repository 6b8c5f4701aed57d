"""What `explain` returns."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from sqlfuzzy.analysis.facts import Facts
from sqlfuzzy.analysis.wording import as_text, plain_rule, sentence
from sqlfuzzy.model.terms import Item


class Explanation(Facts):
    """The facts about a rule. `print()` shows them as the command does."""

    def __str__(self) -> str:
        return as_text(self)

    __repr__ = __str__

    def to_dict(self) -> dict[str, Any]:
        """The form of `--format json`."""
        gains = self.gains

        def described(item: Item) -> dict[str, Any]:
            plain = self.plain[item].to_dict() if item in self.plain else None
            gain = {"adds": gains.get(item)} if item in self.antecedent else {}
            return {**_named([item])[0], "definition": item.definition.definition(), "plain": plain, **gain}

        document: dict[str, Any] = {
            "run": self.run,
            "rule": self.rule,
            "found": self.rule is not None,
            "sentence": sentence(self),
            "antecedent": list(map(described, self.antecedent)),
            "consequent": list(map(described, self.consequent)),
            "missed": [each._asdict() for each in self.missed],
            "measures": self.measures or None,
            "measures_now": self.measures_now or None,
            "truths": self.truths or None,
            "plain": plain_rule(self),
            "crisp_measures": self.crisp_measures or None,
            "simpler": [
                {"antecedent": _named(each.antecedent), "rule": each.rule, **each.measures} for each in self.simpler
            ],
            "rows_for": [each._asdict() for each in self.rows_for],
            "rows_against": [each._asdict() for each in self.rows_against],
            "select": self.select,
            "source": self.source,
            "notes": self.notes,
        }
        return dict(_finite(document))


def _named(items: Iterable[Item]) -> list[dict[str, str]]:
    return [{"column": item.column, "term": item.term} for item in items]


def _finite(value: Any, exact: bool = False) -> Any:
    """JSON has no infinity. Measures get twelve digits, which hides those in which parallel sums differ."""
    if isinstance(value, Mapping):
        return {key: _finite(each, exact or key in ("values", "plain", "definition")) for key, each in value.items()}
    if isinstance(value, list):
        return [_finite(each, exact) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return float(f"{value:.12g}") if isinstance(value, float) and not exact else value
