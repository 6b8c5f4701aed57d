"""What a cell of a text file spells, and a tally of that for a column."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

# In upper case. Only in a column of numbers or dates; elsewhere they are values.
MISSING = ("", "NA", "N/A", "#N/A", "NAN", "NULL", "\\N")
FEW_VALUES = 10
_SPACES = "'’ \u00a0\u2009\u202f"
# Python and DuckDB both read these. The keys are decimal marks; the comma also groups as in India.
NUMBER = {
    ".": rf"[-+−]?(([1-9][0-9]{{0,2}}((,[0-9]{{2}})*,[0-9]{{3}}|([,{_SPACES}][0-9]{{3}})+)|[0-9]+)(\.[0-9]*)?|\.[0-9]+)"
    r"([eE][-+]?[0-9]+)?",
    ",": rf"[-+−]?(([1-9][0-9]{{0,2}}([.{_SPACES}][0-9]{{3}})+|[0-9]+)(,[0-9]+)?|,[0-9]+)([eE][-+]?[0-9]+)?",
}
ISO = "ISO"
# Stand for the day and the month, in whichever order the column turns out to have them.
FIRST, SECOND = "%1", "%2"
_DATES = {
    r"\d{4}([/.])\d\d?\1\d\d?": "%Y{0}%m{0}%d",
    r"\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    r"\d\d?([/-])\d\d?\1\d{4}": "%1{0}%2{0}%Y",
    r"\d\d?/\d\d?/\d\d": "%1/%2/%y",
    r"\d\d?([ /-]){month}\1\d{4}": "%d{0}{month}{0}%Y",
    r"\d\d?([ /-]){month}\1\d\d": "%d{0}{month}{0}%y",
    r"{month} \d\d?(,?) \d{4}": "{month} %d{0} %Y",
}
_MONTHS = {
    "%b": "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
    "%B": "january|february|march|april|june|july|august|september|october|november|december",
}
_SHAPE = str.maketrans("023456789\1", "1111111110")


class Form(NamedTuple):
    """How a cell is spelled."""

    # A `code` has a leading zero, and a `measure` is a number with something more, such as `5 kg`.
    kind: Literal["empty", "missing", "integer", "number", "code", "measure", "date", "timestamp", "time", "word"]
    marks: str = ""  # the decimal marks under which it is a number
    separator: str = ""  # where the two marks give different numbers, as for 1,234
    fancy: bool = False  # it has groups of thousands, a unit or a typographic minus
    unit: str = ""
    format: str = ""  # of a date or time, for strptime

    @property
    def is_number(self) -> bool:
        return bool(self.marks)

    @property
    def is_moment(self) -> bool:
        return bool(self.format)


class Cell(NamedTuple):
    line: int  # 0 where a sample cannot tell
    value: str


class Tally:
    """The forms in a column: how often each occurs, and where first."""

    def __init__(self) -> None:
        self.counts: Counter[Form] = Counter()
        self.firsts: dict[Form, Cell] = {}
        self.values: set[str] = set()  # enough of them to tell a few from many
        self.words: set[str] = set()
        self.over_twelve: dict[str, Cell] = {}  # by FIRST or SECOND: a date that has its day there

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        if len(self.values) <= FEW_VALUES * 2:
            self.values.update(cells)
        shapes = _shapes(cells)
        forms = set()
        for shape, count in Counter(shapes).items():
            form = _form(shape)
            forms.add(form)
            self.counts[form] += count
            if form not in self.firsts:
                at = shapes.index(shape)
                self.firsts[form] = Cell(lines[at], cells[at])
            if form.kind == "word" and len(self.words) <= FEW_VALUES:
                self.words.add(shape)
        if any(FIRST in form.format for form in forms):
            for cell, line in zip(cells, lines, strict=True):
                if found := re.match(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]", cell):
                    for place, digits in zip((FIRST, SECOND), found.groups(), strict=True):
                        if int(digits) > 12 and place not in self.over_twelve:
                            self.over_twelve[place] = Cell(line, cell)

    @property
    def forms(self) -> list[Form]:
        """Those of the cells that have a value, in the order of their first cells."""
        return [form for form in self.firsts if form.kind not in ("empty", "missing")]

    def count(self, forms: Sequence[Form]) -> int:
        return sum(self.counts[form] for form in forms)


def form_of(cell: str) -> Form:
    return _form(_shapes([cell])[0])


def _shapes(cells: Sequence[str]) -> list[str]:
    """The cells with a 1 for every digit but a leading zero. A column has few shapes, so few are examined."""
    joined = "\0" + "\0".join(cells)
    if joined.count("\0") != len(cells):
        return _shapes([cell.replace("\0", "?") for cell in cells]) if cells else []
    return joined.replace("\1", "?").replace("\x000", "\0\1").replace("\0-0", "\0-\1").translate(_SHAPE).split("\0")[1:]


@lru_cache(4096)
def _form(shape: str) -> Form:
    if shape.upper() in MISSING:
        return Form("missing" if shape else "empty")
    if shape.lower().removeprefix("-").removeprefix("+") in ("inf", "infinity"):
        return Form("number", ".,")
    if len(shape) > 400 or not any(map(str.isdigit, shape)):
        return Form("word")
    # The commonest forms come first, so that a clean file compiles no pattern.
    whole, point, fraction = shape.removeprefix("-").partition(".")
    if whole and not (whole + fraction).strip("01"):
        if point:
            ambiguous = len(fraction) == 3 and len(whole) <= 3 and whole[0] != "0"
            return Form("number", ".,", ".") if ambiguous else Form("number", ".")
        if whole[0] == "0" and len(whole) > 1:
            return Form("code")
        return Form("integer" if len(whole) <= 18 else "number", ".,")
    if not re.search(r"^\W*\d|\d{4}", shape):
        return Form("word")
    return (
        _number(shape)
        or _moment(shape)
        or Form("measure" if re.fullmatch(r"\W{0,3}\d[\d.,\s]*\D{0,8}", shape) else "word")
    )


def _number(shape: str) -> Form | None:
    found = re.search(r"^[-+]?([$€£¥₹])|([$€£¥₹%])$", shape)
    unit = found[1] or found[2] if found else ""
    bare = shape.replace(unit, "", 1).strip()
    marks = "".join(mark for mark, pattern in NUMBER.items() if re.fullmatch(pattern, bare))
    if not marks:
        return None
    fancy = bool(unit or set(bare) - {*"01eE+-", *marks})
    separator = "".join(mark for mark in marks if mark in bare) if len(marks) == 2 else ""
    return Form("number", marks, separator, fancy, unit)


def _moment(shape: str) -> Form | None:
    if found := re.fullmatch(r"1111-11?-11?([T ]11?:11(:11(\.1+)?)?( ?(Z|UTC)|[-+]11(:?11)?)?)?", shape):
        return Form("timestamp" if found[1] else "date", format=ISO)
    clock = re.search(r"(^|,? )[01]1?:11(:11(\.1+)?)?(( ?)[AaPp][Mm])?$", shape)
    day, time = shape, ""
    if clock:
        gap, seconds, fraction, half, space = clock.groups()
        day = shape[: clock.start()]
        time = f"{gap}{'%I' if half else '%H'}:%M{':%S' * bool(seconds)}{'.%f' * bool(fraction)}"
        time += f"{space}%p" if half else ""
        if not day:
            return Form("time", format=time)
    for pattern, format_ in _DATES.items():
        for code, months in _MONTHS.items():
            if found := re.fullmatch(pattern.replace("{month}", f"(?:{months})"), day, re.IGNORECASE | re.ASCII):
                return Form("timestamp" if time else "date", format=format_.format(*found.groups(), month=code) + time)
    return None
