"""`compare` from end to end. docs/changes.md gives the method."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from sqlfuzzy.changes.compare.groups import Groups, read_groups
from sqlfuzzy.changes.compare.regression import CONSTANT, IN_A, GroupSums, Segment, Variable
from sqlfuzzy.changes.compare.search import promising_segments
from sqlfuzzy.changes.compare.selection import Claim, Judge, variables
from sqlfuzzy.changes.results import Comparison, Difference, Group, Part
from sqlfuzzy.datasets.records import DegreeRecords, Records
from sqlfuzzy.mining.findings.significance import ALPHA, Moments, p_value
from sqlfuzzy.model.records import Results, in_words
from sqlfuzzy.model.terms import MEAN, Attribute, Item
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.job import Job

MAX_SAMPLE = 50_000  # the records of each group that findings are chosen on. They are measured and tested on all
LARGE_OFFSET = 0.25  # as a share of the difference


def compare(job: Job, relation: Relation, spec: list[Attribute] | None, a: str, b: str | None) -> Comparison:
    """Compares the records that meet `a` with those that meet `b`, or with all others. It keeps no table."""
    try:
        groups = read_groups(job, relation, spec, a, b)
        segments = promising_segments(job, groups)
        job.progress("findings")
        return _Report(groups, _choose(job, groups, segments)).comparison(a, b)
    finally:
        job.writer.abandon()


def _choose(job: Job, groups: Groups, segments: list[Segment]) -> list[Claim]:
    if not segments:
        return []
    items = list(dict.fromkeys(item for segment in segments for item in segment))
    if groups.outcome:
        items.append(groups.outcome)
    a, b = (_stored_sample(job, data.records, items) for data in (groups.a, groups.b))
    return Judge(GroupSums(a, b, groups.outcome), groups.conditions).choose(segments)


def _stored_sample(job: Job, records: Records, items: list[Item]) -> Records:
    sample = records.sample(MAX_SAMPLE)
    table, _ = job.writer.work_table("contenders", sample.degrees_layout(items), sample.degrees(items))
    return DegreeRecords(job.db, table, sample.weighted, records.size if sample is records else None)


def _offset(findings: Sequence[Difference], difference: float) -> str | None:
    """A note on what pulls against the difference and why, if that is large beside it."""
    parts = {f"{in_words(each.antecedent)} ({_reason(each)})": each.effect for each in findings}
    parts["the rest"] = difference - sum(parts.values())
    is_up = difference >= 0
    against = {name: abs(effect) for name, effect in parts.items() if effect and (effect > 0) != is_up}
    if sum(against.values()) <= LARGE_OFFSET * abs(difference):
        return None
    return (
        "The parts offset each other, so some add up to more than the difference. "
        f"These {'lower' if is_up else 'raise'} a against b: {'; '.join(against)}."
    )


def _reason(finding: Difference) -> str:
    """Why a segment pulls as it does, by the larger of its two effects."""
    rate, mix = finding.rate_effect or 0.0, finding.mix_effect or 0.0
    if abs(rate) >= abs(mix):
        return f"its outcome is {'higher' if rate > 0 else 'lower'} in a"
    is_commoner = finding.a.coverage > finding.b.coverage
    level = "high" if (mix > 0) == is_commoner else "low"
    return f"its outcome is {level}, other things equal, and it is {'commoner' if is_commoner else 'rarer'} in a"


class _Report:
    """Measures and tests the chosen claims on all the records."""

    def __init__(self, groups: Groups, claims: Sequence[Claim]) -> None:
        self.groups = groups
        self.sums = GroupSums(groups.a.records, groups.b.records, groups.outcome)
        segments = list(dict.fromkeys(claim.segment for claim in claims))
        self.sums.prepare(segments, combinations(segments, 2))
        self.judge = Judge(self.sums, groups.conditions)
        self.claims = [claim for claim in claims if self.judge.is_true_alone(claim)]
        # The number of --mean is scaled from 0 to 1 in the sums.
        outcome = groups.outcome
        self.low, high = map(float, outcome.definition.arguments if outcome and outcome.side == MEAN else (0, 1))
        self.span = high - self.low
        self.portions = self._portions([claim.segment for claim in self.claims if claim.kind == "rate"])

    def comparison(self, a: str, b: str | None) -> Comparison:
        groups, sums = self.groups, self.sums
        findings = [self._finding(segment) for segment in dict.fromkeys(claim.segment for claim in self.claims)]
        whole_p_value, reversal, offset = None, None, None
        if groups.outcome:
            whole = sums.test(sums.fit([CONSTANT]), IN_A, sums.outcome)
            whole_p_value = p_value(whole.surprise, 1)
            findings.sort(key=lambda each: -abs(each.effect))
            offset = _offset(findings, self.span * whole.slope)
            if whole_p_value <= ALPHA:
                findings = [replace(each, share=each.effect / (self.span * whole.slope)) for each in findings]
                reversal = self._reversal(whole.slope)
        return Comparison(
            Group(a, groups.a.size.rows, self._value(sums.a, ())),
            Group(b, groups.b.size.rows, self._value(sums.b, ())),
            groups.a.unit,
            groups.outcome,
            whole_p_value,
            Results(Difference.COLUMNS, findings, Difference.flat),
            [*filter(None, [reversal, offset]), *groups.notes],
            reversal is not None,
        )

    def _portions(self, segments: list[Segment]) -> dict[Segment, float]:
        """Each segment's mean size in the two groups, where a record in several is divided among them."""
        a, b = self.groups.a.records, self.groups.b.records
        degrees = [a.degree(segment) for segment in segments]
        portions = [a.db.render("changes/portion", degree=degree, degrees=degrees) for degree in degrees]
        items = [item for segment in segments for item in segment]
        sizes = zip(segments, a.means(items, portions), b.means(items, portions), strict=True)
        return {segment: (in_a + in_b) / 2 for segment, in_a, in_b in sizes}

    def _value(self, group: Moments, segment: Segment) -> float | None:
        scaled = self.sums.value(group, segment) if self.groups.outcome else None
        return None if scaled is None else self.low + self.span * scaled

    def _finding(self, segment: Segment) -> Difference:
        """Splits the segment's part of the difference as Oaxaca and Blinder do, so that all the parts add up."""
        sums = self.sums
        claims = [claim for claim in self.claims if claim.segment == segment]
        a, b = (Part(group.mean(segment), self._value(group, segment)) for group in sums.groups)
        kind = claims[0].kind if len(claims) == 1 else None
        found = Difference(segment, min(map(self.judge.p_value, claims)), a, b, kind or "both")
        if not self.groups.outcome:
            return found
        slopes = sums.fit(variables(self.claims)).slopes(sums.outcome)
        in_b, change = slopes.get(Variable(segment), 0.0), slopes.get(Variable(segment, only_a=True), 0.0)
        # A segment whose rate has changed also answers for its records' part of the change that is everywhere.
        shared = slopes.get(IN_A, 0.0) * self.portions.get(segment, 0.0)
        return replace(
            found,
            rate_effect=self.span * (shared + change * (a.coverage + b.coverage) / 2) + 0.0,
            mix_effect=self.span * (in_b + change / 2) * (a.coverage - b.coverage) + 0.0,
        )

    def _reversal(self, whole: float) -> str | None:
        """A note, if the difference clearly has the other sign once the groups have the same mix."""
        segments = [claim.segment for claim in self.claims if claim.kind == "mix"]
        like_for_like = self.sums.test(self.sums.fit([CONSTANT, *map(Variable, segments)]), IN_A, self.sums.outcome)
        if like_for_like.slope * whole >= 0 or p_value(like_for_like.surprise, 1) > ALPHA:
            return None
        overall, within = ("higher", "lower") if whole > 0 else ("lower", "higher")
        return (
            f"The whole moves against its parts (Simpson's paradox): a is {overall} overall, but {within} than b at "
            f"the same mix of {'; '.join(map(in_words, segments))}."
        )
