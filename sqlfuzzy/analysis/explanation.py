"""All that `explain` says of one rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlfuzzy.analysis.ranges import Plain
from sqlfuzzy.model.terms import Item

Measures = Mapping[str, float | None]


class Miss(NamedTuple):
    """Why a rule was not found. `setting` is the keyword of `mine` that kept it out, if one did."""

    setting: str | None
    reason: str


class Simpler(NamedTuple):
    """The rule with some of its conditions, or none. `rule` is its number if the run has it."""

    antecedent: tuple[Item, ...]
    rule: int | None
    support: float | None
    confidence: float | None
    lift: float | None


class Example(NamedTuple):
    values: dict[str, Any]
    antecedent_degree: float
    consequent_degree: float


@dataclass
class Explanation:
    """`print()` shows it as the command does. What needs the source is empty once that is gone."""

    run: str
    rule: int | None  # None if the run did not find it
    antecedent: tuple[Item, ...]
    consequent: tuple[Item, ...]
    select: str
    unit: str  # what a record is called
    source: Literal["same", "changed", "gone"] = "same"
    notes: list[str] = field(default_factory=list)
    missed: list[Miss] = field(default_factory=list)
    measures: Measures = field(default_factory=dict)
    measures_now: Measures = field(default_factory=dict)  # only where the source has changed under stored measures
    plain: dict[Item, Plain] = field(default_factory=dict)
    crisp_measures: Measures = field(default_factory=dict)
    truths: Measures = field(default_factory=dict)
    simpler: list[Simpler] = field(default_factory=list)
    rows_for: list[Example] = field(default_factory=list)
    rows_against: list[Example] = field(default_factory=list)

    @property
    def gains(self) -> dict[Item, float]:
        """What each condition adds to the confidence of the rule without it."""
        confidence, sides = self.measures.get("confidence"), {each.antecedent: each for each in self.simpler}
        found = {}
        for item in self.antecedent:
            without = sides.get(tuple(other for other in self.antecedent if other != item))
            if confidence is not None and without and without.confidence is not None:
                found[item] = confidence - without.confidence
        return found

    def __str__(self) -> str:
        from sqlfuzzy.analysis.wording import as_text

        return as_text(self)

    __repr__ = __str__

    def to_dict(self) -> dict[str, Any]:
        """The form of `--format json`."""
        from sqlfuzzy.analysis.wording import plain_rule, sentence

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
            "simpler": [each._asdict() | {"antecedent": _named(each.antecedent)} for each in self.simpler],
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
