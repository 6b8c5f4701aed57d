"""A column of a source, and the kind of values that it holds."""

from dataclasses import dataclass, replace
from typing import Literal, Self

# `float` is single precision; `number` is any other number that may have a fraction.
Kind = Literal["integer", "number", "float", "boolean", "text", "date", "time", "timestamp", "other"]


@dataclass(frozen=True)
class Column:
    """A column of a relation. A run's manifest stores these, so a new field needs a default."""

    name: str
    kind: Kind
    # In a text file: the column of the same relation that has the cells as they were written.
    written: str | None = None
    # Of a text column in a file: a cell that is no number, and where, such as "'abc' on line 5".
    example: str | None = None
    # Why it can be mined only as categories: it looks like numbers or dates, but cannot be read as such.
    fault: str | None = None
    # A timestamp that is a moment, whose hour and day depend on the time zone.
    has_timezone: bool = False

    def zoned(self, type_has_timezone: bool) -> Self:
        """Returns the column with `has_timezone` set, if it is a timestamp whose type has a zone."""
        return replace(self, has_timezone=type_has_timezone and self.kind == "timestamp")

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "number", "float")
