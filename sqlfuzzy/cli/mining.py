"""The command `mine`. It is by itself, so that it starts without building the options of the others."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import (
    PRINTING_FILTERS,
    Command,
    format_option,
    options_of,
    source_options,
    spec_option,
)

commands = click.Group()
commands.command_class = Command


def _lists_only(options: dict[str, Any], printing: dict[str, Any]) -> bool:
    """Whether `mine` is asked for plain Apriori: a listing of the rules of a stated support, with no outcome."""
    states_support = options["min_support"] is not None or options["min_count"] is not None
    has_outcome = options["target"] is not None or options["mean"] is not None
    lists = printing["format"] != "table" or any(printing[name] for name in PRINTING_FILTERS)
    return states_support and not has_outcome and lists and not printing["short_list"]


@commands.command()
@source_options
@click.argument("table", required=False)
@spec_option
@options_of(sqlfuzzy.mine)
@format_option("table", "csv", "json")
@options_of(sqlfuzzy.Run.write_rules, only=PRINTING_FILTERS)
def mine(source: str, schema: str | None, workspace: str | None, **options: Any) -> None:
    """Mine rules, and keep the run's tables in the database.

    SOURCE is a data file, a DuckDB or SQLite file, or a SQLAlchemy URL.
    """
    printing = {name: options.pop(name) for name in ("format", *PRINTING_FILTERS)}
    with sqlfuzzy.connect(source, "create", schema=schema, workspace=workspace) as connected:
        if printing["sort"] is not None:
            sqlfuzzy.check_sort(
                connected, printing["sort"], holdout=options["holdout"] is not None, mean=options["mean"] is not None
            )
        with sqlfuzzy.Progress() as progress:
            run = sqlfuzzy.mine(
                connected, reporter=progress, defer_short_list=_lists_only(options, printing), **options
            )
        run.write_rules(**printing)
