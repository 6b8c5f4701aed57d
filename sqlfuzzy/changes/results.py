"""What `compare`, `recheck` and `refresh` give back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlfuzzy.model.records import Results, Rule, in_words
from sqlfuzzy.model.terms import Item

Status = Literal["holds", "stronger", "weaker", "gone", "new", "replaced"]


class Group(NamedTuple):
    """One side of a comparison."""

    condition: str | None  # None is all other rows
    rows: int
    value: float | None  # the outcome's rate or mean


class Part(NamedTuple):
    """A segment within one group."""

    coverage: float
    value: float | None  # None without an outcome, or where the group lacks the segment


@dataclass(frozen=True)
class Difference:
    """A finding of `compare`: a segment that is commoner in one group, or whose outcome differs between them."""

    antecedent: tuple[Item, ...]
    p_value: float
    a: Part
    b: Part
    kind: Literal["rate", "mix", "both"] = "mix"  # which differs clearly: its outcome, its size, or both
    # With an outcome: what the segment's own outcome and its size each add to a's value minus b's.
    rate_effect: float | None = None
    mix_effect: float | None = None
    share: float | None = None  # their sum over the whole difference, if that is clear

    COLUMNS = (
        "antecedent",
        "kind",
        "a_coverage",
        "a_value",
        "b_coverage",
        "b_value",
        "rate_effect",
        "mix_effect",
        "share",
        "p_value",
    )

    @property
    def effect(self) -> float:
        return (self.rate_effect or 0.0) + (self.mix_effect or 0.0)

    def flat(self) -> tuple[Any, ...]:
        effects = (self.rate_effect, self.mix_effect, self.share)
        return (in_words(self.antecedent), self.kind, *self.a, *self.b, *effects, self.p_value)

    def __str__(self) -> str:
        return f"{in_words(self.antecedent)} ({self.kind}: {self.a.coverage:.1%} of a, {self.b.coverage:.1%} of b)"


@dataclass(frozen=True)
class Comparison:
    """How group a differs from group b."""

    a: Group
    b: Group
    unit: str  # row or basket
    outcome: Item | None
    p_value: float | None  # of the difference in the outcome as a whole
    findings: Results[Difference]
    notes: Sequence[str]
    reversal: bool = False  # the whole moves against its parts


@dataclass(frozen=True)
class RuleChange:
    """A rule, and what has become of it."""

    rule: Rule  # as the earlier run has it; for a new finding, as the refreshed one does
    status: Status
    now: Mapping[str, float | None]  # its measures now; empty if the refreshed run lacks the rule
    p_value: float | None = None  # of the change, corrected for the number of rules
    number: int | None = None  # in the refreshed run

    def __str__(self) -> str:
        return f"{self.status}: {self.rule.sentence}"


class Unseen(NamedTuple):
    """Values in a column that the run's terms never saw."""

    column: str
    kind: Literal["values", "below", "above"]
    rows: int  # or baskets' lines
    values: Sequence[str | float]  # the commonest of them, or else the bound that they pass and how far they reach


class ModelChange(NamedTuple):
    """A model as a whole, and what has become of it."""

    status: Status
    before: Mapping[str, float | None]
    now: Mapping[str, float | None]
    p_value: float


@dataclass(frozen=True)
class Recheck:
    """A run's rules, measured on other records."""

    run: str
    rows: int
    unit: str
    rules: Results[RuleChange]
    unseen: Sequence[Unseen]
    notes: Sequence[str]
    model: ModelChange | None = None

    @property
    def has_gone(self) -> bool:
        """Whether a rule is gone or, for a model, the model as a whole."""
        return self.model.status == "gone" if self.model else any(each.status == "gone" for each in self.rules)


def rule_changes(changes: Sequence[RuleChange], measures: Sequence[str]) -> Results[RuleChange]:
    """Returns the changes as a table that has each of these measures before and now."""

    def flat(each: RuleChange) -> tuple[Any, ...]:
        rule = each.rule
        before = [None if each.status == "new" else rule.measures[name] for name in measures]
        sides = (in_words(rule.antecedent), in_words(rule.consequent))
        return (rule.rule, *sides, each.status, *before, *map(each.now.get, measures), each.p_value)

    now = [f"now_{name}" for name in measures]
    return Results(["rule", "antecedent", "consequent", "status", *measures, *now, "change_p_value"], changes, flat)
