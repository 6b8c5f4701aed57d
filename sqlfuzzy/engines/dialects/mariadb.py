from sqlfuzzy.engines.dialects.mysql import with_collation

DIALECT = with_collation("utf8mb4_nopad_bin")
