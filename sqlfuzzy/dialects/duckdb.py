from sqlfuzzy.dialects import Dialect, single_quoted


def _quote_text(text: str) -> str:
    # The parser takes a NUL for the end of the statement.
    return (
        single_quoted(text)
        if "\0" not in text
        else f"({' || chr(0) || '.join(map(single_quoted, text.split(chr(0))))})"
    )


DIALECT = Dialect(
    name="duckdb",
    quote_text=_quote_text,
    most_columns=2000,
    most_aggregates=400,
    most_values=2000,
    longest_name=255,
    creates_as_select=True,
    needs_indexes=False,
)
