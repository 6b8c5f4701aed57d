"""What weakens a finding that passes its test: rows that repeat, and evidence from one day or one customer."""

from collections.abc import Sequence
from math import prod

from sqlfuzzy.datasets.dataset import Dataset
from sqlfuzzy.datasets.records import ValueRecords
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.mining.findings.contenders import Contender
from sqlfuzzy.mining.findings.significance import Moments
from sqlfuzzy.model.terms import Item, as_date

MAX_COLUMNS_COMPARED = 16
MIN_REPEATS = 1.5
MIN_SPARSENESS = 20  # how many times as many rows the columns' values could make as there are different ones
MAX_GROUPINGS = 4
MIN_GROUPS = 20
MAX_SHARE_OF_A_GROUP = 0.5


def count_repeats(records: ValueRecords, sample: ValueRecords, items: Sequence[Item], outcome: Item | None) -> float:
    """How many times the average row is there, if equal rows are copies, as after a join. Otherwise 1.

    Among a few categories, equal rows are to be expected. They are copies if the columns could make far more rows
    than there are different ones, most rows still have their like, and those never differ in the outcome.
    """
    fuzzy_first = sorted(items, key=lambda item: (item.definition.is_crisp, item.o))
    columns = list(dict.fromkeys(item.o for item in fuzzy_first if not outcome or item.o != outcome.o))[
        :MAX_COLUMNS_COMPARED
    ]
    if not columns:
        return 1.0

    def census(values: Ident | Sql, compared: list[int]) -> list[float]:
        [row] = records.db.query("mining/findings/repeats", values=values, columns=compared)
        return [float(each or 0) for each in row]

    compared = [*columns, outcome.o] if outcome else columns
    rows, distinct, alone, squares = census(sample.values, compared)
    # A sample of a share of the rows has that share of each row's copies.
    if not rows or 1 + (squares / rows - 1) * records.size.rows / rows < MIN_REPEATS:
        return 1.0
    if sample is not records:
        rows, distinct, alone, squares = census(records.values, compared)
    if alone > rows / 2 or (outcome and squares - rows < 0.9 * (census(records.values, columns)[3] - rows)):
        return 1.0
    [values] = records.db.query("mining/findings/distinct_values", values=records.values, columns=columns)
    return squares / rows if prod(max(float(n), 1) for n in values) >= MIN_SPARSENESS * distinct else 1.0


def concentrations(dataset: Dataset, findings: Sequence[Contender], moments: Moments) -> dict[Contender, str]:
    """A caution for each finding that one day, or one customer, accounts for most of."""
    groupings = dict(list(dataset.groupings().items())[:MAX_GROUPINGS])
    if not groupings or not findings:
        return {}
    db = dataset.db
    cautions: dict[Contender, str] = {}
    items = list(dict.fromkeys(item for rule in findings for item in (*rule.left, rule.right)))
    with dataset.read(items, [each.label for each in groupings.values()]) as records:
        parts = [
            (
                records.degree(rule.left),
                rule.right,
                moments.mean((rule.right,)),
                moments.covariance(rule.left, (rule.right,)),
            )
            for rule in findings
        ]
        for name, (label, is_day) in groupings.items():
            context = {"records": records, "items": items, "group": label.column, "parts": parts}
            [(groups, *largest)] = db.query("mining/findings/concentration", **context, only=None)
            for n, (rule, part) in enumerate(zip(findings, largest, strict=True), 1):
                share = float(part or 0) / records.size.total
                if (
                    groups < MIN_GROUPS
                    or share < MAX_SHARE_OF_A_GROUP
                    or any(item.column == name for item in rule.left)
                ):
                    continue
                where = f"one value of {name}"
                if is_day:
                    [(day,)] = db.query("mining/findings/concentration", **context, only=n)
                    where = f"one day, {as_date(float(day))}"
                cautions.setdefault(rule, f"It rests on {where}, which gives {min(share, 1):.0%} of its effect.")
    return cautions
