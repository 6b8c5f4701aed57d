"""The charts, as Vega-Lite specs. The page and notebooks draw the same ones.

Users' text is only ever data or a title. It is never a field's name or part of an expression.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlfuzzy.report.explorer.bins import Span
from sqlfuzzy.report.explorer.measures import Roles

Spec = dict[str, Any]
Values = Sequence[Mapping[str, Any]]

# Okabe and Ito's colours stay apart for colour-blind readers, and each curve has its own dashes too.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1b2430", "#e69f00", "#56b4e9"]
_DASHES = [[1, 0], [8, 3], [2, 2], [8, 3, 2, 3], [14, 4], [4, 4]]
_GREY = "#566170"
_PALE = "#d5dbe3"
_LIGHT_BLUE = "#7fb0d6"
_MILLISECONDS_PER_DAY = 86_400_000
_MAX_SHORT_NAME = 9  # characters in a term's name, for a legend to have four in a line
_LANE_HEIGHT = 28  # pixels
_LANE_CURVE = 11  # the pixels of a lane that a degree of 1 fills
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


def rules_plot(roles: Roles, measures: Mapping[str, Sequence[float]]) -> Spec:
    """Plots the data set `rules`. The scales fit these `measures`, so they hold still while rules are filtered."""
    reach, value, strength = (measures[name] or [1.0] for name in (roles.reach, roles.value, roles.strength))
    margin = (max(value) - min(value)) / 25 or abs(value[0]) / 25 or 1
    is_share = roles.value == "confidence"
    x = _number(
        roles.reach,
        scale={"type": "log", "domain": [min(reach) / 1.1, max(reach) * 1.1], "nice": False},
        axis={"format": "~%", "labelOverlap": "greedy", "labelSeparation": 6},
    )
    y = _number(
        roles.value,
        scale={"domain": [min(value) - margin, max(value) + margin], "nice": False, "zero": False},
        axis={"format": "~%" if is_share else ",~r", "tickCount": 6},
    )
    # Viridis darkens steadily, so it can be read without its hues.
    colours = {"scheme": {"name": "viridis", "extent": [0.85, 0]}, "domain": [min(strength), max(strength)]}
    colour = _number(
        roles.strength,
        scale={**colours, "type": "sqrt" if is_share else "linear", "zero": False},
        legend={"gradientLength": 120, "gradientThickness": 10, "offset": 8},
    )
    tooltip = [
        _number("rule", format="d"),
        {"field": "sentence", "title": "says"},
        _number(roles.reach, format=".3~p"),
        _number(roles.value, format=".1%" if is_share else ",.4~r"),
        _number(roles.strength, format=",.3~r"),
    ]
    return {
        "description": f"Rules by {roles.reach} and {roles.value}. Darker ones have a higher {roles.strength}.",
        "width": 520,
        "height": 230,
        "data": {"name": "rules"},
        "mark": {"type": "circle", "size": 42, "opacity": 0.85, "cursor": "pointer", "aria": False},
        "encoding": {"x": x, "y": y, "color": colour, "tooltip": tooltip},
    }


def value_axis(span: Span, *, whole: bool, dates: bool) -> Spec:
    """The x of a chart along a number column."""
    axis: Spec = {"title": None, "grid": False, "tickCount": 6, "labelOverlap": "greedy", "labelSeparation": 6}
    if whole:
        axis["tickMinStep"] = 1
    if dates:
        axis["labelExpr"] = f"utcFormat(datum.value * {_MILLISECONDS_PER_DAY}, '%Y-%m-%d')"
    return _number("x", scale={"domain": span, "nice": False, "zero": False}, axis=axis)


def curves(points: Values, thresholds: Values, x: Spec, shares: Values) -> Spec:
    """Terms over a histogram. `points` have term, rank, x and degree; `thresholds` have w and label."""
    degree = {"scale": {"domain": [0, 1]}, "axis": {"title": "degree", "values": [0, 0.5, 1], "orient": "left"}}
    longest = max((len(point["term"]) for point in points), default=0)
    columns = 4 if longest <= _MAX_SHORT_NAME else 2
    legend = {"orient": "top", "title": None, "columns": columns, "offset": 8, "symbolSize": 500, "labelLimit": 130}
    term = _ranked("term", "rank", legend=legend)
    histogram = {
        "data": {"values": shares},
        "mark": {"type": "bar", "color": _PALE, "stroke": "white", "strokeWidth": 0.5, "orient": "vertical"},
        "encoding": {
            "x": x,
            "x2": {"field": "to"},
            "y": _number("height", axis=None, scale={"domain": [0, max_bar_height(shares)], "clamp": True}),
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
    layers: list[Spec] = [histogram] if shares else []
    if points:
        layers.append({"layer": [lines, threshold_lines] if thresholds else [lines]})
    return {"width": 320, "height": 130, "layer": layers or [histogram], "resolve": {"scale": {"y": "independent"}}}


def lanes(points: Values, x: Spec) -> Spec:
    """Terms that overlap, each in a lane of its own under its name. `points` have term, x and degree."""
    terms = dict.fromkeys(point["term"] for point in points)
    floors = {term: _LANE_HEIGHT * lane for lane, term in enumerate(terms, 1)}
    shapes = [
        {**point, "floor": floors[point["term"]], "top": floors[point["term"]] - _LANE_CURVE * point["degree"]}
        for point in points
    ]
    curves = {
        "data": {"values": shapes},
        "mark": {"type": "area", "color": _LIGHT_BLUE, "orient": "vertical"},
        "encoding": {"x": x, "y": _number("top", scale=None), "y2": {"field": "floor"}, "detail": _number("floor")},
    }
    names = {
        "data": {"values": [{"term": term, "y": floor - _LANE_CURVE} for term, floor in floors.items()]},
        "mark": {"type": "text", "x": 0, "align": "left", "baseline": "bottom", "color": _GREY},
        "encoding": {"y": _number("y", scale=None), "text": {"field": "term"}},
    }
    lines = {
        "data": {"values": [{"y": floor} for floor in floors.values()]},
        "mark": {"type": "rule", "color": _PALE, "x": 0, "x2": "width"},
        "encoding": {"y": _number("y", scale=None)},
    }
    return {"width": 320, "height": _LANE_HEIGHT * len(floors), "layer": [lines, curves, names]}


def max_bar_height(shares: Values) -> float:
    """Returns a histogram's full height. A bar that would flatten the others is cut short."""
    second, first = sorted([0, 0, *(bar["height"] for bar in shares)])[-2:]
    return float(2 * second if second > 0 and first > _MAX_BAR_RATIO * second else first)


