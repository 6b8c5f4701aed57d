"""The errors that sqlfuzzy raises on purpose."""

import re
from collections.abc import Iterable


class SqlfuzzyError(Exception):
    """The base of them all. Its message is written for the user."""

    exit_status = 1

    def __init__(self, message: str = "") -> None:
        # A URL may be given where a name belongs, and then be quoted back.
        super().__init__(re.sub(r"(:/+[^\s:/@]*:)\S*@", r"\1***@", message))


class InputError(SqlfuzzyError, ValueError):
    """A fault in what the user gave: a file, a name, a spec, a setting."""

    exit_status = 2


class LimitError(InputError):
    """The job is larger than a stated limit."""


class DatabaseError(SqlfuzzyError):
    """The database failed a statement, or went away."""


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    import difflib

    folded = {each.casefold(): each for each in known}
    message = f"There is no {kind} {name!r}{' ' + where if where else ''}."
    if nearest := difflib.get_close_matches(name.casefold(), folded, n=1):
        return InputError(f"{message} Did you mean {folded[nearest[0]]!r}?")
    return InputError(f"{message} Choose from: {listing(folded.values())}." if folded else message)


def listing(names: Iterable[str], most: int = 15) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
