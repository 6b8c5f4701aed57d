"""Chooses findings one at a time, each for what the earlier ones leave unexplained. It is forward regression."""

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import combinations
from math import log, sqrt

from sqlfuzzy.mining.findings.contenders import Contender
from sqlfuzzy.mining.findings.residuals import Residuals
from sqlfuzzy.mining.findings.significance import ALPHA, Moments, Test, Variable
from sqlfuzzy.mining.findings.twins import MIN_CORRELATION, Twins
from sqlfuzzy.model.terms import MEAN, Item

# A condition must move a rate by this share of the way to 0 or 1, whichever is nearer; or a mean by so many deviations.
MIN_GAIN, MIN_SHIFT = 0.2, 0.1
CONDITION_PENALTY = 0.8  # on the variance that a rule explains, for each condition after the first
MEAN_CONDITION_PENALTY = 0.65  # causes of a number tend to add up, and two of them read better apart
MIN_SURPRISE_LEFT = 5.5  # of what a finding adds to the earlier ones
MIN_EFFECT_LEFT = 0.3  # of its effect when read alone
MAX_CORRELATION = 0.75  # with an earlier finding's antecedent
MAX_CORRELATION_IN_SAME_COLUMNS = 0.25
BROAD = 0.02  # with no outcome, a rule that covers less is held back: small groups are often alike by construction
INCUMBENT_BONUS = 4.0  # on the score of a finding of the run that is being refreshed
TERM_RESTATES, COLUMN_RESTATES = 0.85, 0.94  # correlations with the outcome


