"""Each finding's evidence, counted in plain ranges: a sentence that is true of whole rows, and a small picture."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sqlfuzzy.datasets.dataset import SourceUnavailableError
from sqlfuzzy.datasets.kinds import kind_of, open_dataset
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.model.records import Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.model.text import counted, percent
from sqlfuzzy.report.explorer import charts
from sqlfuzzy.report.explorer.bins import MIN_ROWS, Tally, by_bin, pooled
from sqlfuzzy.report.explorer.curves import curve_points, span_of
from sqlfuzzy.report.explorer.histograms import break_points
from sqlfuzzy.report.explorer.measures import is_mean
from sqlfuzzy.report.explorer.survey import Survey, has_curves
from sqlfuzzy.report.explorer.wording import is_presence, is_sparse
from sqlfuzzy.store.run import StoredRun

MAX_CATEGORIES = 6
# A bar of fewer rows than this would mostly show noise. Small data make do with a twentieth of their rows.
_STEADY_ROWS = 30
_MIN_BARS = 20

Cells = dict[tuple[Any, ...], Tally]
Picture = dict[str, Any]


def evidence(run: StoredRun, findings: Sequence[Rule], surveyed: Survey, decimals: int) -> dict[int, dict[str, Any]]:
    """Returns the sentence and the picture of each finding, by its number. Without the source, there are none."""
    items = [item for rule in findings for item in (*rule.antecedent, *rule.consequent)]
    if items and not surveyed.source_unavailable:
        with suppress(SourceUnavailableError), open_dataset(run).read_unchanged(items) as records:
            return {rule.rule: _Evidence(run, surveyed, records.values, rule, decimals).data() for rule in findings}
    return {}


class _Evidence:
    """One finding, counted on the relation `values`. A row meets a term if it is in the term's plain range."""

    def __init__(self, run: StoredRun, surveyed: Survey, values: Ident | Sql, rule: Rule, decimals: int) -> None:
        self.run = run
        self.surveyed = surveyed
        self.values = values
        self.rule = rule
        self.decimals = decimals  # of a mean
        self.conditions = rule.antecedent
        self.unit = kind_of(run.settings).unit
        self.cells = self._count(items=self.conditions)
        self.total = sum(self.cells.values(), Tally())
        self.all_met = (1,) * len(self.conditions)

    def data(self) -> dict[str, Any]:
        return {"sentence": self._sentence(), "picture": {"title": self._title(), **self._picture()}}

    def _count(self, items: Sequence[Item] = (), **binning: object) -> Cells:
        rows = self.run.db.query(
            "report/outcome_cells",
            values=self.values,
            weighted=self.run.weighted,
            outcomes=self.rule.consequent,
            mean=self.rule.consequent[0] if is_mean(self.run) else None,
            items=items,
            **binning,
        )
        return {tuple(key): Tally(int(count), float(weight), float(outcome)) for *key, count, weight, outcome in rows}

    def _sentence(self) -> str | None:
        met = self.cells.get(self.all_met, Tally())
        if met.rows < MIN_ROWS:
            return None
        value, base = self._text(met.mean), self._text(self.total.mean)
        outcome = self._plain(self.rule.consequent)
        if is_mean(self.run):
            claim = f"{self.rule.consequent[0].column} averages {value}, against {base} in"
        elif is_sparse(self.run):
            claim = f"{value} also have {outcome}, against {base} of"
        else:
            claim = f"{outcome} in {value} of them, against {base} of"
        which = f"{counted(met.rows, self.unit)} {'with' if is_sparse(self.run) else 'where'}"
        ending = ", by weight." if self.run.weighted else "."
        return f"Among the {which} {self._plain(self.conditions)}, {claim} all {self.unit}s{ending}"

    def _title(self) -> str:
        if is_mean(self.run):
            return f"Average {self.rule.consequent[0].column}"
        return f"Share {'with' if is_sparse(self.run) else 'where'} {self._plain(self.rule.consequent)}"

    def _picture(self) -> Picture:
        if len(self.conditions) == 2:
            return self._grid()
        if len(self.conditions) > 2:
            return self._near_misses()
        [item] = self.conditions
        if has_curves(self.run, [item]) and item.o in self.surveyed.histograms:
            return self._along(item)
        terms = next((terms for terms in self.surveyed.columns if terms[0].o == item.o), [])
        if len(terms) > 1 and not has_curves(self.run, terms):
            return self._categories(item, terms)
        others = f"without {item.label}" if is_presence(self.run, item) else f"other {self.unit}s"
        met = self._cell(self._plain([item]), self.cells.get((1,)), chosen=True)
        return self._bars([met, self._cell(others, self.cells.get((0,)))])

    def _along(self, item: Item) -> Picture:
        """The outcome along a number column, with the term drawn over it."""
        bins = self.surveyed.histograms[item.o].bins
        tallies = by_bin(bins, ((key, tally) for (key,), tally in self._count(o=item.o, bins=bins).items()))
        bars = pooled(tallies, max(MIN_ROWS, min(_STEADY_ROWS, self.total.rows // _MIN_BARS)))
        span = span_of(break_points(self.run, [item]), bins, bars)
        values = []
        for bar in bars:
            start, end = bins.extent(bar)
            values.append({"x": start, "to": end, **self._cell(bins.in_words(bar), bar.tally)})
        points = curve_points(self.run, [item], span)
        axis = charts.value_axis(span, whole=bins.whole, dates=bins.dates)
        spec = charts.outcome_along(values, points, axis, self.total.mean, is_share=not is_mean(self.run))
        tails = [f"first bar: {bins.in_words(bar)}" for bar in bars if bar.first < 0]
        tails += [f"last bar: {bins.in_words(bar)}" for bar in bars if bar.last == bins.count]
        names = {"column": item.column, "term": item.term}
        return {"kind": "along", "spec": charts.with_config(spec), "tails": tails, **names}

    def _categories(self, item: Item, terms: Sequence[Item]) -> Picture:
        """The outcome in the finding's category, and in the commonest others."""
        supports = self.surveyed.supports
        others = [each for each in terms if each.item in supports and each != item]
        others.sort(key=lambda each: -supports[each.item])
        shown = [item, *others[: MAX_CATEGORIES - 1]]
        counts = self._count(items=shown)
        cells = []
        for place, each in enumerate(shown):
            tally = sum((tally for key, tally in counts.items() if key[place]), Tally())
            cells.append(self._cell(each.term, tally, chosen=each == item))
        cells.sort(key=lambda cell: -cell.get("value", 0))
        cells.append(self._cell("all others", counts.get((0,) * len(shown))))
        return self._bars(cells)

    def _grid(self) -> Picture:
        """The outcome where both of two conditions hold, where one does, and where neither does."""
        rows = [[self._cell("", self.cells.get((a, b)), chosen=bool(a and b)) for b in (1, 0)] for a in (1, 0)]
        return {"kind": "grid", "conditions": [self._plain([item]) for item in self.conditions], "rows": rows}

    def _near_misses(self) -> Picture:
        """The outcome where all the conditions hold, and where just one fails."""
        cells = [self._cell("all the conditions", self.cells.get(self.all_met), chosen=True)]
        for failing in self.conditions:
            key = tuple(int(item != failing) for item in self.conditions)
            cells.append(self._cell(f"all but {self._plain([failing])}", self.cells.get(key)))
        return self._bars(cells)

    def _bars(self, cells: list[dict[str, Any]]) -> Picture:
        shown = [cell for cell in cells if "value" in cell]
        return {"kind": "bars", "bars": [*shown, self._cell(f"all {self.unit}s", self.total)]}

    def _cell(self, name: str, tally: Tally | None, *, chosen: bool = False) -> dict[str, Any]:
        """Returns a bar or a cell. One of too few rows has no figures."""
        if tally is None or tally.rows < MIN_ROWS:
            return {"name": name}
        return {"name": name, "chosen": chosen, "rows": tally.rows, "value": tally.mean, "text": self._text(tally.mean)}

    def _text(self, value: float) -> str:
        return f"{value:z,.{self.decimals}f}" if is_mean(self.run) else percent(value)

    def _plain(self, items: Iterable[Item]) -> str:
        """Returns items in words, with each number's term as its plain range."""
        items, texts = list(items), []
        for item in items:
            plain = self.surveyed.plain.get(item)
            if is_presence(self.run, item) and " and " in item.column:
                texts.append(f"“{item.label}”")  # or it would read as two items
            elif plain is None:
                texts.append(item.label)
            else:
                texts.append(f"({plain})" if len(items) > 1 and len(plain.ranges or ()) > 1 else str(plain))
        return " and ".join(texts)
