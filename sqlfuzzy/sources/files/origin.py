"""Where the cells of a file come from, and what the user said about reading them."""

from typing import NamedTuple

# Among several files, a line's number is this times the index of its file, plus its number there.
LINES_PER_FILE = 10**10
_MAX_QUOTED_LENGTH = 60


class ReadOptions(NamedTuple):
    """--encoding, --names, --missing, --date-order and --decimal."""

    encoding: str | None = None
    names: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    date_order: str | None = None
    decimal: str | None = None


class Origin(NamedTuple):
    """The file as messages name it, and how it is read."""

    name: str
    delimiter: str | None = None  # None in sheets and JSON, whose own numbers have a decimal point
    unit: str = "line"
    options: ReadOptions = ReadOptions()
    files: tuple[str, ...] = ()  # the names of its parts, if it is a folder or a pattern

    def quote(self, text: str, line: int | None = None) -> str:
        """Returns a cell for a message, with its line if that is known."""
        quoted = repr(text if len(text) <= _MAX_QUOTED_LENGTH else text[:_MAX_QUOTED_LENGTH] + "…")
        if not line:
            return quoted
        file, line = divmod(line, LINES_PER_FILE)
        place = f"{quoted} on {self.unit} {line:,}"
        return f"{place} of {self.files[file]}" if self.files else place
