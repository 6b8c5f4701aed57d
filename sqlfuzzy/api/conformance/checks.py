"""The checks, each with the one answer that is right on every engine."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from math import isnan
from typing import Any, NamedTuple

from sqlfuzzy.api.conformance import examples
from sqlfuzzy.api.conformance.counting import Counting, Unsupported
from sqlfuzzy.api.conformance.sandbox import Sandbox
from sqlfuzzy.api.functions import mine, open_run, runs
from sqlfuzzy.api.run import Run
from sqlfuzzy.counting.planner import BASKET_PLANS, PLANS
from sqlfuzzy.engines.render import Text
from sqlfuzzy.model.errors import SqlfuzzyError

Answer = Mapping[str, object]
_RISING = {"terms": {"high": {"rising": [0, 3]}}}
_CATEGORIES = {"categories": True}
_ALIKE = ["a", "A", "á", "a "]
_AWKWARD_NAMES = ["select", "Two Words", "it's 100% é"]
_AWKWARD_TEXTS = ['it\'s; -- "a" `b`', "\\'", "end\\", "%s %% :b ? $1 ${c} {d}", "two\nlines", "日本 😀"]
_DATE_PARTS = {"year": 2023, "quarter": 4, "month": 12, "day": 31, "weekday": 7}
_TINY = 1e-200
_RULES = {
    "heart is no ⇒ sugar is normal": 6 / 7,
    "age is old ⇒ sugar is normal": 8.03 / 9.86,
    "sugar is normal ⇒ age is old": 8.03 / 11,
}


class Case(NamedTuple):
    """A check before it is run."""

    name: str
    expected: Answer
    ask: Callable[[], Answer]
    tolerance: float = 1e-9  # relative


def cases(box: Sandbox) -> Iterator[Case]:
    yield from _Traps(box).cases()
    yield from _Plans(box).cases()
    yield from _Runs(box).cases()


class _Traps:
    """Values on which engines are known to differ."""

    def __init__(self, box: Sandbox) -> None:
        self.box, self.db = box, box.db

    def cases(self) -> Iterator[Case]:
        yield Case("LEAST and GREATEST of one value", {"least": 0.5, "greatest": 0.5}, self.one_argument)
        third = partial(self.column, "integer", [1], _RISING)
        yield Case("division has double precision", {"x is high": 1 / 3}, third, 1e-15)
        negative = partial(self.column, "integer", [-6], {"terms": {"high": {"rising": [-7, -3]}}})
        yield Case("negative break points", {"x is high": 0.25}, negative)
        yield Case("NaN is missing", {"x is high": 0.5}, self.nan)
        missing = partial(self.pair, [(1.5, None), (1.5, 3.0), (None, None)], _RISING, "min")
        yield Case("NULL does not count under min", {"a is high and b is high": 0.5 / 3}, missing)
        tiny = partial(self.pair, [(_TINY, _TINY), (1.0, 1.0)], {"terms": {"high": {"degree": True}}}, "product")
        yield Case("tiny degrees do not underflow", {"a is high and b is high": 0.5}, tiny)
        alike = [text for text in _ALIKE if not (self.db.dialect.pads_text and text.endswith(" "))]
        apart = {f"x is {text}": 1 / len(alike) for text in alike}
        yield Case("texts that a collation merges stay apart", apart, partial(self.alike, alike))
        texts = partial(self.column, "text", _AWKWARD_TEXTS, _CATEGORIES)
        yield Case("awkward text", {f"x is {text}": 1 / len(_AWKWARD_TEXTS) for text in _AWKWARD_TEXTS}, texts)
        yield Case("awkward names", {f"{name} is high": 0.5 for name in _AWKWARD_NAMES}, self.names)
        yield Case("the parts of a date", {f"{part} is {n}": 1 for part, n in _DATE_PARTS.items()}, self.dates)

    def column(self, kind: str, values: list[Any], terms: dict[str, Any]) -> Answer:
        return Counting(self.box, self.box.table({"x": kind}, zip(values)), {"x": terms}).singles()

    def pair(self, rows: list[Any], terms: dict[str, Any], tnorm: str) -> Answer:
        table = self.box.table({"a": "double", "b": "double"}, rows)
        return Counting(self.box, table, {"a": terms, "b": terms}).together(tnorm)

    def one_argument(self) -> Answer:
        sql = self.db.render.sql
        [(least, greatest)] = self.db.query("conformance/values", values=[sql.least([0.5]), sql.greatest([0.5])])
        return {"least": least, "greatest": greatest}

    def nan(self) -> Answer:
        """Where a cast gives no NaN, it tries the text, which a loosely typed engine stores as it is."""
        cast = self.db.render.sql.to_double(Text("NaN"))
        try:
            [(value,)] = self.db.query("conformance/values", values=[cast])
            table = self.box.table({"x": "double"}, [(cast if value and isnan(value) else Text("NaN"),), (3.0,)])
        except SqlfuzzyError as error:
            raise Unsupported("this engine stores no NaN") from error
        return Counting(self.box, table, {"x": _RISING}).singles()

    def alike(self, texts: list[str]) -> Answer:
        if not self.db.dialect.has_create_as:
            return self.column("text", texts, _CATEGORIES)
        # Our own type for text may have a collation that the user's columns lack.
        table, select = self.box.new_name(), self.db.render("conformance/literals", texts=texts)
        self.db.run("engines/statements/create_as", name=self.db.ident(table), select=select)
        return Counting(self.box, table, {"x": _CATEGORIES}).singles()

    def names(self) -> Answer:
        table = self.db.ident(self.box.table({"x": "double"}, [(1.5,)]))
        query = str(self.db.render("conformance/renamed", table=table, names=_AWKWARD_NAMES))
        return Counting(self.box, None, dict.fromkeys(_AWKWARD_NAMES, _RISING), query=query).singles()

    def dates(self) -> Answer:
        table = self.box.new_name()
        self.db.run("conformance/dates", name=self.db.ident(table))
        self.box.insert(table, [(self.db.render.sql.typed_text(Text("2023-12-31"), "date"),)])
        terms = {
            part: {"from": "x", "part": part, "terms": {str(n): {"between": [n, n]}}} for part, n in _DATE_PARTS.items()
        }
        return Counting(self.box, table, terms).singles()


class _Plans:
    """Each t-norm and each plan. All must equal brute force, and so the direct plan."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box

    def cases(self) -> Iterator[Case]:
        faster = [(plan, tnorm) for plan in PLANS if plan != "direct" for tnorm in ("product", "min")]
        for plan, tnorm in [*(("direct", tnorm) for tnorm in examples.TNORMS), *faster]:
            if (plan, tnorm) != ("layers", "product"):  # that plan is for min alone
                expected = examples.brute_force(examples.NUMBER_DEGREES, tnorm)
                yield Case(f"{tnorm}, by the {plan} plan", expected, partial(self.of_table, plan, tnorm))
        expected = examples.brute_force(examples.BASKET_DEGREES, "product")
        for plan in BASKET_PLANS:
            yield Case(f"baskets, by the {plan} plan", expected, partial(self.of_baskets, plan))

    def of_table(self, plan: str, tnorm: str) -> Answer:
        return self._table.itemsets(plan, tnorm)

    def of_baskets(self, plan: str) -> Answer:
        return self._baskets.itemsets(plan, "product")

    @cached_property
    def _table(self) -> Counting:
        table = self.box.table(dict.fromkeys("abc", "integer"), examples.NUMBERS)
        return Counting(self.box, table, examples.NUMBER_TERMS, max_length=3)

    @cached_property
    def _baskets(self) -> Counting:
        table = self.box.table({"basket": "integer", "good": "text"}, examples.LINES)
        return Counting(self.box, table, None, basket="basket", item="good", max_length=3)


