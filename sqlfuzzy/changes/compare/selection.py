"""Chooses the findings of a comparison one at a time, each for what the earlier ones leave unexplained."""

from collections.abc import Collection, Sequence
from math import log, sqrt
from typing import Literal, NamedTuple

from sqlfuzzy.changes.compare.regression import CONSTANT, IN_A, GroupSums, Segment, Variable
from sqlfuzzy.mining.findings.significance import ALPHA, CHOICES_OF_A_CUT, MAX_CONDITIONS, p_value, possible_rules
from sqlfuzzy.model.terms import Item

MAX_FINDINGS = 7
CONDITION_PENALTY = 0.8  # on a score, for each condition after the first
MIN_SURPRISE_LEFT = 6.0  # of what a finding adds to the others
MIN_EFFECT_LEFT = 0.3  # of its effect when read alone
MIN_RATIO = 1.25  # without an outcome: how much commoner a finding is in one group
DOMINANT = 0.6  # without one: the share of the variance of the group that one condition explains
MIN_SHARE = 0.08  # with an outcome: of the whole difference, or of the largest finding's effect if that is more
MAX_CORRELATION, MAX_CORRELATION_IN_SAME_COLUMNS = 0.75, 0.25
# Of two segments that mirror each other, this picks the one with the higher outcome or the larger ratio.
MIRROR_BONUS = 1.2


class Claim(NamedTuple):
    """That the groups differ in a segment's outcome, which is its rate, or in its size, which is their mix."""

    segment: Segment
    kind: Literal["rate", "mix"]


class Verdict(NamedTuple):
    """How well the records bear a claim out, given other claims."""

    effect: float  # on a's value minus b's; without an outcome, on the chance of being in a
    score: float  # ranks the claims of one kind
    surprise: float


def parents(segment: Segment) -> list[Segment]:
    """Returns the segment without each condition in turn, if it has several."""
    return [tuple(other for other in segment if other != item) for item in segment if len(segment) > 1]


def variables(claims: Collection[Claim]) -> list[Variable]:
    """Returns what the outcome is regressed on: the group, each segment, and each segment's own change of rate."""
    changes = [Variable(each.segment, only_a=True) for each in claims if each.kind == "rate"]
    return [CONSTANT, IN_A, *(Variable(each.segment) for each in claims), *changes]


