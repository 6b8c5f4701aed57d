"""Schemas, folded names and limits."""

import pytest

import sqlfuzzy
from sqlfuzzy.model.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Arrow output")]


def test_a_run_goes_to_another_schema(warehouse):
    warehouse.sql("CREATE SCHEMA ANALYSIS")
    warehouse.create("t", {"x": str}, [{"x": value} for value in "aab"])
    sqlfuzzy.mine(warehouse.source, "sales.t", schema="analysis", spec={"columns": {"x": {"categories": True}}})
    assert warehouse.objects() == {"t"}
    run = sqlfuzzy.open_run(warehouse.source, schema="analysis")
    assert [each.support for each in run.itemsets()] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("warehouse", ["snowflake", "oracle"], indirect=True)
def test_a_name_that_is_stored_in_lower_case_keeps_its_quotes(warehouse):
    warehouse.sql("""CREATE TABLE "orders" AS SELECT 'a' AS "size", 'b' AS "COLOUR", 'c' AS "Shape" """)
    spec = {"columns": {name: {"categories": True} for name in ('"size"', "colour", "Shape")}}
    run = sqlfuzzy.mine(warehouse.source, '"orders"', spec=spec, max_length=1)
    assert [item.column for item in run.items()] == list(spec["columns"])
    [copy] = [each.sql for each in run.sql() if '"orders"' in each.sql and each.sql.startswith("INSERT")]
    assert all(name in copy for name in ('"size"', '"COLOUR"', '"Shape"'))


@pytest.mark.parametrize("warehouse", ["bigquery"], indirect=True)
def test_a_url_with_no_dataset_gets_advice(warehouse):
    warehouse.source.dialect.dataset_id = None
    with pytest.raises(InputError, match="bigquery://project/dataset"):
        sqlfuzzy.runs(warehouse.source)


@pytest.mark.parametrize("warehouse", ["redshift", "oracle"], indirect=True)
def test_a_statement_that_no_literal_holds_is_logged(warehouse):
    warehouse.create("t", {"x": float}, [{"x": 1.0}])
    spec = {"columns": {"x": {"terms": {"zigzag": {"points": [[n, n % 2] for n in range(900)]}}}}}
    run = sqlfuzzy.mine(warehouse.source, "t", spec=spec, defer_short_list=True)
    longest = max((each.sql for each in run.sql()), key=len)
    assert len(longest) > 40_000
    assert longest.endswith("…") == (warehouse.name == "redshift")


@pytest.mark.parametrize("warehouse", ["snowflake", "databricks"], indirect=True)
def test_a_lent_connection_keeps_its_schema(warehouse):
    warehouse.sql("CREATE SCHEMA OTHER; CREATE TABLE OTHER.T AS SELECT 'a' AS X")
    with warehouse.source.connect() as connection:
        connection.execution_options(no_parameters=True).exec_driver_sql(
            "USE SCHEMA other" if warehouse.name == "snowflake" else "USE other"
        )
        assert sqlfuzzy.mine(connection, "t", spec={"columns": {"x": {"categories": True}}}).itemset_count == 1
    assert warehouse.objects() == set()


def test_no_view_shows_the_source_unless_it_is_asked_for(warehouse):
    warehouse.create("t", {"x": str}, [{"x": "a"}])
    sqlfuzzy.mine(warehouse.source, "t", spec={"columns": {"x": {"categories": True}}}, defer_short_list=True)
    assert {"fuzzy1_rules", "fuzzy1_degrees"} & warehouse.objects() == {"fuzzy1_rules"}
