"""Numbers the items."""

from collections.abc import Sequence
from dataclasses import replace

from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Settings
from sqlfuzzy.model.terms import Attribute, Item, Target, Term


def make_items(attributes: Sequence[Attribute], settings: Settings, target: Target | None) -> list[Item]:
    """An item for each term of each attribute, with the side of a rule that it may stand on."""
    known = [attribute.name for attribute in attributes]
    left = names.resolve_list("mined column", settings.antecedent_only, known)
    right = names.resolve_list("mined column", settings.consequent_only, known)
    if target and (right or target.column in left):
        raise InputError("--target puts its column alone on the right side, so the options for sides contradict it.")
    if both := [name for name in left if name in right]:
        raise InputError(f"The column {both[0]!r} cannot be kept to both sides of a rule.")

    items: list[Item] = []
    for o, attribute in enumerate(attributes, 1):
        name, wanted = attribute.name, None
        if target and target.column == name and target.term is not None:
            wanted = names.resolve("term", target.term, [term.name for term in attribute.terms], f"of {name}")
        for term in attribute.terms:
            if target and target.column == name:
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
