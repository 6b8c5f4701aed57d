"""The stand-ins' checks can fail: each refuses what its warehouse's documentation forbids."""

import pytest

pytestmark = pytest.mark.slow
NESTED_CASE = "SELECT " + "CASE WHEN x = 1 THEN " * 11 + "1" + " END" * 11 + " FROM t"
FAULTS = [
    ("snowflake redshift bigquery", "CREATE INDEX i ON t (x)", "CREATE INDEX"),
    ("snowflake mssql oracle databricks", "SELECT ROW_NUMBER() OVER () FROM t", "ROW_NUMBER"),
    ("bigquery redshift mssql databricks", "SELECT x FROM t FETCH FIRST 1 ROWS ONLY", "FETCH"),
    ("snowflake databricks", "SELECT (SELECT h.y FROM h WHERE h.x = t.x) FROM t", "correlated"),
    ("redshift", "SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM u WHERE EXISTS (SELECT t.x))", "exists inside"),
    ("snowflake", "SELECT x AS increment FROM t", "reserved"),
    ("bigquery", "SELECT x FROM t UNION SELECT x FROM t", "parse"),
    ("bigquery", "SELECT r FROM t r", "name of a table"),
    ("bigquery", "SELECT SUM(x) AS x FROM t HAVING SUM(x) > 0", "alias"),
    ("bigquery", "SELECT 'a\nb'", "line ends"),
    ("bigquery", "SELECT CAST(x AS DOUBLE PRECISION) FROM t", "no type"),
    ("bigquery", "CREATE VIEW d.v AS SELECT x FROM t", "no dataset"),
    ("redshift", "SELECT SUM(x) OVER (ORDER BY x) FROM t", "no frame"),
    ("redshift", "SELECT CAST(x AS TEXT) FROM t", "no type"),
    ("redshift", "CREATE TEMPORARY TABLE s.t (x INTEGER)", "in a schema"),
    ("mssql", "SELECT rule FROM t", "reserved"),
    ("mssql", "SELECT LN(x) FROM t", "no function"),
    ("mssql", "SELECT x || y FROM t", "not its SQL"),
    ("mssql", "SELECT 'é'", "needs N"),
    ("mssql", "SELECT x FROM (SELECT x FROM t ORDER BY x) s", "without top"),
    ("mssql", "SELECT x FROM (WITH w AS (SELECT x FROM t) SELECT x FROM w) s", "with in a subquery"),
    ("mssql", "INSERT INTO t WITH w AS (SELECT x FROM t) SELECT x FROM w", "not its SQL"),
    ("mssql", "SELECT COUNT(*) FROM (SELECT x + 1 FROM t) s", "no name"),
    ("mssql", "SELECT CASE WHEN x THEN 1 END FROM t", "value as a condition"),
    ("mssql", "SELECT SUM((SELECT 1)) FROM t", "inside an aggregate"),
    ("mssql", NESTED_CASE, "ten deep"),
    ("mssql oracle", "SELECT x > 1 FROM t", "condition as a value"),
    ("mssql oracle", "SELECT x FROM t GROUP BY 1", "constant"),
    ("oracle", "SELECT a.x, b.x FROM a, b FETCH FIRST 1 ROWS ONLY", "same name"),
    ("oracle", "SELECT 1", "no from"),
    ("oracle", "SELECT 1e200 FROM t", "out of range"),
    ("oracle", f"SELECT '{'é' * 2001}' FROM t", "too long"),
    ("oracle", "INSERT INTO t VALUES (1), (2)", "too many rows"),
    ("oracle", "SELECT DISTINCT definition FROM t", "clob"),
    ("oracle", "WITH a AS (WITH b AS (SELECT x FROM t) SELECT x FROM b) SELECT x FROM a", "with inside with"),
]


def test_the_checks_refuse_what_is_forbidden(warehouse):
    faults = [(sql, why) for names, sql, why in FAULTS if warehouse.name in names.split()]
    for sql, why in faults:
        with pytest.raises(Exception, match=why):
            warehouse.checked(sql)
    assert len(warehouse.refused) == len(faults) > 0
    warehouse.refused.clear()
