"""A finished run, as Python sees it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlfuzzy.engines.database import Row, Statement
from sqlfuzzy.model.errors import InputError, SqlfuzzyError
from sqlfuzzy.model.filters import ItemsetFilter, RuleFilter
from sqlfuzzy.model.records import Itemset, Results, Rule
from sqlfuzzy.model.terms import Item
from sqlfuzzy.sources.source import PathLike, Source
from sqlfuzzy.store.catalog import Catalog, Entry
from sqlfuzzy.store.reading import ITEMSET_COLUMNS, read_itemsets, read_rules, rule_columns
from sqlfuzzy.store.run import StoredRun

if TYPE_CHECKING:
    from sqlfuzzy.analysis.explanation import Explanation
    from sqlfuzzy.report.explorer.notebook import Chart
    from sqlfuzzy.scoring.apply import Scores


class Run:
    """It connects for each call and holds nothing open in between, so there is nothing to close."""

    def __init__(self, source: Source, entry: Entry) -> None:
        self._source, self._entry = source, entry
        source.just_found = entry.run_id
        manifest = entry.manifest
        self.name = entry.name
        self.rows, self.itemset_count, self.rule_count = manifest.rows, manifest.itemset_count, manifest.rule_count
        self.notes = manifest.notes
        self.levels = [asdict(level) for level in manifest.levels]
        self.settings = entry.details["settings"] | {
            "min_support": manifest.min_support,
            "min_confidence": manifest.min_confidence,
        }

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.rule_count:,} rules, {self.itemset_count:,} itemsets, {self.rows:,} rows>"

    @contextmanager
    def _open(self, *, write: bool = False) -> Iterator[StoredRun]:
        with self._source.open(write=write) as db:
            run_id = self._entry.run_id
            if self._source.just_found != run_id and Catalog(db).find(self.name, None).run_id != run_id:
                raise InputError(f"The run {self.name!r} has been replaced. Open the new one with open_run().")
            yield StoredRun(db, self._entry)

    def rules(self, **filters: Any) -> Results[Rule]:
        """The rules, by falling lift. The keywords are the options of the `rules` command, such as `min_lift`."""
        with self._open() as run:
            return Results(rule_columns(run), read_rules(run, RuleFilter.of(filters)), Rule.flat)

    def short_list(self, length: int = 10) -> Results[Rule]:
        """A few rules that are no accident, beat their simpler versions, and cover different rows."""
        from sqlfuzzy.mining.findings import short_list

        with self._open() as run:
            return Results(rule_columns(run), short_list(run, length), Rule.flat)

    def itemsets(self, **filters: Any) -> Results[Itemset]:
        """The frequent itemsets. The keywords are the options of the `itemsets` command, such as `closed`."""
        with self._open() as run:
            return Results(ITEMSET_COLUMNS, read_itemsets(run, ItemsetFilter.of(filters)), Itemset.flat)

    def items(self) -> Results[Item]:
        with self._open() as run:
            columns = ("item", "o", "column_name", "term")
            return Results(columns, run.all_items, lambda item: (item.item, item.o, item.column, item.term))

    def candidates(self, k: int) -> Results[Row]:
        """The rows of Ck: i1 … ik, o."""
        return self._level("c", k, ["o"])

    def frequent(self, k: int) -> Results[Row]:
        """The rows of Fk: i1 … ik, o, support."""
        return self._level("f", k, ["o", "support"])

    def _level(self, letter: str, k: int, more: list[str]) -> Results[Row]:
        if not isinstance(k, int) or k < 1:
            raise InputError(f"Levels are numbered from 1, so there is no level {k!r}.")
        with self._open() as run:
            rows = run.db.query("store/level", table=run.table(f"{letter}{k}"), k=k) if k <= len(self.levels) else []
            return Results([*(f"i{n}" for n in range(1, k + 1)), *more], rows)

    def explain(self, rule: int | Rule | None = None, **options: Any) -> "Explanation":
        """One rule, by its number or as `antecedent` and `consequent`, which need not have been found."""
        from sqlfuzzy.analysis.explain import explain
        from sqlfuzzy.model.filters import Question

        with self._open() as run:
            return explain(run, rule, Question.of(options))

    def truths(self, rules: Iterable[Rule | int]) -> Results[Rule]:
        """These rules with five more measures, truth_dienes to truth_product, counted from the source."""
        from sqlfuzzy.analysis.truths import truth_names, with_truths
        from sqlfuzzy.store.rule_numbers import numbered_rules

        with self._open() as run:
            return Results(
                [*rule_columns(run), *truth_names(run)], with_truths(run, numbered_rules(run, rules)), Rule.flat
            )

    def apply(
        self, table: object = None, *, rule: Iterable[Rule | int] | int | None = None, **options: Any
    ) -> "Scores":
        """Scores other rows into a new table. The keywords are the options of `apply`: key, into, predict."""
        from sqlfuzzy.model.filters import Scoring
        from sqlfuzzy.scoring.apply import apply

        with self._open(write=True) as run:
            return apply(run, self._source, table, rule, Scoring.of(options))

    def explore(self, output: PathLike, *, show_query: bool = False, **filters: Any) -> Path:
        """Writes one HTML file for exploring the run offline. The keywords of `rules()` choose its rules."""
        from sqlfuzzy.report.explorer.explore import explore

        with self._open() as run:
            return explore(run, output, RuleFilter.of(filters), show_query=show_query).path

    def plot_terms(self, *columns: str) -> "Chart":
        """Each column's terms over its histogram, or only those of the columns named."""
        from sqlfuzzy.report.explorer.notebook import plot_terms

        with self._open() as run:
            return plot_terms(run, columns)

    def plot_rules(self, **filters: Any) -> "Chart":
        """The rules by support and confidence. The keywords are those of `rules()`; `limit` is 5,000 unless given."""
        from sqlfuzzy.report.explorer.notebook import plot_rules

        with self._open() as run:
            return plot_rules(run, RuleFilter.of(filters))

    def _repr_html_(self) -> str | None:
        """Nothing if the run is gone, so that a notebook falls back to `repr`."""
        from sqlfuzzy.report.explorer.notebook import run_table

        with suppress(SqlfuzzyError), self._open() as run:
            return run_table(run)
        return None

    def sql(self) -> Results[Statement]:
        """The statements that the run executed."""
        with self._open() as run:
            rows = run.db.query("store/statements", statements=run.table("statements"))
            return Results(Statement._fields, (Statement(*row) for row in rows))

    def drop(self) -> None:
        """Removes the run's objects, and nothing else."""
        with self._open(write=True) as run:
            Catalog(run.db).drop(self._entry)
