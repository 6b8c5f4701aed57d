"""The measures of a rule, as SQL. sql/measures.sql.j2 defines them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlfuzzy.engines.database import Database
from sqlfuzzy.engines.render import Ident, Renderer, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.manifest import Evidence, MeanScale

# Where these are NULL they are infinite.
UNBOUNDED = ("conviction", "odds_ratio")
_ROWS_IN_A_UNION = 200


class RuleCounts(NamedTuple):
    """What the measures of a rule X ⇒ Y follow from."""

    support: float  # of X ∪ Y
    antecedent_support: float
    consequent_support: float
    sample_size: float


def headline(evidence: Evidence) -> tuple[str, str, str]:
    """The three measures that sum a rule up: how common it is, what it concludes, and how that compares."""
    return ("coverage", "mean", "difference") if evidence.mean else ("support", "confidence", "lift")


def stored_measures(render: Renderer, evidence: Evidence, holdout: Ident | None = None) -> dict[str, Sql]:
    """The measures of `r`, a row of <run>_rule_keys, by name."""
    found = _measures(render, evidence, "r")
    if holdout is not None:
        held = _measures(render, evidence, "h")
        for name in headline(evidence):
            found[f"holdout_{name}"] = render("store/holdout_measure", measure=held[name], holdout=holdout)
    return found


def measures_of(db: Database, evidence: Evidence, rules: Sequence[RuleCounts]) -> list[dict[str, float | None]]:
    """The measures of rules that need not be stored, by name."""
    measures = stored_measures(db.render, replace(evidence, by_rule=True))
    return [
        dict(zip(measures, row, strict=True))
        for batch in chunks(rules, _ROWS_IN_A_UNION)
        for row in db.query("store/measures_of", measures=measures, rules=batch)
    ]


def merit(render: Renderer, evidence: Evidence, known: Mapping[str, Sql], name: str) -> Sql:
    """A measure in a form that is never NULL, and higher for a better rule."""
    name = names.resolve("measure", name.replace("-", "_"), known)
    if name == "p_value" and not evidence.under_product:
        raise InputError("Under this t-norm only the short list and `explain` have p-values. Mine under product.")
    return render("store/merit", measure=known[name], unbounded=name in UNBOUNDED, is_chance=name == "p_value")


def check_measure(render: Renderer, name: str, *, holdout: bool = False, mean: bool = False) -> None:
    """Refuses an unknown name before any work is done."""
    evidence = Evidence(1.0, 1.0, 1.0, under_product=True, mean=MeanScale(0.0, 1.0, 1.0, 1.0) if mean else None)
    merit(render, evidence, stored_measures(render, evidence, Ident("holdout") if holdout else None), name)


def _measures(render: Renderer, evidence: Evidence, alias: str) -> dict[str, Sql]:
    s, x, y = (Sql(f"{alias}.{side}support") for side in ("", "antecedent_", "consequent_"))
    sample_size = Sql(f"{alias}.sample_size") if evidence.by_rule else evidence.sample_size
    return dict(
        render.exports(
            "store/mean_measures" if evidence.mean else "store/measures",
            s=s,
            x=x,
            y=y,
            evidence=evidence,
            sample_size=sample_size,
        ).measures
    )
