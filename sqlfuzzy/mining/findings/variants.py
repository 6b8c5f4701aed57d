"""Keeps the findings of baskets from being variants of one product, such as each pair of its colours."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlfuzzy.mining.findings.significance import Variable
from sqlfuzzy.model.terms import Item
from sqlfuzzy.store.run import StoredRun

MIN_CORRELATION = 0.3  # of two items that count as variants of each other


class Variants:
    """Which items of a run are bought together so often that they stand for each other."""

    def __init__(self, run: StoredRun) -> None:
        self._related: dict[int, set[int]] = defaultdict(set)  # the columns o, by column
        pairs = run.db.query("mining/findings/related_items", run=run, min_correlation=MIN_CORRELATION)
        for first, second in map(run.itemset, pairs):
            self._related[first.o].add(second.o)
            self._related[second.o].add(first.o)

    def thin_out(
        self, rules: Sequence[tuple[Variable, Item]], count: int, max_variants: int, max_uses: int
    ) -> list[int]:
        """The places of the first `count` rules that are each a variant of at most `max_variants` earlier ones.

        No item is in more than `max_uses` of them.
        """
        kept: dict[int, set[int]] = {}  # by place: the rule's columns and their relatives
        uses: Counter[int] = Counter()
        for place, (left, right) in enumerate(rules):
            columns = {item.o for item in (*left, right)}
            # A longer rule may yet be dropped for a needless condition, so it does not keep out a shorter one.
            variants = sum(
                len(rules[earlier][0]) <= len(left) and right.o in family and len(columns & family) > 1
                for earlier, family in kept.items()
            )
            if variants > max_variants or any(uses[o] >= max_uses for o in columns):
                continue
            kept[place] = columns.union(*(self._related[o] for o in columns))
            uses.update(columns)
            if len(kept) == count:
                break
        return list(kept)
