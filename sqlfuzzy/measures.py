"""The measures of a rule, as SQL. sql/measures.sql.j2 defines them."""

from typing import NamedTuple

from sqlfuzzy.render import Renderer, Sql


class Evidence(NamedTuple):
    """What the measures need beside a rule's three supports."""

    total: float  # the rows, or the sum of their weights
    sample_size: float
    tried: float  # rules
    under_product: bool


def measures(render: Renderer, evidence: Evidence, support: Sql, antecedent: Sql, consequent: Sql) -> dict[str, Sql]:
    found = render.exports("measures", s=support, x=antecedent, y=consequent, **evidence._asdict())
    return dict(found.measures)


def stored_measures(render: Renderer, evidence: Evidence) -> dict[str, Sql]:
    """The measures of `r`, a row of <run>_rule_keys."""
    return measures(render, evidence, Sql("r.support"), Sql("r.antecedent_support"), Sql("r.consequent_support"))
