"""Why a run does not have a rule: each minimum, cap and constraint that it missed."""

from collections import Counter
from collections.abc import Iterator

from sqlfuzzy.analysis.facts import Facts, Miss
from sqlfuzzy.model.terms import TOLERANCE, Item, with_tolerance
from sqlfuzzy.store.run import StoredRun


def missed(run: StoredRun, rule: Facts, *, is_frequent: bool) -> list[Miss]:
    """The reasons why the run lacks the rule. `is_frequent` says whether the run has the itemset of both sides."""
    found = list(_constraints(run, rule.antecedent, rule.consequent))
    support, confidence = (
        rule.measures.get("coverage" if rule.is_about_a_mean else "support"),
        rule.measures.get("confidence"),
    )
    min_support, min_confidence = run.manifest.min_support, run.manifest.min_confidence
    top = run.settings.top
    minimum = f"the minimum of {min_support:.6g}{' that --top reached' if top else ''}"

    if not is_frequent and support is not None and support < with_tolerance(min_support):
        found.append(Miss("min_support", f"Its support, {_apart(support, min_support)}, is below {minimum}."))
    elif not is_frequent and not found and run.manifest.search == "guided":
        found.append(
            Miss("search", "The guided search did not find it promising. Give --min-support to count them all.")
        )
    elif not is_frequent and not found:
        found.append(Miss("min_support", f"When it was mined, its support was below {minimum}."))

    if confidence is not None and min_confidence is None:
        base_rate = rule.measures["base_rate"] or 0
        if confidence <= base_rate * (1 + TOLERANCE):
            reason = f"Its confidence, {confidence:.4g}, does not beat the base rate of {base_rate:.4g}."
            found.append(Miss("min_confidence", reason))
    elif confidence is not None and min_confidence is not None and confidence < with_tolerance(min_confidence):
        reason = f"Its confidence, {_apart(confidence, min_confidence)}, is below the minimum of {min_confidence:g}."
        found.append(Miss("min_confidence", reason))

    if top and not found:
        found.append(Miss("top", f"It is not among the best {top:,} by {run.settings.by}."))
    return found


def _constraints(run: StoredRun, antecedent: tuple[Item, ...], consequent: tuple[Item, ...]) -> Iterator[Miss]:
    settings, items = run.settings, antecedent + consequent
    for column, count in Counter(item.column for item in items).items():
        if count > 1:
            yield Miss(None, f"It has {count} terms of {column}, and terms of one column never share a rule.")
    if settings.taxonomy is not None:
        for name, ancestor in run.db.query("analysis/related", run=run, names=[item.column for item in items]):
            yield Miss("taxonomy", f"{name} is in the group {ancestor}, and so the two never share a rule.")
    if 0 < settings.max_length < len(items):
        yield Miss("max_length", f"It has {len(items)} items, and --max-length was {settings.max_length}.")
    if len(consequent) > (max_consequent := settings.max_consequent or len(consequent)):
        yield Miss(
            "max_consequent", f"It concludes {len(consequent)} items, and --max-consequent was {max_consequent}."
        )

    if settings.mean is not None:
        return
    not_left = [item for item in antecedent if item.side not in ("any", "antecedent")]
    not_right = [item for item in consequent if item.side not in ("any", "consequent")]
    if settings.target is None:
        yield from (Miss("consequent_only", f"--consequent-only kept {item.column} to the right.") for item in not_left)
        yield from (Miss("antecedent_only", f"--antecedent-only kept {item.column} to the left.") for item in not_right)
    elif not_left or not_right:
        yield Miss("target", f"The run has only rules from other columns to its target, {settings.target}.")


def _apart(value: float, minimum: float) -> str:
    """The value, with enough digits to tell it from the minimum."""
    digits = next((n for n in range(4, 12) if f"{value:.{n}g}" != f"{minimum:.{n}g}"), 12)
    return f"{value:.{digits}g}"
