"""Hides an item in each held-out basket, and prints how often `apply --recommend` finds it, as Markdown."""

import argparse
import os
import tempfile
from pathlib import Path

import duckdb

import sqlfuzzy

DATA = {"online_retail": ("InvoiceNo", "StockCode"), "groceries": ("basket", "item"), "retail": ("basket", "item")}
# A fifth of the baskets are held out. Those of 2 to 40 items each lose one.
SPLIT = """
    CREATE TEMP TABLE lines AS
    SELECT basket, item, md5_number(basket) % 5 = 0 AS is_held, count(*) OVER (PARTITION BY basket) AS size,
        row_number() OVER (PARTITION BY basket ORDER BY md5(basket || ' ' || item)) = 1 AS is_hidden
    FROM (SELECT DISTINCT CAST({basket} AS TEXT) AS basket, CAST({item} AS TEXT) AS item FROM '{path}');
    CREATE TABLE mined AS SELECT basket, item FROM lines WHERE NOT is_held;
    CREATE TABLE shown AS SELECT basket, item FROM lines WHERE is_held AND size BETWEEN 2 AND 40 AND NOT is_hidden;
    CREATE TABLE hidden AS SELECT basket, item FROM lines WHERE is_held AND size BETWEEN 2 AND 40 AND is_hidden;
    CREATE TABLE best_sellers AS
    SELECT basket AS key, item
    FROM (SELECT basket FROM hidden)
    CROSS JOIN (SELECT item, count(*) AS n FROM mined GROUP BY item ORDER BY n DESC, item LIMIT {count} + 40)
    ANTI JOIN shown USING (basket, item)
    QUALIFY row_number() OVER (PARTITION BY basket ORDER BY n DESC, item) <= {count}
"""
HIT_RATE = "SELECT count(o.key) / count(*) FROM hidden h LEFT JOIN {} o ON o.key = h.basket AND o.item = h.item"


def hit_rates(name, count, folder):
    """The hit rates of the best sellers, and of the recommendations after a default `mine`."""
    basket, item = DATA[name]
    database = str(Path(folder) / f"{name}.duckdb")
    path = Path(os.environ["SQLFUZZY_DATA"]) / f"{name}.parquet"
    with duckdb.connect(database) as connection:
        connection.execute(SPLIT.format(basket=basket, item=item, path=path, count=count))
    run = sqlfuzzy.mine(database, "mined", basket="basket", item="item")
    run.apply("shown", recommend=count, into="offers")
    with duckdb.connect(database) as connection:
        return [connection.execute(HIT_RATE.format(table)).fetchone()[0] for table in ("best_sellers", "offers")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=DATA)
    parser.add_argument("--count", type=int, default=10, help="items to recommend")
    given = parser.parse_args()
    print("| data | best sellers | --recommend | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.only or DATA:
            best_sellers, ours = hit_rates(name, given.count, folder)
            print(f"| {name} | {best_sellers:.1%} | {ours:.1%} | {ours / best_sellers:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
