"""Terms whose break points are where the outcome changes, such as "above about 1,900" and "4 or more"."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from sqlfuzzy.datasets.table.suggestion.shapes import Edges, curves, interval, plain, roundest
from sqlfuzzy.datasets.table.suggestion.statistics import FEW_INTEGERS, SPIKE, Distribution, Outcomes
from sqlfuzzy.model.statistics import surprise
from sqlfuzzy.model.terms import Term, as_date

MAX_CUTS = 3
MIN_SURPRISE = 7.0  # of a cut. Of a column of noise, about one in fifty has such a one
MIN_SHARE_OF_FIRST = 0.1  # of a later cut's surprise
MIN_ROWS = 8  # on each side
MIN_ADVANTAGE = 1.2  # over the usual terms, in the variance that it explains
TAIL = 0.08  # the usual terms cannot single out so small a share of the rows
MAX_SIDE = 0.6  # a side with more of the rows is no condition worth a term
# The widths to try for a ramp, as the share of the smaller side's rows that half of it spans.
RAMP_SHARES = (0.04, 0.12, 0.3, 0.6)
# How a cut is worded. Only `about` is fuzzy.
Style = Literal["about", "count", "year", "date"]


class Cut(NamedTuple):
    surprise: float
    at: int  # the place in the sketch of the first value above it
    outcome: int  # the one that it explains best


class Ramp(NamedTuple):
    middle: float
    half_width: float  # 0 for a sharp cut

    @property
    def ends(self) -> list[float]:
        return [float(f"{self.middle + side * self.half_width:.12g}") for side in (-1, 1)]


class Profile:
    """The outcomes along a column. A stretch is given by places in the sketch, as a slice is."""

    def __init__(self, found: Distribution, outcomes: Outcomes) -> None:
        self.found = found
        self.spreads = outcomes.spreads
        self.rows = found.row_count * outcomes.rows_per_row
        self.mass = [0.0, *found.up_to]
        self.sums = [[0.0, *each] for each in found.outcomes]

    def mean(self, outcome: int, start: int, stop: int) -> float:
        return (self.sums[outcome][stop] - self.sums[outcome][start]) / (self.mass[stop] - self.mass[start])

    def best_cut(self, start: int, stop: int) -> Cut:
        best, mass, smallest = Cut(0.0, start, 0), self.mass, MIN_ROWS / self.rows
        whole = mass[stop] - mass[start]
        if whole < 2 * smallest:
            return best
        first = bisect_left(mass, mass[start] + smallest - 1e-12, start + 1, stop)
        last = bisect_right(mass, mass[stop] - smallest + 1e-12, start + 1, stop)
        for outcome, (sums, spread) in enumerate(zip(self.sums, self.spreads, strict=True)):
            mean = self.mean(outcome, start, stop)
            for at in range(first, last):
                below = mass[at] - mass[start]
                excess = sums[at] - sums[start] - below * mean
                variance = spread.variance * below * (1 - below / whole)
                # The surprise is at most z² / 2, which is quicker to work out.
                if self.rows * excess * excess > 2 * variance * best.surprise:
                    step = spread.step * max(below, whole - below) / whole
                    # Rounded, so that the last digits of a parallel sum cannot move a cut.
                    score = round(self.rows * surprise(excess, variance, step), 6)
                    best = Cut(score, at, outcome) if score > best.surprise else best
        return best

    def cuts(self) -> list[Cut]:
        """The places where the outcome changes, clearest first."""
        cuts: list[Cut] = []
        while len(cuts) < MAX_CUTS:
            bounds = [0, *sorted(cut.at for cut in cuts), len(self.found.values)]
            best = max(self.best_cut(start, stop) for start, stop in pairwise(bounds))
            if best.surprise < max(MIN_SURPRISE, MIN_SHARE_OF_FIRST * cuts[0].surprise if cuts else 0):
                break
            cuts.append(best)
        return cuts

    def explained(self, outcome: int, low: float, high: float) -> float:
        """The variance of the outcome that a ramp from `low` to `high` explains."""
        values, mass, sums = self.found.values, self.mass, self.sums[outcome]
        start, stop = bisect_right(values, low), max(bisect_left(values, high), bisect_right(values, low))
        mean = squares = 1 - mass[stop]
        product = sums[-1] - sums[stop]
        for at in range(start, stop):
            degree, share = (values[at] - low) / (high - low), mass[at + 1] - mass[at]
            mean += degree * share
            squares += degree * degree * share
            product += degree * (sums[at + 1] - sums[at])
        variance = squares - mean * mean
        return (
            round((product - mean * sums[-1]) ** 2 / variance / self.spreads[outcome].variance, 9)
            if variance > 1e-12
            else 0.0
        )

    def ramp(self, cut: Cut, max_half_width: float) -> Ramp:
        """The ramp around a cut that follows the outcome best, in round numbers."""
        found, share = self.found, self.mass[cut.at]
        below, above = found.values[cut.at - 1], found.values[cut.at]
        widths = []
        for part in RAMP_SHARES:
            reach = part * min(share, 1 - share)
            widths.append(min(below - found.quantile(share - reach), found.quantile(share + reach) - above))
        gap = (above - below) / 2
        middle = roundest(below + gap, max(gap * 0.99, widths[0] + gap), found.values[0], found.values[-1])
        max_half_width = min(max_half_width, middle - found.values[0], found.values[-1] - middle)
        max_half_width = roundest(0.9 * max_half_width, 0.1 * max_half_width)
        ramps = [Ramp(middle, min(roundest(width + gap, (width + gap) / 4), max_half_width)) for width in widths]
        return max(ramps, key=lambda ramp: self.explained(cut.outcome, *ramp.ends))


def fitted_terms(found: Distribution, outcomes: Outcomes, style: Style, usual: list[float], edges: Edges) -> list[Term]:
    """Terms for the stretches in which the outcome differs, where those at the `usual` break points fall short."""
    if not outcomes.items or found.distinct < 3:
        return []
    profile = Profile(found, outcomes)
    cuts = profile.cuts()
    if not cuts:
        return []
    in_order = sorted(cuts, key=lambda cut: cut.at)
    ramps = {cut: _ramp(profile, cut, in_order, style) for cut in cuts}
    first = cuts[0]
    to_beat = max((profile.explained(first.outcome, *pair) for pair in pairwise(usual)), default=0.0)
    is_sharper = profile.explained(first.outcome, *ramps[first].ends) >= MIN_ADVANTAGE * to_beat

    terms = []
    for cut in in_order:
        share = profile.mass[cut.at]
        if is_sharper or min(share, 1 - share) <= TAIL:
            below, above = _sides(found, cut, ramps[cut], style, edges)
            rises = profile.mean(cut.outcome, cut.at, len(found.values)) > profile.mean(cut.outcome, 0, cut.at)
            wanted = len(outcomes.items) == 1 and outcomes.items[0].side == "consequent" and share > TAIL
            # A side of one value would only repeat that value's own term.
            if (share <= MAX_SIDE or (wanted and not rises and 1 - share > TAIL)) and not _is_one_value(
                found, 0, cut.at
            ):
                terms.append(below)
            if (1 - share <= MAX_SIDE or (wanted and rises)) and not _is_one_value(found, cut.at, len(found.values)):
                terms.append(above)
    bounds = [0, *(cut.at for cut in in_order), len(found.values)]
    for n, (left, right) in enumerate(pairwise(in_order)):
        before, inside, after = (profile.mean(left.outcome, *pair) for pair in pairwise(bounds[n : n + 4]))
        is_peak_or_dip = (inside - before) * (inside - after) > 0
        if is_peak_or_dip and profile.mass[right.at] - profile.mass[left.at] <= MAX_SIDE:
            terms += _band(found, left, right, ramps, style)
    return [replace(term, fitted=True) for term in {term.name: term for term in terms}.values()]


def _is_one_value(found: Distribution, start: int, stop: int) -> bool:
    """Whether a stretch is one value that has a term already, as a category or as a spike."""
    return stop - start == 1 and (found.distinct <= FEW_INTEGERS or found.shares[start] >= SPIKE)


def _ramp(profile: Profile, cut: Cut, in_order: list[Cut], style: Style) -> Ramp:
    values = profile.found.values
    sharp = Ramp((values[cut.at - 1] + values[cut.at]) / 2, 0.0)
    if style != "about" or cut.at == 1:
        return sharp
    room = min((abs(values[other.at] - values[cut.at]) / 2 for other in in_order if other != cut), default=math.inf)
    ramp = profile.ramp(cut, room)
    return ramp if ramp.ends[0] < ramp.ends[1] else sharp


def _sides(found: Distribution, cut: Cut, ramp: Ramp, style: Style, edges: Edges) -> list[Term]:
    """The terms for the values below a cut, and above it."""
    if ramp.half_width:
        about = _spelled(ramp.middle, style)
        return curves([f"below about {about}", f"above about {about}"], ramp.ends, edges)
    last, first = found.values[cut.at - 1], found.values[cut.at]
    if style in ("year", "date"):
        names = f"before {_spelled(first, style)}", f"{_spelled(first, style)} or later"
        last = first - 1
    elif found.whole and style == "count":
        names = f"{_spelled(last, style)} or less", f"{_spelled(last + 1, style)} or more"
        first = last + 1
    else:
        names = f"{_spelled(last, style)} or less", f"above {_spelled(last, style)}"
        first = last + 1 if found.whole else last + (first - last) / 1e6
    below, above = interval(names[0], -math.inf, last, edges), interval(names[1], first, math.inf, edges)
    if cut.at == 1 and last == 0:  # "0 or less" would be an odd thing to say
        below = interval("0", 0, 0, Edges())
    return [below, above]


def _band(found: Distribution, left: Cut, right: Cut, ramps: dict[Cut, Ramp], style: Style) -> list[Term]:
    """The term for the values between two cuts, unless that would only repeat the term of one value."""
    if _is_one_value(found, left.at, right.at):
        return []
    corners = [*ramps[left].ends, *ramps[right].ends]
    if ramps[left].half_width and ramps[right].half_width and corners == sorted(corners):
        name = f"about {_spelled(ramps[left].middle, style)} to {_spelled(ramps[right].middle, style)}"
        return [Term(name, "trapezoid", tuple(map(plain, corners)))]
    low, high = found.values[left.at], found.values[right.at - 1]
    return [interval(" to ".join(dict.fromkeys(_spelled(end, style) for end in (low, high))), low, high, Edges())]


def _spelled(value: float, style: Style) -> str:
    if style == "date":
        return as_date(value)
    return f"{value:.12g}" if style == "year" else f"{value:,.12g}"
