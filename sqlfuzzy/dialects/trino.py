from sqlfuzzy.dialects import STANDARD_TYPES, Dialect

DIALECT = Dialect(
    name="trino",
    types={**STANDARD_TYPES, "double": "DOUBLE", "text": "VARCHAR", "document": "VARCHAR"},
    most_columns=500,
    most_aggregates=100,
    most_values=5000,
    longest_name=128,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    needs_indexes=False,
    slow_statements=True,
)
