"""spark_miners.py MINER FILE SUPPORT [SPEC]: one side of a race on Spark, in local mode on every core."""

import os
import sys
import tempfile

from pyspark.sql import SparkSession, functions

SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.memory": "6g",
    "spark.sql.shuffle.partitions": 2 * os.cpu_count(),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}
TABLE_CONFIDENCE, BASKET_CONFIDENCE = 0.6, 0.9
SHOWN = 20


def ours(rows, plan, support, spec):
    import sqlfuzzy

    if spec:
        options = {"spec": spec, "min_confidence": TABLE_CONFIDENCE}
    else:
        options = {"basket": "basket", "item": "item", "min_confidence": BASKET_CONFIDENCE, "max_length": 0}
    run = sqlfuzzy.mine(rows, plan=plan, min_support=support, max_consequent=1, defer_short_list=True, **options)
    list(run.rules(limit=SHOWN))
    print(*run.notes, sep="\n", file=sys.stderr)
    return run.rule_count


def fpgrowth(rows, support):
    from pyspark.ml.fpm import FPGrowth

    # It reads the baskets three times, and warns unless they are cached.
    baskets = rows.groupBy("basket").agg(functions.collect_set("item").alias("items")).select("items").cache()
    rules = FPGrowth(minSupport=support, minConfidence=BASKET_CONFIDENCE).fit(baskets).associationRules.cache()
    rules.orderBy(rules.lift.desc()).take(SHOWN)
    return rules.count()


def main(miner, path, support, spec=None):
    """`miner` is fpgrowth, one of our plans, or count, which only starts Spark and counts the rows."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as warehouse:
        session = SparkSession.builder.config(map=SETTINGS | {"spark.sql.warehouse.dir": warehouse}).getOrCreate()
        rows = session.read.parquet(path)
        if miner == "count":
            rows.count()
        else:
            count = fpgrowth(rows, float(support)) if miner == "fpgrowth" else ours(rows, miner, float(support), spec)
            print(f'{{"rule_count": {count}}}')
        session.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
