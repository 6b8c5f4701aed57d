from sqlfuzzy.engines.costs import Costs
from sqlfuzzy.engines.dialect import STANDARD_TYPES, Dialect

DIALECT = Dialect(
    name="trino",
    costs=Costs(
        statement=0.3, aggregate=3e-3, value=4e-9, degree=8e-9, stored=20e-9, scanned=20e-9, joined=40e-9, merged=100e-9
    ),
    types={**STANDARD_TYPES, "double": "DOUBLE", "text": "VARCHAR", "document": "VARCHAR"},
    max_columns=500,
    max_aggregates=100,
    max_values=5000,
    max_name_length=128,
    has_create_as=True,
    creates_as_select=True,
    renames_tables=True,
    needs_indexes=False,
    slow_statements=True,
)
