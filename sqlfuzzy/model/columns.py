"""A column of a source, and the kind of values that it holds."""

from dataclasses import dataclass
from typing import Literal

# `float` is single precision; `number` is any other number that may have a fraction.
Kind = Literal["integer", "number", "float", "boolean", "text", "date", "time", "timestamp", "other"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    # In a text file: the column of the same relation that has the cells as they were written.
    written: str | None = None
    # Of a text column in a file: a cell that is no number, and where, such as "'abc' on line 5".
    example: str | None = None
    # Why it can be mined only as categories: it looks like numbers or dates, but cannot be read as such.
    fault: str | None = None

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "number", "float")
