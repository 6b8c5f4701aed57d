"""The charts, as Vega-Lite specs. The page and notebooks draw the same ones.

Users' text is only ever data or a title. It is never a field's name or part of an expression.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlfuzzy.report.explorer.histograms import Bins

Spec = dict[str, Any]
Values = Sequence[Mapping[str, Any]]

# Okabe and Ito's colours stay apart for colour-blind readers, and each curve has its own dashes too.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1b2430", "#e69f00", "#56b4e9"]
_DASHES = [[1, 0], [8, 3], [2, 2], [8, 3, 2, 3], [14, 4], [4, 4]]
_GREY = "#566170"
_PALE = "#d5dbe3"
_MAX_BAR_RATIO = 8  # of the tallest bar to the next, past which the tallest is cut short
_CONFIG = {
    "font": "Inter, system-ui, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelColor": _GREY,
        "labelFontSize": 11,
        "titleColor": _GREY,
        "titleFontWeight": "normal",
        "domainColor": _PALE,
        "tickColor": _PALE,
        "gridColor": "#eef1f5",
    },
    "legend": {"labelFontSize": 11, "titleColor": _GREY, "titleFontWeight": "normal"},
    "title": {"anchor": "start", "fontSize": 14},
}


def with_config(spec: Spec) -> Spec:
    return {"config": _CONFIG, **spec}


def rules_plot(support: Sequence[float], confidence: Sequence[float], lift: Sequence[float]) -> Spec:
    """Plots the data set `rules`. The scales fit these measures, so they hold still while rules are filtered."""
    supports = [min(support, default=0.01) / 1.1, max(support, default=1) * 1.1]
    confidences = [min(confidence, default=0) - 0.02, max(confidence, default=1) + 0.02]
    return {
        "description": "Rules by support and confidence. Darker ones have more lift.",
        "width": 520,
        "height": 290,
        "data": {"name": "rules"},
        "params": [{"name": "area", "select": {"type": "interval", "zoom": False}}],
        "mark": {"type": "circle", "size": 42, "opacity": 0.85, "cursor": "pointer", "aria": False},
        "encoding": {
            "x": _number(
                "support",
                scale={"type": "log", "domain": supports, "nice": False},
                axis={"format": "~%", "labelOverlap": "greedy", "labelSeparation": 6},
            ),
            "y": _number("confidence", scale={"domain": confidences, "nice": False}, axis={"format": "~%"}),
            "color": _lift("lift", domain=[min(lift, default=1), max(lift, default=1)]),
            "tooltip": [
                _number("rule", format="d"),
                {"field": "sentence", "title": "says"},
                _number("support", format=".3~p"),
                _number("confidence", format=".1%"),
                _number("lift", format=".2f"),
            ],
        },
    }


def items_matrix() -> Spec:
    """Plots the data set `pairs`: a condition, an outcome, and the number of rules that have both."""
    axis = {"title": None, "grid": True, "ticks": False, "domain": False, "labelPadding": 6}
    return {
        "description": "The number of rules from each strong condition to each strong outcome.",
        "height": 215,
        "data": {"name": "pairs"},
        "transform": _labels("condition", "outcome"),
        "mark": {"type": "circle", "opacity": 1, "cursor": "pointer"},
        "encoding": {
            "x": _ranked("outcome", "column", axis={**axis, "labelAngle": -40, "labelLimit": 150}),
            "y": _ranked("condition", "row", axis={**axis, "labelLimit": 150}),
            "size": _number("rules", scale={"range": [16, 290], "zero": False}, legend=None),
            "color": _lift("mean lift"),
            "tooltip": [
                {"field": "condition", "title": "if"},
                {"field": "outcome", "title": "then"},
                _number("rules", format=","),
                _number("lift", title="mean lift", format=".2f"),
            ],
        },
    }


def curves(points: Values, thresholds: Values, span: tuple[float, float], bins: Bins | None, shares: Values) -> Spec:
    """Terms over a histogram. `points` have term, rank, x and degree; `thresholds` have w and label."""
    axis = {"title": None, "grid": False, "tickCount": 6, "labelOverlap": "greedy", "labelSeparation": 6}
    if bins and bins.whole:
        axis["tickMinStep"] = 1
    x = _number("x", scale={"domain": span, "nice": False, "zero": False}, axis=axis)
    degree = {"scale": {"domain": [0, 1]}, "axis": {"title": "degree", "values": [0, 0.5, 1], "orient": "left"}}
    legend = {"orient": "top", "title": None, "columns": 4, "offset": 8, "symbolSize": 500, "labelLimit": 90}
    term = _ranked("term", "rank", legend=legend)
    histogram = {
        "data": {"values": shares},
        "mark": {"type": "bar", "color": _PALE, "stroke": "white", "strokeWidth": 0.5, "orient": "vertical"},
        "encoding": {
            "x": x,
            "x2": {"field": "to"},
            "y": _number("share", axis=None, scale={"domain": [0, max_bar_height(shares)], "clamp": True}),
            "y2": {"datum": 0},
            "tooltip": [{"field": "values"}, _number("share", format=".3~p")],
        },
    }
    lines = {
        "data": {"values": points},
        "transform": _labels("term"),
        "mark": {"type": "line", "strokeWidth": 2.5},
        "encoding": {
            "x": x,
            "y": _number("degree", **degree),
            "color": {**term, "scale": {"range": _COLOURS}},
            "strokeDash": {**term, "scale": {"range": _DASHES}},
        },
    }
    threshold_lines = {
        "data": {"values": thresholds},
        "encoding": {"y": _number("w", **degree)},
        "layer": [
            {"mark": {"type": "rule", "strokeDash": [3, 3], "color": _GREY}},
            {
                "mark": {"type": "text", "x": "width", "align": "right", "dy": -7, "fontWeight": "bold"},
                "encoding": {"text": {"field": "label"}},
            },
        ],
    }
    terms = {"layer": [lines, threshold_lines] if thresholds else [lines]}
    layers = [histogram, terms] if shares else [terms]
    return {"width": 320, "height": 130, "layer": layers, "resolve": {"scale": {"y": "independent"}}}


def max_bar_height(shares: Values) -> float:
    """Returns the share at a histogram's full height. A bar that would flatten the others is cut short."""
    second, first = sorted([0, 0, *(bar["share"] for bar in shares)])[-2:]
    return float(2 * second if second > 0 and first > _MAX_BAR_RATIO * second else first)


