"""The measures as the page presents them: which of them lead, how each is written, and what each means."""

from typing import NamedTuple

from sqlfuzzy.store.measures import headline
from sqlfuzzy.store.run import StoredRun


class Roles(NamedTuple):
    """The four measures that lead every view of a rule."""

    reach: str  # how much of the data it is about
    value: str  # the outcome where its conditions hold
    base: str  # the outcome in all the data
    strength: str  # the one against the other


_HELD_OUT = "holdout_"
# Each measure's style, which words.js knows how to write, and its meaning. "{}" is "rows" or "baskets".
_MEANINGS = {
    "support": ("share", "the share of all {} that meet both the conditions and the outcome"),
    "confidence": ("share", "how often the outcome holds where the conditions do"),
    "lift": ("ratio", "the confidence as a multiple of the base rate"),
    "conviction": ("number", "how many times more often the rule would fail by chance"),
    "coverage": ("share", "the share of all {} that meet the conditions"),
    "base_rate": ("share", "how often the outcome holds in all {}"),
    "count": ("count", "the {} that meet both the conditions and the outcome"),
    "leverage": ("number", "the support, less what chance would give"),
    "certainty": ("number", "how much of the way from the base rate to 100% the rule goes"),
    "jaccard": ("number", "of the {} that meet either side, the share that meet both"),
    "cosine": ("number", "the geometric mean of the confidences in both directions"),
    "kulczynski": ("number", "the mean of the confidences in both directions"),
    "odds_ratio": ("number", "the odds of the outcome with the conditions, over its odds without"),
    "zhang": ("number", "from −1, where the sides exclude each other, to 1"),
    "p_value": ("chance", "how likely chance alone is to give a rule this strong, among all that were tried"),
    "mean": ("amount", "the average where the conditions hold"),
    "base_mean": ("amount", "the average in all {}"),
    "weight": ("number", "what the rule adds to the model's score, times the degree to which it is met"),
    "difference": ("change", "the mean, less the base mean"),
}


def is_mean(run: StoredRun) -> bool:
    """Tells whether the run's outcome is the mean of a number."""
    return run.evidence.mean is not None


def roles(run: StoredRun) -> Roles:
    reach, value, strength = headline(run.evidence)
    return Roles(reach, value, "base_mean" if is_mean(run) else "base_rate", strength)


def described(run: StoredRun, units: str) -> dict[str, dict[str, str]]:
    """Returns the label, style and meaning of each of the run's measures."""
    found = {}
    for name in run.measures:
        style, meaning = _MEANINGS.get(name.removeprefix(_HELD_OUT), ("number", ""))
        if name == "count" and is_mean(run):
            meaning = "the {} that meet the conditions"
        if name.startswith(_HELD_OUT):
            meaning = "the same, on the {} that were set aside"
        label = name.replace("p_value", "p-value").replace("_", " ").capitalize()
        found[name] = {"label": label, "style": style, "meaning": meaning.format(units)}
    return found
