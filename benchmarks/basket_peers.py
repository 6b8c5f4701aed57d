"""basket_peers.py pyfim|mlxtend FILE SUPPORT: a peer's side of the basket race. It needs that peer, not sqlfuzzy."""

import sys

CONFIDENCE = 0.9


def pyfim(path, support):
    import duckdb
    import fim

    grouped = duckdb.read_parquet(path).aggregate("list(item)", "basket")
    baskets = [row[0] for row in grouped.fetchall()]
    # Mode `o` is the original definition of a rule's support: that of both sides together.
    return len(fim.arules(baskets, supp=support * 100, conf=CONFIDENCE * 100, zmin=2, mode="o"))


def mlxtend(path, support):
    import pandas
    from mlxtend import frequent_patterns, preprocessing

    baskets = list(pandas.read_parquet(path).groupby("basket")["item"].agg(list))
    matrix = preprocessing.TransactionEncoder().fit_transform(baskets, sparse=True)
    frequent = frequent_patterns.fpgrowth(pandas.DataFrame.sparse.from_spmatrix(matrix), support)
    # It has no way to keep consequents to one item, so large results end at the itemsets.
    return len(frequent_patterns.association_rules(frequent, min_threshold=CONFIDENCE)) if len(frequent) < 50_000 else 0


if __name__ == "__main__":
    name, path, support = sys.argv[1:]
    rule_count = {"pyfim": pyfim, "mlxtend": mlxtend}[name](path, float(support))
    print(f'{{"rule_count": {rule_count}}}')
