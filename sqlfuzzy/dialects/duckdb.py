from sqlfuzzy.dialects import Dialect, spliced_at_nul

DIALECT = Dialect(
    name="duckdb",
    quote_text=spliced_at_nul("chr"),
    most_columns=4000,  # it has no limit, but a wider view is slow to make
    most_aggregates=400,
    longest_name=255,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    rolls_back_ddl=True,
    needs_indexes=False,
    has_lists=True,
)
