"""Tests rules on the records. The sums come from the database, and each is fetched once."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, partial
from math import exp, log, sqrt
from typing import NamedTuple

from sqlfuzzy.datasets.records import Records
from sqlfuzzy.engines.render import Sql
from sqlfuzzy.model.settings import TNorm
from sqlfuzzy.model.statistics import surprise
from sqlfuzzy.model.terms import Item

ALPHA = 0.05
MAX_CONDITIONS = 3
CHOICES_OF_A_CUT = 20  # the independent places that a fitted break point is worth having been chosen from
# A variable: the degree of a record in some items together.
Variable = tuple[Item, ...]


def possible_rules(items: Collection[Item], length: int) -> float:
    """How many rules with so many conditions these items can make."""
    by_length = [1.0] + [0.0] * length
    for terms in Counter(item.o for item in items if item.side in ("any", "antecedent")).values():
        for n in range(length, 0, -1):
            by_length[n] += by_length[n - 1] * terms
    return by_length[length] * max(1, sum(item.side in ("any", "consequent") for item in items))


class Test(NamedTuple):
    """The covariance of an antecedent and an outcome, and how it would vary if they were independent."""

    covariance: float
    variance: float
    step: float  # what one record may add to it

    @property
    def surprise(self) -> float:
        return surprise(self.covariance, self.variance, self.step)


def p_value(surprising: float, tried: float) -> float:
    """The chance of such a surprise among so many tries. The root is about what the bound gives away."""
    return min(1.0, exp(max(log(max(tried, 1)) - surprising - log(1 + surprising) / 2, -690)))


class Moments:
    """Means of products of variables. Ask for many at a time with `fetch`, as each call is a scan."""

    def __init__(self, records: Records, tnorm: TNorm) -> None:
        self.records = records
        self._degree = cache(partial(records.degree, tnorm=tnorm))
        self._macros = records.db.render.macros("datasets/powers")
        self._means: dict[tuple[tuple[Variable, ...], int], float] = {((), 1): 1.0}
        self._outcomes: dict[Item, tuple[float, float]] = {}
        self._mean_weight = records.size.total / records.size.rows

    def fetch(self, products: Iterable[tuple[Variable, ...]], powers: Iterable[int] = (1,)) -> None:
        """Fetches the means of these products, with each weight raised to each of the powers."""
        powers = list(powers) if self.records.weighted else [1]
        keys = dict.fromkeys((_key(product), power) for product in products for power in powers)
        missing = [key for key in keys if key not in self._means]
        if not missing:
            return
        items = (item for product, _ in missing for variable in product for item in variable)
        expressions = [self._weighed(self._product(product), power) for product, power in missing]
        self._means.update(zip(missing, self.records.means(items, expressions), strict=True))

    def mean(self, *product: Variable, power: int = 1) -> float:
        return self._means[_key(product), power if self.records.weighted else 1]

    def covariance(self, first: Variable, second: Variable) -> float:
        return self.mean(first, second) - self.mean(first) * self.mean(second)

    def correlation(self, first: Variable, second: Variable) -> float:
        variances = self.covariance(first, first) * self.covariance(second, second)
        return self.covariance(first, second) / sqrt(variances) if variances > 1e-40 else 0.0

    def prepare(self, rules: Collection[tuple[Variable, Item]]) -> None:
        """Fetches all that `test` needs for these rules."""
        outcomes = list(dict.fromkeys(right for _, right in rules if right not in self._outcomes))
        sides = [side for left, right in rules for side in (left, (right,))]
        self.fetch([*((side,) for side in sides), *((side, side) for side in sides), *((x, (y,)) for x, y in rules)])
        self.fetch([(), *((left,) for left, _ in rules), *((left, left) for left, _ in rules)], powers=(2, 3))
        central = [
            self._weighed(self._macros.central(item, self.mean((item,)), power), power)
            for item in outcomes
            for power in (2, 4)
        ]
        moments = self.records.means(outcomes, central)
        self._outcomes.update(zip(outcomes, zip(moments[::2], moments[1::2], strict=True), strict=True))

    def test(self, left: Variable, right: Item) -> Test:
        """The test of a rule. It allows for how little degrees vary, for outliers, and for the rule's own weights."""
        rows, coverage, (second, fourth) = self.records.size.rows, self.mean(left), self._outcomes[right]
        squares, own_squares = self.mean(power=2), self.mean(left, power=2)
        if second <= 0 or own_squares <= 0:
            return Test(0.0, 0.0, 0.0)
        spread = self.mean(left, left, power=2) - 2 * coverage * own_squares + coverage**2 * squares
        heaviness = max(1.0, self.mean(left, power=3) / own_squares * squares / self.mean(power=3))
        step = max(coverage, 1 - coverage) * heaviness * sqrt(max(fourth, 0) / second)
        return Test(self.covariance(left, (right,)), spread * second / squares / rows, step / rows)

    def _product(self, product: tuple[Variable, ...]) -> Sql:
        factors = [self._degree(variable) for variable in product] or [Sql("1")]
        if len(product) and product[0][0].side == "level":
            factors = [self._macros.centred(factor) for factor in factors]
        return self.records.db.render.join(factors, " * ")

    def _weighed(self, expression: Sql, power: int) -> Sql:
        return self._macros.weighed(expression, power - 1 if self.records.weighted else 0, self._mean_weight)


def _key(product: Iterable[Variable]) -> tuple[Variable, ...]:
    """A product in one order. A crisp variable is its own square."""
    variables = sorted((each for each in product if each), key=lambda variable: [item.item for item in variable])
    if len(variables) == 2 and variables[0] == variables[1] and all(item.definition.is_crisp for item in variables[0]):
        return (variables[0],)
    return tuple(variables)
