"""The public functions. Their names and keywords are the commands and their options."""

from typing import Any, Literal, NamedTuple

from sqlfuzzy.api.run import Run
from sqlfuzzy.mining import pipeline
from sqlfuzzy.model import names
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.records import Results
from sqlfuzzy.model.settings import Selection, Settings
from sqlfuzzy.model.spec import Spec, read_spec
from sqlfuzzy.model.terms import Attribute
from sqlfuzzy.sources.basket_file import rows_to_mine, with_basket_lines
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.sources.source import PathLike, Uses
from sqlfuzzy.store.catalog import Catalog
from sqlfuzzy.store.job import Job, Reporter
from sqlfuzzy.store.writer import RunWriter


class RunSummary(NamedTuple):
    run: str
    state: str
    source: str | None
    rows: int | None
    itemsets: int | None
    rules: int | None
    logged_at: str


def mine(
    source: object,
    table: str | None = None,
    *,
    spec: Spec | None = None,
    schema: str | None = None,
    workspace: PathLike | None = None,
    reporter: Reporter | None = None,
    **options: Any,
) -> Run:
    """Mines a table, leaves the run's tables in the database, and returns the run.

    `source` is a file, a SQLAlchemy URL, Engine or Connection, a DuckDB connection, or a data frame.
    `options` are those of the `mine` command, such as `target`, `min_support` and `tnorm`.
    """
    settings = Settings.of(options)
    attributes = None if spec is None else read_spec(spec)
    located = locate(source, workspace, schema)
    settings = with_basket_lines(located, settings, spec is not None)

    def work() -> Run:
        with located.open(write=True, create=True) as db:
            if settings.keep_view and db.source_schema and not db.dialect.views_read_attached:
                raise InputError("A view in this workspace cannot read another file. Leave out --keep-view.")
            db.limit(settings.threads, settings.memory_limit)
            db.use_timezone(settings.timezone)
            relation = rows_to_mine(located, db, table, settings)
            writer = RunWriter(db, settings.name, settings.replace, located.data_file)
            entry = pipeline.mine(Job(db, writer, settings, reporter), relation, attributes)
            located.keep()
            return Run(located, entry)

    return located.attempt(work, _uses(attributes, settings))


def suggest(
    source: object,
    table: str | None = None,
    *,
    spec: Spec | None = None,
    schema: str | None = None,
    workspace: PathLike | None = None,
    **options: Any,
) -> str:
    """The terms that `mine` would choose, as the text of a spec. It leaves nothing in the database."""
    selection = Selection.of(options)
    attributes = None if spec is None else read_spec(spec)
    located = locate(source, workspace, schema)
    selection = with_basket_lines(located, selection, spec is not None)
    if selection.of_baskets:
        from sqlfuzzy.datasets.baskets.suggestion import suggested_spec
    else:
        from sqlfuzzy.datasets.suggestion.choice import suggested_spec

    def work() -> str:
        with located.reading() as db:
            db.limit(selection.threads, selection.memory_limit)
            db.use_timezone(selection.timezone)
            return suggested_spec(db, rows_to_mine(located, db, table, selection), attributes, selection)

    return located.attempt(work, _uses(attributes, selection))


def _uses(spec: list[Attribute] | None, selection: Selection) -> Uses | None:
    """The columns of a text file whose spelling cannot matter load faster."""

    def use(column: str) -> Literal["number", "text", "auto"]:
        its = [each for each in spec or () if names.find(each.source, [column])]
        if any(each.mode == "categories" or any(term.shape == "values" for term in each.terms) for each in its):
            return "text"
        return "auto" if spec is None or any(each.mode == "auto" for each in its) else "number"

    return None if selection.of_baskets else use


def open_run(
    source: object, run: str | None = None, *, schema: str | None = None, workspace: PathLike | None = None
) -> Run:
    """A finished run: the one named, or else the latest."""
    located = locate(source, workspace, schema)
    with located.open() as db:
        return Run(located, Catalog(db).find(run, located.data_file))


def runs(source: object, *, schema: str | None = None, workspace: PathLike | None = None) -> Results[RunSummary]:
    """The runs in a database, oldest first. Given a data file, the runs of that file."""
    located = locate(source, workspace, schema)
    with located.open() as db:
        entries = [entry for entry in Catalog(db).runs() if located.data_file in (None, entry.data_file)]
    summaries = (
        RunSummary(
            entry.name,
            "finished" if entry.state == "finished" else "unfinished",
            entry.data_file or entry.details.get("source"),
            entry.details.get("rows"),
            entry.details.get("itemset_count"),
            entry.details.get("rule_count"),
            entry.logged_at,
        )
        for entry in entries
    )
    return Results(RunSummary._fields, summaries)


def drop(source: object, run: str, *, schema: str | None = None, workspace: PathLike | None = None) -> None:
    """Removes a run, and nothing else. Where a replacement broke off, it removes that and keeps the whole run."""
    with locate(source, workspace, schema).open(write=True) as db:
        catalog = Catalog(db)
        named = catalog.named(run, catalog.runs())
        for entry in [entry for entry in named if entry.state != "finished"] or named:
            catalog.drop(entry)
