"""The facts that `explain` gathers about one rule."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlfuzzy.analysis.ranges import Plain
from sqlfuzzy.model.terms import MEAN, Item

Measures = Mapping[str, float | None]


class Miss(NamedTuple):
    """Why a rule was not found. `setting` is the keyword of `mine` that kept it out, if one did."""

    setting: str | None
    reason: str


@dataclass(frozen=True)
class Simpler:
    """The rule with some of its conditions, or none. Each of its three measures is an attribute too."""

    antecedent: tuple[Item, ...]
    rule: int | None  # its number, if the run has it
    measures: Measures

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["measures"][name]
        except KeyError:
            raise AttributeError(name) from None


class Example(NamedTuple):
    values: dict[str, Any]
    antecedent_degree: float
    consequent_degree: float


@dataclass
class Facts:
    """What is known of a rule. What needs the source is empty once that is gone."""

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
    def is_about_a_mean(self) -> bool:
        return self.consequent[0].side == MEAN

    @property
    def gains(self) -> dict[Item, float]:
        """What each condition adds to the confidence, or the mean, of the rule without it."""
        name = "mean" if self.is_about_a_mean else "confidence"
        values = {each.antecedent: each.measures[name] for each in self.simpler}
        found = {}
        for item in self.antecedent:
            whole, without = (
                self.measures.get(name),
                values.get(tuple(each for each in self.antecedent if each != item)),
            )
            if whole is not None and without is not None:
                found[item] = whole - without
        return found
