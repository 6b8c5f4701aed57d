from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.dialect import Dialect, spliced_at_nul

DIALECT = Dialect(
    name="duckdb",
    costs=Costs(
        statement=2e-3,
        aggregate=1e-4,
        value=0.8e-9,
        degree=2.5e-9,
        stored=4e-9,
        scanned=8e-9,
        joined=8e-9,
        merged=20e-9,
    ),
    quote_text=spliced_at_nul("chr"),
    max_columns=4000,  # it has no limit, but a wider view is slow to make
    max_aggregates=400,
    max_name_length=255,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    rolls_back_ddl=True,
    needs_indexes=False,
    has_lists=True,
)
