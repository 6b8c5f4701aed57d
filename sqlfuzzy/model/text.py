"""What people and scripts see of the command line. Users' text is shown, never obeyed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

# Control codes, line separators and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """One line, with anything that a terminal would act on spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def printable_lines(text: object) -> str:
    return "\n".join(map(printable, str(text).split("\n")))


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]], left: Collection[str]) -> str:
    """Columns of text. Those not named in `left` are set to the right."""
    lines = [list(header), *(["" if cell is None else printable(cell) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(name: str, cell: str, width: int) -> str:
        padding = " " * (width - _width(cell))
        return cell + padding if name in left else padding + cell

    return "\n".join("  ".join(map(padded, header, line, widths)).rstrip() for line in lines)


def percent(share: float | None) -> str:
    if share is None:
        return ""
    return f"{share:.1%}" if share >= 0.01 or not share else f"{100 * share:.2g}%"


def measure(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    if name.endswith("lift"):
        return f"{value:.2f}"
    if name.endswith("count"):
        return f"{value:,.1f}".removesuffix(".0")
    return percent(value) if name.endswith(("support", "confidence", "coverage", "base_rate")) else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
