"""Groups of options that check their own values. A field is a keyword of the API and an option of a command."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from sqlfuzzy.model.errors import InputError, unknown


class Range(NamedTuple):
    words: str
    holds: Callable[[float], bool]


SHARE = Range("a share of the rows, above 0 and at most 1", lambda value: 0 < value <= 1)
PART = Range("above 0 and below 1", lambda value: 0 < value < 1)
DEGREE = Range("from 0 to 1", lambda value: 0 <= value <= 1)
POSITIVE = Range("1 or more", lambda value: 1 <= value < 2**62)
NOT_NEGATIVE = Range("0 or more", lambda value: 0 <= value < 2**62)


class Option(NamedTuple):
    kind: type  # `list` is text that may be given several times
    metavar: str
    help: str
    range: Range | None = None


def option(kind: type, metavar: str, help: str, range: Range | None = None, default: Any = None) -> Any:
    return field(default=() if kind is list else default, metadata={"option": Option(kind, metavar, help, range)})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options that checks its own values."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        known = [each.name for each in fields(cls)]
        for name in given:
            if name not in known:
                raise unknown("option", name, known)
        return cls(**{name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not None:
                object.__setattr__(self, each.name, checked(each.name, each.metadata["option"], value))


def checked(name: str, about: Option, value: Any) -> Any:
    if about.kind is list:
        texts = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
        if all(isinstance(text, str) for text in texts):
            return texts
        raise InputError(f"{flag(name)} must be text, or a list of texts, not {value!r}.")
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    kind, words = {int: (Integral, "a whole number"), float: (Real, "a number")}.get(
        about.kind, (about.kind, "text" if about.kind is str else "true or false")
    )
    if not isinstance(value, kind) or isinstance(value, bool) != (about.kind is bool) or value != value:
        raise InputError(f"{flag(name)} must be {words}, not {value!r}.")
    if about.range and not about.range.holds(value):  # type: ignore[arg-type]
        advice = " For a number of rows, use --min-count." if about.range is SHARE else ""
        raise InputError(f"{flag(name)} must be {about.range.words}, not {value}.{advice}")
    return about.kind(value)
