"""`apply --recommend`: the products that each basket lacks, by the most confident rule that concludes each."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlfuzzy.datasets.baskets.dataset import BasketDataset, basket_key
from sqlfuzzy.datasets.baskets.items import degrees_select
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.engines.scratch import read_once
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.terms import GROUP_MARK, with_tolerance
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.store.catalog import Catalog
from sqlfuzzy.store.run import StoredRun

LAYOUT = {"rank": "integer", "item": "text", "confidence": "double", "rule": "text"}
# A basket meets a fuzzy condition from this degree up, as when a rule is defuzzified.
MIN_DEGREE = 0.5
# A line brings about as many offers as are asked for, and as its basket has items.
OFFERS_OF_A_PART, USUAL_BASKET = 3_000_000, 10
_LINES = Sql("SELECT * FROM sqlfuzzy_lines")


class Recommender:
    """Writes the SELECT of up to `count` products for each basket of a relation: `key`, and the columns of LAYOUT.

    Every frequent itemset gives rules, whatever the run's minimum confidence was. Best sellers fill the places left.
    """

    def __init__(self, run: StoredRun, relation: Relation, key: str | None, count: int) -> None:
        if run.manifest.kind != "baskets":
            raise InputError(f"--recommend is for baskets, and the run {run.entry.name} mined a table. See --predict.")
        self.run, self.count = run, count
        self.key = basket_key(run, relation, key)
        self._dataset = BasketDataset(run, relation, self.key)
        self._tables = tables = self._dataset.tables()
        _check_target(run, {*tables.own, *run.groups})
        self._widest = max(run.longest - 1, 1)
        self._rules = run.db.render(
            "scoring/recommend/rules", run=run, tables=tables, partners=_partners(run), widest=self._widest
        )

    def select(self) -> Sql:
        """One SELECT for all the baskets. It creates nothing."""
        return self._select(self._dataset.lines(), self._rules)

    @contextmanager
    def in_parts(self) -> Iterator[list[Sql]]:
        """Yields SELECTs that share the baskets out, so that memory does not grow with them.

        Only an embedded column store needs that. The others keep to their own limits, and spill to disk.
        """
        db = self.run.db
        if db.dialect.needs_indexes or db.scratch() is None:
            yield [self.select()]
            return
        placed = db.render("scoring/recommend/placed_lines", lines=self._dataset.lines())
        with read_once(db, placed) as lines, read_once(db, self._rules) as rules:
            [(line_count,)] = db.query("engines/statements/count_rows", relation=lines)
            all_rules = db.render("engines/statements/all_rows", relation=rules)
            size = max(OFFERS_OF_A_PART // (self.count + USUAL_BASKET), 1)
            yield [
                self._select(db.render("scoring/recommend/part", lines=lines, after=start, size=size), all_rules)
                for start in range(0, max(line_count, 1), size)
            ]

    def _select(self, lines: Sql, rules: Sql) -> Sql:
        db, tables = self.run.db, self._tables
        return db.render(
            "scoring/recommend/recommendations",
            run=self.run,
            key=self._dataset.record_key,
            lines=lines,
            rules=rules,
            amounts=db.render("datasets/baskets/amounts", lines=_LINES, quantity=bool(tables.pieces), ancestors=None),
            degrees=degrees_select(db, tables, _LINES, with_degree=True),
            items=tables.items,
            ancestors=tables.ancestors,
            own=tables.own,
            widest=self._widest,
            min_degree=with_tolerance(MIN_DEGREE),
            group_mark=GROUP_MARK,
            count=self.count,
        )


def _partners(run: StoredRun) -> Ident | None:
    """<run>_partners, if the run has it."""
    table = run.table("partners")
    return table if any(each.name == table.parts[-1] for each in Catalog(run.db).objects(run.entry)) else None


def _check_target(run: StoredRun, not_products: set[str]) -> None:
    """Refuses a run that concludes only what no basket can be offered."""
    if run.settings.target is not None and run.matching(run.settings.target)[0].column in not_products:
        raise InputError(
            f"The run {run.entry.name} concludes only {run.settings.target}, which is no product. "
            "To recommend, mine without --target."
        )
