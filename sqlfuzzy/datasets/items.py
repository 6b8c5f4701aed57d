"""Numbers the items."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Settings
from sqlfuzzy.model.terms import MEAN, Attribute, Item, Target, Term

_FALSE = {"false", "0", "0.0", "no", "n", "f"}
_CLEARLY_RARER = 0.35


def make_items(attributes: Sequence[Attribute], settings: Settings, target: Target | None) -> list[Item]:
    """An item for each term of each attribute, with the side of a rule that it may stand on."""
    known = [attribute.name for attribute in attributes]
    left = names.resolve_list("mined column", settings.antecedent_only, known)
    right = names.resolve_list("mined column", settings.consequent_only, known)
    if target and (right or target.column in left):
        raise InputError("The outcome is alone on the right side, so the options for sides contradict it.")
    if both := [name for name in left if name in right]:
        raise InputError(f"The column {both[0]!r} cannot be kept to both sides of a rule.")

    items: list[Item] = []
    for o, attribute in enumerate(attributes, 1):
        name, wanted = attribute.name, None
        if target and target.column == name and target.term is not None:
            wanted = names.resolve_term(target.term, [term.name for term in attribute.terms], name)
        for term in attribute.terms:
            if target and target.column == name and target.is_mean:
                side = MEAN
            elif target and target.column == name:
                side = "consequent" if wanted in (None, term.name) else "none"
            elif target or name in left:
                side = "antecedent"
            else:
                side = "consequent" if name in right else "any"
            items.append(Item(len(items) + 1, o, name, with_threshold(term, settings.threshold), side))
    return items


def with_threshold(term: Term, threshold: float) -> Term:
    """The term with --threshold as its w, unless it has its own."""
    return replace(term, threshold=threshold) if threshold and term.threshold is None and not term.is_crisp else term


def is_false(item: Item) -> bool:
    """Whether the item says that something is not so."""
    return item.definition.shape == "values" and item.term.casefold() in _FALSE


def worth_concluding(supports: Mapping[Item, float]) -> list[Item]:
    """Those terms of one column that a finding should be about, given each one's support.

    Nobody asks what makes a number middling, or a skewed one small, or what leads to the usual one of two outcomes.
    """
    items = [item for item in supports if item.definition.shape != "missing"] or list(supports)
    if len(items) == 2 and all(item.definition.is_crisp for item in items):
        rarer = min(items, key=supports.__getitem__)
        if supports[rarer] < _CLEARLY_RARER * sum(supports[item] for item in items):
            return [rarer]
        return [item for item in items if not is_false(item)] or items
    if any(item.term == "very high" for item in items):  # of delays, costs and the like, the large ones matter
        items = [item for item in items if not item.term.startswith("low")]
    return [item for item in items if not item.term.startswith("medium")] or items
