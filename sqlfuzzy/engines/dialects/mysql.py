from sqlfuzzy.engines.dialect import STANDARD_TYPES, Dialect, backticked, single_quoted


def _quote_text(text: str) -> str:
    # What a backslash means depends on sql_mode. Hexadecimal reads the same in all of them.
    return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text or "\0" in text else single_quoted(text)


def with_collation(collation: str) -> Dialect:
    """The collation must be binary and must not pad: the default ones merge a, A, á and 'a '."""
    text = f"LONGTEXT CHARACTER SET utf8mb4 COLLATE {collation}"
    return Dialect(
        name="mysql",
        quote_name=backticked,
        quote_text=_quote_text,
        types={**STANDARD_TYPES, "double": "DOUBLE", "text": text, "document": text, "collation": collation},
        max_columns=990,
        max_aggregates=900,
        max_values=2000,
        max_name_length=64,
        has_create_as=True,
        indexes_text=True,
        renames_tables=True,
        isolation="READ COMMITTED",  # or else INSERT … SELECT locks the rows that it reads
    )


DIALECT = with_collation("utf8mb4_0900_bin")
