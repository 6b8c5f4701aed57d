"""A fitted model as a scorecard, and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from math import floor, inf, log10
from typing import Any

from sqlfuzzy.analysis.ranges import Plain, Range
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.manifest import Model, Quality
from sqlfuzzy.model.records import on_screen
from sqlfuzzy.model.terms import Item, Term
from sqlfuzzy.model.text import aligned, counted, measure, percent, printable
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

MAX_CLASS_COLUMNS = 4  # with more classes, a rule shows only its largest weights
_MEASURES = {
    "accuracy": "accuracy {:.1%}",
    "base_accuracy": "the commonest class {:.1%}",
    "balanced_accuracy": "balanced accuracy {:.1%}",
    "auc": "AUC {:.3f}",
    "average_precision": "average precision {:.3f}",
    "r2": "R² {:.3f}",
    "mae": "mean absolute error {}",
}


def scorecard(run: StoredRun, model: Model) -> str:
    """Each rule in words and in plain ranges with what it adds, and the model's quality."""
    dates = {o for o, attribute in enumerate(run.manifest.attributes, 1) if attribute.part == "date"}
    titles, start = _titles(model), _weights(model, model.intercepts)
    rows: list[list[object]] = [[None, *start, None, "to start with"]]
    for rule, weights in zip(read_rules(run, RuleFilter()), model.weights, strict=True):
        words = on_screen(rule.antecedent)
        rows.append([rule.rule, *_weights(model, weights), percent(rule.coverage), words])
        if any(map(_is_curve, rule.antecedent)):
            ranges = " and ".join(_plainly(item, of_dates=item.o in dates) for item in rule.antecedent)
            rows.append([None, *[None] * len(titles), None, f"  roughly: {ranges}"])
    table = aligned(["rule", *map(printable, titles), "coverage", ""], rows, left=["", "adds most to"])
    lines = [table, "", _how_to_read(model), _quality(model.quality, is_final=run.settings.holdout is not None)]
    if not model.weights:
        lines.append("No rule predicts better than chance would, so the model has none.")
    lines.append(
        f"Run {run.entry.name}: a model of {counted(len(model.weights), 'rule')}. Use it with apply --predict."
    )
    return "\n".join(lines) + "\n"


def model_json(model: Model) -> dict[str, Any]:
    """The model's `scores` by name, and a list of the intercepts and of each rule's weights, in that order."""
    return {
        "outcome": model.column,
        "classes": [term for each in model.classes for term in each.terms],
        "scores": _score_names(model),
        "intercepts": model.intercepts,
        "weights": dict(enumerate(model.weights, 1)),
        "quality": model.quality and asdict(model.quality),
    }


def _score_names(model: Model) -> list[str]:
    scored = model.classes[: len(model.intercepts)]
    return [each.name if len(each.terms) == 1 else "(others)" for each in scored] or [model.column]


def _titles(model: Model) -> list[str]:
    if len(model.intercepts) == 1:
        return ["adds"]
    return ["adds most to"] if len(model.classes) > MAX_CLASS_COLUMNS else _score_names(model)


def _weights(model: Model, weights: Sequence[float]) -> list[str]:
    if not model.classes:
        largest = max((abs(each[0]) for each in model.weights), default=0.0) or abs(weights[0]) or 1.0
        return [f"{weights[0]:+,.{max(0, 2 - floor(log10(largest)))}f}"]
    if len(model.classes) <= MAX_CLASS_COLUMNS:
        return [f"{weight:+.2f}" for weight in weights]
    largest_first = sorted(zip(_score_names(model), weights, strict=True), key=lambda pair: -abs(pair[1]))
    return [", ".join(f"{name} {weight:+.1f}" for name, weight in largest_first[:3])]


def _how_to_read(model: Model) -> str:
    column = printable(model.column)
    if not model.classes:
        meaning = f"The sum is the predicted {column}."
    elif len(model.classes) == 2:
        meaning = f"The sum is the log-odds that {column} is {printable(model.classes[0].name)}: above 0 it is likely."
    else:
        meaning = f"The {column} with the highest sum is the likeliest."
    return (
        f"A rule adds its weight times the degree to which a row meets it.\n{meaning}\n"
        'A term such as "high (20 to 50)" has the degree 0 at its first number, and 1 from its second on.'
    )


def _quality(quality: Quality | None, *, is_final: bool) -> str:
    if quality is None:
        return "The model's quality is unknown, as no rows could be set aside."
    values = {name: measure("mean", value) if name == "mae" else value for name, value in quality.measures.items()}
    measures = ", ".join(text.format(values[name]) for name, text in _MEASURES.items() if name in values)
    afterwards = "" if is_final else "\nIt then learned from those rows too."
    return f"On {counted(quality.rows, 'row')} that it had not seen: {measures}.{afterwards}"


def _is_curve(item: Item) -> bool:
    return bool(item.definition.points) and not item.definition.is_crisp


def _plainly(item: Item, *, of_dates: bool) -> str:
    if not _is_curve(item):
        return item.label
    ranges = _half_ranges(item.definition)
    words = str(Plain(item, ranges, of_dates=of_dates))
    return f"({words})" if len(ranges) > 1 else words


def _half_ranges(term: Term) -> tuple[Range, ...]:
    """Where a curve's degree is at least a half. It needs no data, so a scorecard outlives its source."""
    level, is_negated = 0.5, False
    for hedge in term.hedges:
        level = {"very": level**0.5, "somewhat": level**2, "not": 1 - level}[hedge]
        is_negated ^= hedge == "not"
    ends = [-inf] if (term.points[0][1] >= level) != is_negated else []
    for x0, y0, x1, y1 in term.segments:
        if (y0 >= level) != (y1 >= level):
            ends.append(x0 if x0 == x1 else float(f"{x0 + (level - y0) / (y1 - y0) * (x1 - x0):.12g}"))
    bounds = [None if abs(end) == inf else end for end in [*ends, inf]]
    return tuple(zip(bounds[::2], bounds[1::2], strict=False))