class Selection:
    """The choice of findings among contenders that are true when read alone."""

    def __init__(self, moments: Moments, twins: Twins, *, has_outcome: bool, repeats: float) -> None:
        self.moments, self.twins, self.has_outcome, self.repeats = moments, twins, has_outcome, repeats
        self.chosen: list[Contender] = []
        self.restating: list[Contender] = []  # those among the chosen whose column all but restates the outcome
        self.plain_columns: list[int] = []  # twins that rules were found between, one of each group
        self._residuals: dict[object, Residuals[Variable]] = defaultdict(lambda: Residuals(moments.covariance))
        self._topics: dict[Item, object] = {}

    def earns_its_conditions(self, rule: Contender, choices: int) -> bool:
        """Whether it clearly beats the base rate, and each version with one condition less."""
        moments, outcome = self.moments, (rule.right,)
        test, coverage, base = moments.test(rule.left, rule.right), moments.mean(rule.left), moments.mean(outcome)
        for parent in [(), *rule.parents]:
            share, before = coverage / moments.mean(parent), moments.mean(parent, outcome) / moments.mean(parent)
            gain = self._sign(rule) * (moments.mean(rule.left, outcome) / coverage - before)
            if gain < self._min_gain(rule.right, before) or share >= 1:
                return False
            local = 1.0 if rule.right.side == MEAN else max(before * (1 - before) / (base * (1 - base)), 0.25)
            within = Test(coverage * gain, test.variance * local * (1 - share) / (1 - coverage), test.step)
            if parent and within.surprise / self.repeats < log(choices / ALPHA) - 1:
                return False
        return True

    def choose(
        self,
        contenders: list[Contender],
        length: int,
        is_fixed: Callable[[Contender], bool],
        incumbents: Collection[Contender],
    ) -> None:
        """`is_fixed` tells whether a rule's column is known to fix its outcome. `incumbents` are favoured."""
        self._set_topics(contenders)
        waiting = list(contenders)
        while len(self.chosen) < length:
            scores = {rule: score for rule in waiting if (score := self._score(rule)) > 0}
            if not scores:
                break
            best = max(
                scores,
                key=lambda rule: (round(scores[rule] * (INCUMBENT_BONUS if rule in incumbents else 1), 9), -rule.rule),
            )
            waiting = [rule for rule in scores if rule != best]
            if self.has_outcome and self._restates(best, is_fixed):
                # It would leave nothing to explain, so the others are chosen as if its column were not there.
                self.chosen.append(best)
                self.restating.append(best)
                waiting = [
                    rule for rule in waiting if all(item.o not in self.twins.of(best.left[0].o) for item in rule.left)
                ]
            elif self._copies_another(best, contenders):
                continue
            elif not self._has_twins(best) and not any(self._restates_finding(best, other) for other in self.chosen):
                self._add(best, waiting)

    def effect(self, rule: Contender) -> float:
        """How far the rule moves its outcome from the base, when read alone."""
        return abs(self.moments.covariance(rule.left, (rule.right,))) / self.moments.mean(rule.left)

    def _set_topics(self, contenders: list[Contender]) -> None:
        """Sets what findings must add to each other about: a column, or one of its three or more categories."""
        by_column = defaultdict(set)
        for rule in contenders:
            by_column[rule.right.o].add(rule.right)
        for o, items in by_column.items():
            two_cover_all = len(items) == 2 and sum(self.moments.mean((item,)) for item in items) > 0.999
            for item in items:
                apart = self.has_outcome and item.definition.is_crisp and not two_cover_all
                self._topics[item] = item if apart else o

    def _sign(self, rule: Contender) -> int:
        return -1 if rule.right.side == MEAN and self.moments.covariance(rule.left, (rule.right,)) < 0 else 1

    def _min_gain(self, outcome: Item, before: float) -> float:
        if outcome.side == MEAN:
            return MIN_SHIFT * sqrt(self.moments.covariance((outcome,), (outcome,)))
        return max(MIN_GAIN * min(before, 1 - before), 1e-9)

    def _score(self, rule: Contender) -> float:
        """The share of its outcome's variance that the rule adds to what is explained, or 0 if that is too little."""
        moments, left, right = self.moments, rule.left, (rule.right,)
        residuals = self._residuals[self._topics[rule.right]]
        variance, unexplained = residuals.left(left, left), residuals.left(right, right)
        whole_variance, outcome_variance = moments.covariance(left, left), moments.covariance(right, right)
        if variance <= 1e-6 * whole_variance or unexplained <= 1e-6 * outcome_variance:
            return 0.0
        covariance = self._sign(rule) * residuals.left(left, right)
        slope, slope_alone = covariance / variance, abs(moments.covariance(left, right)) / whole_variance
        if slope < max(MIN_EFFECT_LEFT * slope_alone, self._min_gain(rule.right, moments.mean(right)) / 2):
            return 0.0
        alone = moments.test(left, rule.right)
        left_over = Test(
            covariance, alone.variance * variance / whole_variance * unexplained / outcome_variance, alone.step
        )
        if left_over.surprise / self.repeats < MIN_SURPRISE_LEFT and variance < 0.99 * whole_variance:
            return 0.0
        breadth = 1.0 if self.has_outcome else sqrt(min(1.0, moments.mean(left) / BROAD))
        penalty = MEAN_CONDITION_PENALTY if rule.right.side == MEAN else CONDITION_PENALTY
        return covariance * slope / outcome_variance * breadth * penalty ** (len(left) - 1)

    def _restates(self, rule: Contender, is_fixed: Callable[[Contender], bool]) -> bool:
        """Whether the rule's one column all but gives the whole outcome, and not just one class of several."""
        if len(rule.left) > 1:
            return False
        is_whole = self._topics[rule.right] == rule.right.o or len(self._topics) == 1
        is_sharp = abs(self.moments.correlation(rule.left, (rule.right,))) >= TERM_RESTATES
        is_alike = self.twins.likeness(rule.left[0].o, rule.right.o) >= COLUMN_RESTATES
        return (is_whole and is_sharp) or is_fixed(rule) or is_alike

    def _copies_another(self, rule: Contender, contenders: list[Contender]) -> bool:
        """Whether it names a copy of a column, where another contender names the column itself."""
        originals = {self.twins.original(item.o) for item in rule.left}
        return originals != {item.o for item in rule.left} and any(
            other.right == rule.right and {item.o for item in other.left} == originals for other in contenders
        )

    def _has_twins(self, rule: Contender) -> bool:
        if any(second.o in self.twins.of(first.o) for first, second in combinations(rule.left, 2)):
            return True
        twins = self.twins.of(rule.right.o)
        if self.has_outcome or not any(item.o in twins for item in rule.left):
            return False
        if min(twins) not in self.plain_columns:
            self.plain_columns.append(min(twins))
        return True

    def _restates_finding(self, rule: Contender, other: Contender) -> bool:
        """Whether a rule repeats an earlier finding: with other terms, in reverse, or in a twin's words."""
        if other in self.restating:
            return False
        ours, theirs = ({min(self.twins.of(item.o)) for item in each.left} for each in (rule, other))
        if not self.has_outcome:
            our_outcome, their_outcome = (min(self.twins.of(each.right.o)) for each in (rule, other))
            if our_outcome in theirs | {their_outcome} and ours & (theirs | {their_outcome}):
                return True
            shares_an_item = not {*rule.left, rule.right}.isdisjoint({*other.left, other.right})
            sharpness = min(self.moments.correlation(each.left, (each.right,)) for each in (rule, other))
            if shares_an_item and sharpness >= MIN_CORRELATION:  # all their sides are about the same rows
                return True
        if self._topics[rule.right] != self._topics[other.right]:
            return False
        correlation = self.moments.correlation(rule.left, other.left)
        if ours != theirs:
            return abs(correlation) > MAX_CORRELATION
        # "Low lowers it" mirrors "high raises it".
        opposed = (rule.right != other.right) != (self._sign(rule) != self._sign(other))
        is_ordered = all(item.definition.shape in ("rising", "falling", "between") for item in rule.left + other.left)
        return (
            correlation > MAX_CORRELATION_IN_SAME_COLUMNS or correlation < -MAX_CORRELATION or (opposed and is_ordered)
        )

    def _add(self, rule: Contender, waiting: list[Contender]) -> None:
        """Takes a finding, and regresses it out of the topics that it bears on."""
        self.chosen.append(rule)
        removed = [(self._topics[rule.right], rule.left)]
        if not self.has_outcome:
            # It explains its conditions too, which keeps out what merely follows from two findings.
            removed += [(item.o, (rule.right,)) for item in rule.left]
        sides: dict[object, list[Variable]] = defaultdict(list)
        for each in waiting:
            sides[self._topics[each.right]] += [each.left, (each.right,)]
        removed = [(topic, variable) for topic, variable in removed if topic in sides]
        self.moments.fetch(
            (variable, other) for topic, variable in removed for other in sides[topic] + self._residuals[topic].removed
        )
        for topic, variable in removed:
            self._residuals[topic].remove(variable)
