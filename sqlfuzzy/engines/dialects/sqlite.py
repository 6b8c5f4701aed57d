from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.dialect import STANDARD_TYPES, Dialect, backticked, spliced_at_nul

DIALECT = Dialect(
    name="sqlite",
    costs=Costs(bit_count_factor=7),
    quote_name=backticked,  # a name in double quotes that matches no column is read as text
    quote_text=spliced_at_nul("char"),
    types={**STANDARD_TYPES, "double": "REAL"},
    max_columns=2000,
    max_aggregates=1000,
    max_name_length=255,
    has_create_as=True,
    indexes_text=True,
    renames_tables=True,
    rolls_back_ddl=True,
    views_block_changes=True,
    views_read_attached=False,
)
