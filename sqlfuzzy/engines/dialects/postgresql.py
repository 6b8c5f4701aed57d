from sqlfuzzy.engines.dialect import Dialect, single_quoted
from sqlfuzzy.model.errors import InputError


def _quote_text(text: str) -> str:
    if "\0" in text:
        raise InputError(f"PostgreSQL's text cannot hold the NUL character in {text[:80]!r}.")
    # E'…' reads the same whatever standard_conforming_strings is.
    return "E" + single_quoted(text.replace("\\", "\\\\")) if "\\" in text else single_quoted(text)


DIALECT = Dialect(
    name="postgresql",
    quote_text=_quote_text,
    max_columns=1000,
    max_aggregates=1000,
    max_values=2000,
    max_name_length=63,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    rolls_back_ddl=True,
    views_block_changes=True,
    needs_statistics=True,
    underflow_raises=True,
    isolation="READ COMMITTED",
)
