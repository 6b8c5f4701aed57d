"""`apply`: scores other rows with a run's saved terms, into a new table that is the user's."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.engines.database import Database, Row
from sqlfuzzy.engines.render import Ident, Sql
from sqlfuzzy.mining.findings.short_list import short_list
from sqlfuzzy.model import names
from sqlfuzzy.model.columns import Column
from sqlfuzzy.model.errors import DatabaseError, InputError, LimitError
from sqlfuzzy.model.filters import Scoring
from sqlfuzzy.model.records import Results, Rule
from sqlfuzzy.scoring.new_rows import with_rows
from sqlfuzzy.scoring.prediction import outcomes, probability_columns
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.sources.source import Source
from sqlfuzzy.store.catalog import Catalog
from sqlfuzzy.store.rule_numbers import numbered_rules
from sqlfuzzy.store.run import StoredRun

MAX_RULES = 1000
_SCORES = {"rule": "integer", "degree": "double"}
_PREDICTIONS = {**_SCORES, "predicted": "text", "probability": "double"}


class Tally(NamedTuple):
    rule: Rule | None
    predicted: str | None
    rows: int


@dataclass(frozen=True)
class Scores:
    """The table that `apply` made."""

    table: str
    columns: list[str]
    notes: list[str]  # how a file was read
    rules: list[Rule] = field(repr=False)
    tallies: list[Tally] = field(repr=False)  # its rows, by rule and prediction
    _name: Ident = field(repr=False)
    _open: Callable[[], AbstractContextManager[Database]] = field(repr=False)

    @property
    def row_count(self) -> int:
        return sum(each.rows for each in self.tallies)

    def stream(self) -> Iterator[Row]:
        with self._open() as db, closing(db.stream(db.render("scoring/read_scores", table=self._name))) as batches:
            for batch in batches:
                yield from batch

    def read(self) -> Results[Row]:
        """Its rows, by key and rule."""
        return Results(self.columns, self.stream())


def apply(run: StoredRun, source: Source, table: object, chosen: Any, scoring: Scoring) -> Scores:
    """Scores `table` into a new table. `chosen` is rules or their numbers, or None for the short list."""
    db = run.db
    if scoring.key is None or scoring.into is None:
        raise InputError("apply needs --key, the column that names a row, and --into, the table to make.")
    name = _free_name(db, scoring.into)
    rules = _rules(run, chosen)
    key, layout = scoring.key, _SCORES
    context: dict[str, Any] = {"rules": rules, "norm": run.tnorm}
    if scoring.predict:
        context |= _prediction(run, rules)
        layout = _PREDICTIONS | dict.fromkeys(context["probabilities"], "double")
    items = list(dict.fromkeys(item for rule in rules for item in rule.antecedent))

    def score(relation: Relation) -> tuple[str, ...]:
        column = relation.column(key)
        with open_dataset(run, relation, column).read(items) as records:
            if scoring.predict:
                _check_keys(db, records.values, column)
                select = db.render("scoring/predictions", values=records.values, items=items, **context)
            else:
                select = db.render("scoring/scores", values=records.values, zeros=scoring.zeros, **context)
            _create(db, name, column, layout, select)
        return relation.notes

    notes = with_rows(run, source, table, scoring.query, scoring.where, score)
    by_number = {rule.rule: rule for rule in rules}
    counts = db.query("scoring/score_counts", table=name, predicted=scoring.predict)
    places = {number: place for place, number in enumerate([*by_number, None])}
    counts.sort(key=lambda row: (row[1] or "", places[row[0]]))
    tallies = [Tally(by_number.get(number), term, int(count)) for number, term, count in counts]
    return Scores(".".join(name.parts), ["key", *layout], list(notes), rules, tallies, name, source.open)


def _prediction(run: StoredRun, rules: list[Rule]) -> dict[str, Any]:
    """What the template of predictions needs. `wanted` is the place of any term that --target names."""
    choices = outcomes(run, rules)
    wanted = None
    if run.target_term is not None:
        wanted = [choice.term for choice in choices].index(run.target_term)
    probabilities = probability_columns(choices, run.db.dialect.max_name_length)
    return {"outcomes": choices, "wanted": wanted, "probabilities": probabilities}


def _rules(run: StoredRun, chosen: Any) -> list[Rule]:
    if chosen is None:
        if rules := short_list(run):
            return rules
        raise InputError(f"The short list of {run.entry.name} is empty. Choose the rules to apply with --rule N.")
    chosen = list(chosen) if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]
    if not chosen:
        raise InputError("No rule was chosen. Leave the rules out to apply the short list.")
    if len(chosen) > MAX_RULES:
        raise LimitError(f"apply takes at most {MAX_RULES:,} rules at a time, not {len(chosen):,}.")
    return numbered_rules(run, chosen)


def _free_name(db: Database, into: str) -> Ident:
    *schema, table = into.split(".")
    place = tuple(schema) or db.schema
    if not all(part.strip() and part.isprintable() for part in (*schema, table)):
        raise InputError(f"{into!r} cannot name a table.")
    if len(table.encode()) > db.dialect.max_name_length:
        raise InputError(f"{table!r} is too long for a table's name: the limit is {db.dialect.max_name_length} bytes.")
    if table.lower() in map(str.lower, db.tables(place)):
        raise InputError(f"The table {into!r} exists already, and apply never overwrites. Choose another --into.")
    # `drop` removes a run's objects by name.
    if table.lower().startswith("sqlfuzzy_") or any(names.wanted_by(run.name, [table]) for run in Catalog(db).runs()):
        raise InputError(f"The name {table!r} is kept for the tables of runs. Choose another --into.")
    return Ident(*place, table)


def _check_keys(db: Database, values: Ident | Sql, key: Column) -> None:
    [(rows, named, distinct)] = db.query("scoring/key_counts", values=values, is_text=key.kind == "text")
    if distinct < rows:
        fault = f"is empty in {rows - named:,} rows" if named < rows else f"has {distinct:,} values in {rows:,} rows"
        raise InputError(
            f"--predict needs a --key that is different in every row, and {key.name!r} {fault}. "
            "If there is none, number the rows with --query."
        )


def _create(db: Database, name: Ident, key: Column, layout: dict[str, str], select: Sql) -> None:
    """Makes the table: in one statement where the engine can, so that it is whole or absent even after a kill."""
    if db.dialect.has_create_as:
        create = db.render("engines/statements/create_as", name=name, select=select)
        # Degrees give away the values, so the table must not inherit the grants that are meant for rules.
        db.execute_together([create, *db.revoke_default_grants(name)])
        return
    kind = "bigint" if key.kind == "integer" else "double" if key.is_number else "text"
    db.run("scoring/scores_table", name=name, key=kind, layout=layout)
    try:
        db.run("engines/statements/insert", table=name, select=select)
    except BaseException:
        with suppress(DatabaseError):
            db.run("engines/statements/drop", name=name, is_view=False)
        raise
