"""The measures of a rule, as SQL. sql/measures.sql.j2 defines them."""

from collections.abc import Mapping

from sqlfuzzy.engines.render import Ident, Renderer, Sql
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.manifest import Evidence

# Where these are NULL they are infinite.
UNBOUNDED = ("conviction", "odds_ratio")


def effective_size(total: float, squares: float) -> float:
    """Kish's, from the sums of the weights and of their squares. Survey weights must not pass for more evidence."""
    return float(total) ** 2 / float(squares)


def measures(render: Renderer, evidence: Evidence, support: Sql, antecedent: Sql, consequent: Sql) -> dict[str, Sql]:
    found = render.exports("store/measures", s=support, x=antecedent, y=consequent, **vars(evidence))
    return dict(found.measures)


def stored_measures(render: Renderer, evidence: Evidence, holdout: Ident | None = None) -> dict[str, Sql]:
    """The measures of `r`, a row of <run>_rule_keys."""
    found = measures(render, evidence, *_supports("r"))
    if holdout is not None:
        held = measures(render, evidence, *_supports("h"))
        for name in ("support", "confidence", "lift"):
            found[f"holdout_{name}"] = render("mining/holdout/measure", measure=held[name], holdout=holdout)
    return found


def merit(render: Renderer, evidence: Evidence, known: Mapping[str, Sql], name: str) -> Sql:
    """A measure in a form that is never NULL, and higher for a better rule."""
    name = names.resolve("measure", name.replace("-", "_"), known)
    if name == "p_value" and not evidence.under_product:
        raise InputError("Under this t-norm only the short list and `explain` have p-values. Mine under product.")
    return render("store/merit", measure=known[name], unbounded=name in UNBOUNDED, is_chance=name == "p_value")


def check_measure(render: Renderer, name: str, *, holdout: bool = False) -> None:
    """Refuses an unknown name before any work is done."""
    evidence = Evidence(1.0, 1.0, 1.0, under_product=True)
    merit(render, evidence, stored_measures(render, evidence, Ident("holdout") if holdout else None), name)


def _supports(alias: str) -> list[Sql]:
    return [Sql(f"{alias}.{side}support") for side in ("", "antecedent_", "consequent_")]
