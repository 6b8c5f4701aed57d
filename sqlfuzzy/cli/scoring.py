"""The commands that fit a model and score rows."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import Command, format_option, opened_run, options_of, run_option, source_options

commands = click.Group()
commands.command_class = Command


@commands.command()
@source_options
@click.argument("table", required=False)
@run_option
@click.option("--rule", type=int, multiple=True, metavar="N", help="A rule to apply.  [default: the short list]")
@options_of(sqlfuzzy.Run.apply)
@format_option("table", "csv", "json")
def apply(rule: tuple[int, ...], format: Any, **options: Any) -> None:
    """Score other rows with a run's rules, into a new table.

    TABLE is in the run's database. With a data file or a DuckDB file as SOURCE, it may be a data file.
    The table format sums up the new table; csv and json print its rows.
    """
    with opened_run(options, "write") as run:
        scores = run.apply(rule=rule or None, reporter=sqlfuzzy.Progress(), **options)
        sqlfuzzy.write_scores(scores, format)
