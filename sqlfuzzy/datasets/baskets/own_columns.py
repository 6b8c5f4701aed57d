"""A basket's own columns, such as its country. Each value travels as one more line of the basket."""

from collections.abc import Collection, Sequence

from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import Attribute, category, category_order

# Stands between the column and the value in the name of such a line.
MARK = "␟"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MAX_NUMBERS = 100  # in one column, since each is a category


def line_name(column: str, value: str) -> str:
    return f"{column}{MARK}{value}"


def separate(names: Collection[str], own: Sequence[Column]) -> tuple[set[str], list[Attribute]]:
    """Splits the names of all the lines into the items that were sold, and an attribute for each own column."""
    sold, attributes = set(names), []
    for column in own:
        prefix = line_name(column.name, "")
        lines = {name for name in names if name.startswith(prefix)}
        sold -= lines
        if not lines:
            raise InputError(f"The column {column.name!r} of --basket-columns has no values.")
        if column.is_number and len(lines) > MAX_NUMBERS:
            raise InputError(
                f"--basket-columns makes each value a category, and {column.name!r} has {len(lines):,} numbers. "
                "Put them in bands, or make them text, with --query."
            )
        values = sorted((name.removeprefix(prefix) for name in lines), key=category_order)
        attributes.append(Attribute(column.name, column.name, terms=tuple(map(category, values)), reads="text"))
    return sold, attributes