def supports(bars: Values) -> Spec:
    """A bar for each term. `bars` have term, rank, support and label."""
    longest = {"expr": "0.45 * containerSize()[0] || 260"}  # a picture has no container
    axis = {"title": None, "ticks": False, "domain": False, "labelLimit": longest, "labelPadding": 6}
    room = 1.25 * max((bar["support"] for bar in bars), default=1)  # for the longest bar's label
    label = {"type": "text", "align": "left", "dx": 4, "color": _GREY}
    return {
        "width": 260,
        "height": 20 * max(len(bars), 1),
        "data": {"values": bars},
        "transform": _labels("term"),
        "encoding": {
            "y": _ranked("term", "rank", axis=axis),
            "x": _number("support", axis=None, scale={"domain": [0, room]}),
        },
        "layer": [
            {"mark": {"type": "bar", "color": "#7fb0d6", "height": 13}, "encoding": {"tooltip": {"field": "term"}}},
            {"mark": label, "encoding": {"text": {"field": "label"}}},
        ],
    }


def _number(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def _labels(*fields: str) -> list[Spec]:
    """Computes the fields for `_ranked`. It adds a space, as Vega fails on a value such as `constructor`."""
    return [{"calculate": f"datum.{field} + ' '", "as": f"{field}_label"} for field in fields]


def _ranked(field: str, rank: str, **more: Any) -> Spec:
    return {"field": f"{field}_label", "type": "nominal", "title": field, "sort": {"field": rank, "op": "min"}, **more}


def _lift(title: str, **scale: Any) -> Spec:
    """Colours by lift. Viridis darkens steadily, so it can be read without its hues."""
    colours = {"scheme": {"name": "viridis", "extent": [0.85, 0]}, "type": "sqrt", "zero": False, **scale}
    return _number("lift", scale=colours, legend={"title": title, "gradientLength": 120, "gradientThickness": 10})
