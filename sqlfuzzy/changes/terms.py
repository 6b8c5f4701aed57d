"""A run's terms, as the spec for mining it again."""

from collections import defaultdict
from dataclasses import replace

from sqlfuzzy.datasets.materialized import is_category
from sqlfuzzy.model import names
from sqlfuzzy.model.terms import Attribute, Term
from sqlfuzzy.store.run import StoredRun


def kept_terms(run: StoredRun) -> list[Attribute] | None:
    """Returns a spec that gives the run's terms again, and a term for any new category or item."""
    terms: dict[str, list[Term]] = defaultdict(list)
    for item in run.all_items:
        terms[item.column].append(item.definition)
    if run.manifest.kind == "baskets":
        return _of_baskets(run, terms)
    kept = []
    for attribute in run.manifest.attributes:
        its = terms[attribute.name]
        # Format 1 did not store which columns have a term for every value.
        is_open = attribute.mode == "categories" or (run.entry.format_version == 1 and all(map(is_category, its)))
        if is_open:
            kept.append(replace(attribute, mode="categories", terms=tuple(x for x in its if not is_category(x))))
        elif its:
            kept.append(replace(attribute, terms=tuple(its)))
    return kept


def _of_baskets(run: StoredRun, terms: dict[str, list[Term]]) -> list[Attribute] | None:
    """Only quantities have terms to keep. The spec's entry for them, or the automatic one, serves new items."""
    quantity = run.settings.quantity
    if quantity is None:
        return None
    given = run.manifest.spec or (Attribute(quantity, quantity, mode="auto"),)
    entries = {entry.name: entry for entry in given}
    default = entries.get(names.find(quantity, entries) or "")
    own_columns = names.resolve_list(
        "column", run.settings.basket_columns, [x.name for x in run.manifest.relation.columns]
    )
    for name, its in terms.items():
        entry = entries.get(name, default)
        if entry and entry.mode == "auto" and name not in own_columns:
            entries[name] = Attribute(name, name, terms=tuple(its))
    return list(entries.values())
