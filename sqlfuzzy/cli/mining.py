"""The commands that read the user's rows: mine and suggest."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import format_option, options_of, source_options, spec_option
from sqlfuzzy.cli.printing import print_rules
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.settings import Selection, Settings
from sqlfuzzy.report.progress import Progress
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.store.measures import check_measure

# These choose what is printed. The run keeps every rule.
_PRINTING = ("limit", "sort", "min_lift", "non_redundant", "min_improvement")
_MINER = ("sqlfuzzy.api.functions", "sqlfuzzy.datasets.table.materialize", "sqlfuzzy.sources.files.delimited")


@click.command()
@source_options
@click.argument("table", required=False)
@spec_option
@options_of(Settings)
@format_option
@options_of(RuleFilter, only=_PRINTING)
def mine(source: str, workspace: str | None, schema: str | None, format: str, **options: Any) -> None:
    """Mine rules, and keep the run's tables in the database.

    SOURCE is a data file, a DuckDB or SQLite file, or a SQLAlchemy URL.
    """
    filter = RuleFilter.of({name: options.pop(name) for name in _PRINTING})
    located = locate(source, workspace, schema)
    with ExitStack() as stack:
        with ThreadPoolExecutor(1) as pool:  # connecting leaves Python idle for as long as these take to load
            pool.map(import_module, _MINER)
            db = stack.enter_context(located.open(write=True, create=True))
        if filter.sort not in (None, "rule"):
            check_measure(db.render, filter.sort or "", holdout=options["holdout"] is not None)
        with Progress() as progress:
            run = sqlfuzzy.mine(located, reporter=progress, **options)
        with run._open() as stored:
            print_rules(stored, filter, format)


@click.command()
@source_options
@click.argument("table", required=False)
@spec_option
@options_of(Selection)
def suggest(source: str, **options: Any) -> None:
    """Print the terms that mine would choose, as a spec to edit."""
    click.echo(sqlfuzzy.suggest(source, **options), nl=False)
