"""Least squares over two groups of records, from sums that the database gives."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlfuzzy.datasets.records import PRODUCT, Records
from sqlfuzzy.mining.findings.residuals import COLLINEAR, Residuals
from sqlfuzzy.mining.findings.significance import Moments
from sqlfuzzy.model.statistics import surprise
from sqlfuzzy.model.terms import Item

Segment = tuple[Item, ...]
_NO_COVERAGE = 1e-12


class Variable(NamedTuple):
    """A record's degree in a segment. With `only_a`, it is 0 throughout group b."""

    segment: Segment
    only_a: bool = False


CONSTANT, IN_A = Variable(()), Variable((), only_a=True)


class Slope(NamedTuple):
    """What one variable adds to a fit."""

    slope: float
    explained: float  # of the response's variance
    surprise: float  # minus the logarithm of the chance of such a slope


NO_SLOPE = Slope(0.0, 0.0, 0.0)


class GroupSums:
    """Means of products over both groups, where each group counts as much as it is worth as evidence."""

    def __init__(self, a: Records, b: Records, outcome: Item | None) -> None:
        self.a, self.b = Moments(a, PRODUCT), Moments(b, PRODUCT)
        self.groups = (self.a, self.b)
        self.sample_size = a.size.sample_size + b.size.sample_size
        self.share_of_a = a.size.sample_size / self.sample_size
        self.outcome = Variable((outcome,) if outcome else ())
        self._outcome_step = 1.0
        if outcome:
            self.fetch([(self.outcome.segment,), (self.outcome.segment, self.outcome.segment)])
            self._outcome_step = max(
                each.records.spreads({outcome: each.mean((outcome,))})[0].step for each in self.groups
            )

    def fetch(self, products: Iterable[tuple[Segment, ...]]) -> None:
        products = list(products)
        for each in self.groups:
            each.fetch(products)

    def prepare(self, segments: Sequence[Segment], pairs: Iterable[tuple[Segment, Segment]] = ()) -> None:
        """Fetches what a test of each segment needs, and the products of these pairs."""
        y = self.outcome.segment
        own = [product for each in segments for product in ((each,), (each, each), (each, y), (each, y, y))]
        self.fetch([*own, *pairs])
        for group in self.groups:
            group.fetch([(each, each) for each in segments], powers=[2])

    def product(self, first: Variable, second: Variable) -> float:
        total = self.share_of_a * self.a.mean(first.segment, second.segment)
        if not first.only_a and not second.only_a:
            total += (1 - self.share_of_a) * self.b.mean(first.segment, second.segment)
        return total

    def fit(self, variables: Iterable[Variable]) -> Residuals[Variable]:
        return Residuals(self.product, variables)

    def value(self, group: Moments, segment: Segment) -> float | None:
        """The outcome's mean in a segment of one group, or None if the group lacks the segment."""
        coverage = group.mean(segment)
        return group.mean(segment, self.outcome.segment) / coverage if coverage > _NO_COVERAGE else None

    def test(self, given: Residuals[Variable], variable: Variable, response: Variable) -> Slope:
        """The slope of the response, which is the outcome or `IN_A`, on a variable, beyond the given ones."""
        square, product = given.left(variable, variable), given.left(variable, response)
        if square <= COLLINEAR * self.product(variable, variable):
            return NO_SLOPE
        larger_share = max(self.share_of_a, 1 - self.share_of_a)
        if response == IN_A:
            noise, step = self.share_of_a * (1 - self.share_of_a), larger_share
        else:
            noise = max(self._outcome_variance(()), self._outcome_variance(variable.segment))
            step = self._outcome_step * (larger_share if variable.only_a else 1.0)
        size = self.sample_size / self._heaviness(variable.segment)
        return Slope(product / square, product**2 / square, surprise(size * product, size * square * noise, step))

    def _outcome_variance(self, segment: Segment) -> float:
        """The outcome's variance within a segment, in the group where it is larger."""
        y = self.outcome.segment
        variances = [0.0]
        for group in self.groups:
            if (value := self.value(group, segment)) is not None:
                variances.append(group.mean(segment, y, y) / group.mean(segment) - value**2)
        return max(variances)

    def _heaviness(self, segment: Segment) -> float:
        """How much less a segment's records are worth as evidence than the average record, by their weights."""
        ratios = [1.0]
        for group in self.groups:
            size = group.records.size
            if segment and group.mean(segment, segment) > _NO_COVERAGE:
                own = group.mean(segment, segment, power=2) / group.mean(segment, segment)
                ratios.append(own * size.sample_size / size.rows)
        return max(ratios)