def outcome_along(bars: Values, points: Values, x: Spec, base: float, *, is_share: bool) -> Spec:
    """An outcome along a column, under a term's curve. `bars` have x, to, name, rows, value and text."""
    y = _number("value", axis={"title": None, "tickCount": 3, "format": "~%" if is_share else ",~r"})
    outcome = {
        "data": {"values": bars},
        "mark": {"type": "bar", "color": _LIGHT_BLUE, "stroke": "white", "strokeWidth": 0.5, "orient": "vertical"},
        "encoding": {
            "x": x,
            "x2": {"field": "to"},
            "y": y,
            "y2": {"datum": 0},
            "tooltip": [
                {"field": "name", "title": "values"},
                {"field": "text", "title": "outcome"},
                _number("rows", format=","),
            ],
        },
    }
    # A line along each bar's top tells an outcome of 0 from a stretch that has no rows.
    tops = {
        "data": {"values": bars},
        "mark": {"type": "rule", "color": _COLOURS[0], "strokeWidth": 1.5},
        "encoding": {"x": x, "x2": {"field": "to"}, "y": y},
    }
    base_line = {
        "data": {"values": [{"value": base}]},
        "mark": {"type": "rule", "strokeDash": [3, 3], "color": _GREY},
        "encoding": {"y": y},
    }
    term = {
        "data": {"values": points},
        "mark": {"type": "line", "strokeWidth": 2, "color": _COLOURS[1]},
        "encoding": {"x": x, "y": _number("degree", scale={"domain": [0, 1]}, axis=None)},
    }
    layers = [{"layer": [outcome, tops, base_line]}, term]
    return {"width": 320, "height": 90, "layer": layers, "resolve": {"scale": {"y": "independent"}}}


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
            {"mark": {"type": "bar", "color": _LIGHT_BLUE, "height": 13}, "encoding": {"tooltip": {"field": "term"}}},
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
