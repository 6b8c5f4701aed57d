"""No command reads the source more often than docs/warehouses.md says."""

import re

import customers
import pytest
from checks import FIXTURES

import sqlfuzzy

pytestmark = pytest.mark.slow


def promised(column):
    page = (FIXTURES.parent / "docs" / "warehouses.md").read_text(encoding="utf-8")
    return {
        row[0]: int(row[column])
        for row in re.findall(r"(?m)^\| `(\w+)`[^|]*\| (\d+) \| (\d*) ?\|", page)
        if row[column]
    }


def scans(statements):
    """Leaves out the log of statements, and the SELECTs that only ask for a table's columns."""
    reading = [each for each in statements if " VALUES (" not in each[:100] and not each.endswith("WHERE 1 = 0")]
    return sum(each.count("`origin`") for each in reading)


@pytest.mark.parametrize("warehouse", ["bigquery"], indirect=True)
@pytest.mark.parametrize("column", [1, 2], ids=["table", "baskets"])
def test_scans(warehouse, column):
    if column == 1:
        warehouse.create("origin", customers.TYPES, customers.customers(0, 300))
        key, options = "id", {"exclude": "id", "target": "churn"}
    else:
        pairs = [{"basket": number, "product": name, "amount": 1} for number in range(200, 260) for name in "xy"]
        lines = customers.baskets(0, 200, list("abcdef")) + pairs
        warehouse.create("origin", {"basket": int, "product": str, "amount": int}, lines)
        key, options = "basket", {"basket": "basket", "item": "product"}
    given, found = (warehouse.source, "origin"), {}

    def count(command, work):
        warehouse.statements.clear()
        result = work()
        found[command] = scans(warehouse.statements)
        return result

    run = count("mine", lambda: sqlfuzzy.mine(*given, **options))
    if column == 1:
        count("fit", lambda: sqlfuzzy.fit(*given, **options))
    count("compare", lambda: sqlfuzzy.compare(*given, a=f"{key} < 150", **options))
    count("suggest", lambda: sqlfuzzy.suggest(*given, **options, quantity=None if column == 1 else "amount"))
    count("rules", lambda: (run.rules(), run.short_list(), run.itemsets()))
    count("apply", lambda: run.apply("origin", key=key, into="scores"))
    count("explain", lambda: run.explain(1))
    count("explore", lambda: run.explore("page.html"))
    count("recheck", run.recheck)
    count("refresh", run.refresh)
    limits = promised(column)
    assert found.keys() == limits.keys()
    assert {name: n for name, n in found.items() if not min(limits[name], 1) <= n <= limits[name]} == {}
