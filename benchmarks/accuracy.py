"""Held-out accuracy of `apply --predict` with the short list, beside a decision tree of depth 4.

    python benchmarks/accuracy.py DATA_FOLDER

It needs scikit-learn and pandas. The folder has heart.csv and adult.parquet. Both methods see the same folds.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev

import duckdb
import pandas
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import sqlfuzzy

FOLDS = 5
# The file, its target, and how many times the folds are drawn.
TASKS = {"heart": ("heart.csv", "heart_disease", 10), "adult": ("adult.parquet", "income", 1)}


def by_rules(train: pandas.DataFrame, test: pandas.DataFrame, target: str) -> tuple[list[str], int]:
    run = sqlfuzzy.mine(train, target=target)
    unseen = test.drop(columns=target).assign(row=range(len(test)))
    scores = run.apply(unseen, key="row", into="predictions", predict=True)
    return scores.read().to_dict()["predicted"], len(scores.rules)


def by_tree(train: pandas.DataFrame, test: pandas.DataFrame, target: str) -> tuple[list[str], int]:
    seen = pandas.get_dummies(train.drop(columns=target))
    unseen = pandas.get_dummies(test.drop(columns=target)).reindex(columns=seen.columns, fill_value=False)
    tree = DecisionTreeClassifier(max_depth=4, random_state=0).fit(seen, train[target].astype(str))
    return list(tree.predict(unseen)), tree.get_n_leaves()


def by_majority(train: pandas.DataFrame, test: pandas.DataFrame, target: str) -> tuple[list[str], int]:
    return [str(train[target].mode()[0])] * len(test), 0


METHODS = {"short list": by_rules, "depth-4 tree": by_tree, "commonest class": by_majority}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=TASKS)
    arguments = parser.parse_args()
    print("| data | method | accuracy | standard deviation over folds | rules or leaves |\n|---|---|---|---|---|")
    for name in [arguments.only] if arguments.only else TASKS:
        file, target, repeats = TASKS[name]
        path = str(arguments.folder / file)
        rows = (duckdb.read_csv(path) if file.endswith(".csv") else duckdb.read_parquet(path)).df()
        splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0)
        folds = [(rows.iloc[train], rows.iloc[test]) for train, test in splitter.split(rows, rows[target])]
        for method, predict in METHODS.items():
            accuracies, sizes = [], []
            for train, test in folds:
                predicted, size = predict(train, test, target)
                accuracies.append((test[target].astype(str) == predicted).mean())
                sizes.append(size)
            print(f"| {name} | {method} | {mean(accuracies):.1%} | {stdev(accuracies):.1%} | {mean(sizes):.1f} |")


if __name__ == "__main__":
    main()