class _Runs:
    """Whole runs, through the public functions."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box

    def cases(self) -> Iterator[Case]:
        levels = {
            "F1": [(3,), (6,), (8,), (9,)],
            "C2": [(3, 6), (3, 8), (3, 9), (6, 8), (6, 9)],
            "F2": [(3, 6), (6, 8)],
            "C3": [],
        }
        yield Case("mining and storing the worked example", levels, self.levels)
        yield Case("reading its rules", _RULES, self.rules)
        degrees = {f"patient {n}": old for n, (*_, old, _) in enumerate(examples.PATIENTS) if old >= 0.5}
        yield Case("applying a rule", degrees, self.apply)
        yield Case("dropping the run", {"runs": [], "objects": []}, self.drop)
        yield Case("automatic terms, and a planted finding", {"columns of the findings": ["x"]}, self.finding)

    @cached_property
    def _patients(self) -> str:
        rows = [(n, *row[:4]) for n, row in enumerate(examples.PATIENTS)]
        return self.box.table(dict.fromkeys(["patient", *examples.PATIENT_TERMS], "integer"), rows)

    @cached_property
    def _run(self) -> Run:
        spec, name = {"columns": examples.PATIENT_TERMS}, self.box.new_name()
        return mine(
            self.box, self._patients, spec=spec, min_support=0.46, min_confidence=0.7, name=name, defer_short_list=True
        )

    def levels(self) -> Answer:
        read = {"F": self._run.frequent, "C": self._run.candidates}
        wanted = [("F", 1), ("C", 2), ("F", 2), ("C", 3)]
        return {f"{letter}{k}": [row[:k] for row in read[letter](k)] for letter, k in wanted}

    def rules(self) -> Answer:
        return {rule.sentence: rule.confidence for rule in open_run(self.box, self._run.name).rules()}

    def apply(self) -> Answer:
        table, into = ".".join(self.box.db.ident(self._patients).parts), self.box.new_name()
        scores = self._run.apply(table, rule=2, key="patient", into=into)  # age is old ⇒ sugar is normal
        return {f"patient {key}": degree for key, _, degree in scores.read()}

    def drop(self) -> Answer:
        name = self._run.name
        self._run.drop()
        objects = self.box.objects(f"{name}_")
        return {"runs": [each.run for each in runs(self.box) if each.run == name], "objects": objects}

    def finding(self) -> Answer:
        rows = [(n * 1.5, n * 37 % 101, "yes" if n >= 160 else "no") for n in range(200)]
        table = self.box.table({"x": "double", "noise": "integer", "y": "text"}, rows)
        run = mine(self.box, table, target="y=yes", max_length=2, name=self.box.new_name())
        return {
            "columns of the findings": sorted({item.column for rule in run.short_list() for item in rule.antecedent})
        }