class Judge:
    """Tests claims. `conditions` are all the items that a segment could have had."""

    def __init__(self, sums: GroupSums, conditions: Collection[Item]) -> None:
        self.sums = sums
        self.has_outcome = bool(sums.outcome.segment)
        self.kinds: list[Literal["rate", "mix"]] = ["rate", "mix"] if self.has_outcome else ["mix"]
        self._condition_count = len(conditions)
        self._segments = {
            n: possible_rules(conditions, n) / max(1, sum(item.side == "any" for item in conditions))
            for n in range(1, MAX_CONDITIONS + 1)
        }

    def verdict(self, claim: Claim, given: Collection[Claim] = ()) -> Verdict:
        """Tests what a claim adds to the given ones."""
        sums, segment = self.sums, claim.segment
        if claim.kind == "rate":
            fit = sums.fit([*variables(given), Variable(segment)])
            change = sums.test(fit, Variable(segment, only_a=True), sums.outcome)
            coverage = (sums.a.mean(segment) + sums.b.mean(segment)) / 2
            return Verdict(change.slope * coverage, change.explained, change.surprise)

        others = [each for each in given if each.segment != segment]
        sizes = sums.fit([CONSTANT, *(Variable(each.segment) for each in others)])
        size = sums.test(sizes, Variable(segment), IN_A)
        if not self.has_outcome:
            is_rarer_side = sums.a.mean(segment) + sums.b.mean(segment) < 1
            return Verdict(size.slope, size.explained * (MIRROR_BONUS if is_rarer_side else 1), size.surprise)
        outcome = sums.test(sums.fit(variables(others)), Variable(segment), sums.outcome)
        if not size.surprise or not outcome.surprise:
            return Verdict(0.0, 0.0, 0.0)
        effect = outcome.slope * sizes.left(Variable(segment), IN_A) / sizes.left(IN_A, IN_A)
        score = abs(effect) * (MIRROR_BONUS if outcome.slope > 0 else 1)
        return Verdict(effect, score, min(size.surprise, outcome.surprise))

    def p_value(self, claim: Claim) -> float:
        """The p-value of a claim read alone, corrected for all that could have been made, in either direction."""
        tried = 2 * len(self.kinds) * MAX_CONDITIONS * self._segments[len(claim.segment)]
        tried *= CHOICES_OF_A_CUT ** sum(item.definition.fitted for item in claim.segment)
        return p_value(self.verdict(claim).surprise, tried)

    def is_true_alone(self, claim: Claim) -> bool:
        """Whether a claim beats chance, and its segment's own figures show what it says."""
        sums, segment = self.sums, claim.segment
        if self.p_value(claim) > ALPHA:
            return False
        if not self.has_outcome:
            smaller, larger = sorted(group.mean(segment) for group in sums.groups)
            return larger >= MIN_RATIO * smaller
        if claim.kind == "mix":
            return True
        # Where a segment stood still and the rest moved, the finding is the rest.
        in_a, in_b = (sums.value(group, segment) for group in sums.groups)
        if in_a is None or in_b is None:
            return False
        excess = self.verdict(claim).effect / ((sums.a.mean(segment) + sums.b.mean(segment)) / 2)
        return abs(in_a - in_b) > abs(in_a - in_b - excess)

    def earns_its_conditions(self, claim: Claim) -> bool:
        """Whether a claim clearly adds to each version of it that has one condition less."""
        alone = self.verdict(claim)
        for parent in parents(claim.segment):
            added = self.verdict(claim, [Claim(parent, claim.kind)])
            if added.surprise < log(self._condition_count / ALPHA) - 1 or not _keeps_its_effect(added, alone):
                return False
        return True

    def choose(self, segments: Sequence[Segment]) -> list[Claim]:
        """Returns the claims about these segments that are true alone, and each add something to the others."""
        sums = self.sums
        sums.prepare(segments)
        waiting = [Claim(segment, kind) for segment in segments for kind in self.kinds]
        waiting = [claim for claim in waiting if self.is_true_alone(claim)]
        pairs = [(claim.segment, parent) for claim in waiting for parent in parents(claim.segment)]
        sums.prepare([parent for _, parent in pairs], pairs)
        waiting = [claim for claim in waiting if self.earns_its_conditions(claim)]

        chosen: list[Claim] = []
        dominant: list[Claim] = []
        while len(dominant) + len(chosen) < MAX_FINDINGS:
            verdicts = {claim: self.verdict(claim, chosen) for claim in waiting}
            waiting = [claim for claim in waiting if self._adds(claim, verdicts[claim], chosen)]
            if not waiting:
                break
            best = self._best(waiting, verdicts)
            if self._all_but_gives_the_group(best):
                # It would leave nothing to explain, so the others are chosen as if its column were not there.
                dominant.append(best)
                waiting = [claim for claim in waiting if all(item.o != best.segment[0].o for item in claim.segment)]
                continue
            sums.fetch((best.segment, claim.segment) for claim in waiting)
            chosen.append(best)
            waiting = [claim for claim in waiting if claim != best and not self._restates(claim, best)]
        return dominant + self._without_spare(chosen)

    def _all_but_gives_the_group(self, claim: Claim) -> bool:
        if self.has_outcome or len(claim.segment) > 1:
            return False
        centred = self.sums.fit([CONSTANT])
        explained = self.sums.test(centred, Variable(claim.segment), IN_A).explained
        return explained > DOMINANT * centred.left(IN_A, IN_A)

    def _adds(self, claim: Claim, verdict: Verdict, others: Collection[Claim]) -> bool:
        if verdict.surprise < MIN_SURPRISE_LEFT or not _keeps_its_effect(verdict, self.verdict(claim)):
            return False
        if not self.has_outcome:
            return True
        y = self.sums.outcome.segment
        effects = [self.sums.a.mean(y) - self.sums.b.mean(y), *(self.verdict(each).effect for each in others)]
        return abs(verdict.effect) >= MIN_SHARE * max(map(abs, effects))

    def _best(self, claims: Sequence[Claim], verdicts: dict[Claim, Verdict]) -> Claim:
        """Of the best claim of each kind, the one with the larger effect."""

        def merit(claim: Claim) -> float:
            return round(verdicts[claim].score * CONDITION_PENALTY ** (len(claim.segment) - 1), 12)

        by_kind = [[claim for claim in claims if claim.kind == kind] for kind in self.kinds]
        return max((max(some, key=merit) for some in by_kind if some), key=lambda claim: abs(verdicts[claim].effect))

    def _restates(self, claim: Claim, other: Claim) -> bool:
        """Whether a claim is about much the same records as another, or about just the rest."""
        if claim.segment == other.segment:
            return False
        if not self.has_outcome and set(claim.segment) > set(other.segment):
            return True
        centred = self.sums.fit([CONSTANT])
        first, second = Variable(claim.segment), Variable(other.segment)
        correlation = centred.left(first, second) / sqrt(centred.left(first, first) * centred.left(second, second))
        same_columns = {item.o for item in claim.segment} == {item.o for item in other.segment}
        return abs(correlation) > MAX_CORRELATION or (same_columns and correlation > MAX_CORRELATION_IN_SAME_COLUMNS)

    def _without_spare(self, chosen: list[Claim]) -> list[Claim]:
        """Drops the claims that later ones explain, the weakest first."""
        while chosen:
            verdicts = {claim: self.verdict(claim, [each for each in chosen if each != claim]) for claim in chosen}
            weakest = min(chosen, key=lambda claim: verdicts[claim].surprise)
            if verdicts[weakest].surprise >= MIN_SURPRISE_LEFT:
                break
            chosen = [claim for claim in chosen if claim != weakest]
        return chosen


def _keeps_its_effect(given: Verdict, alone: Verdict) -> bool:
    return given.effect / alone.effect >= MIN_EFFECT_LEFT
