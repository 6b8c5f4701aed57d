"""The commands that fit a model and score rows."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import Command, format_option, opened_run, options_of, run_option, source_options, spec_option

commands = click.Group()
commands.command_class = Command


@commands.command()
@source_options
@click.argument("table", required=False)
@spec_option
@options_of(sqlfuzzy.fit)
@format_option("table", "csv", "json")
def fit(source: str, schema: str | None, workspace: str | None, format: Any, **options: Any) -> None:
    """Fit a few weighted rules that predict a class or a number.

    Give the outcome with --target or --mean. SOURCE is as for mine. Use the model with apply --predict.
    """
    with sqlfuzzy.connect(source, "create", schema=schema, workspace=workspace) as connected:
        with sqlfuzzy.Progress() as progress:
            run = sqlfuzzy.fit(connected, reporter=progress, **options)
        run.write_rules(format=format)


@commands.command()
@source_options
@click.argument("table", required=False)
@run_option
@click.option("--rule", type=int, multiple=True, metavar="N", help="A rule to apply.  [default: the short list]")
@options_of(sqlfuzzy.Run.apply)
@format_option("table", "csv", "json", "sql")
def apply(rule: tuple[int, ...], format: Any, **options: Any) -> None:
    """Score other rows with a run's rules, into a new table or view.

    TABLE is in the run's database. With a data file or a DuckDB file as SOURCE, it may be a data file.
    The table format sums up the new table; csv and json print its rows. sql prints the SELECT, and creates nothing.
    """
    if format == "sql":
        with opened_run(options) as run:
            sqlfuzzy.write_sql(run.to_sql(rule=rule or None, reporter=sqlfuzzy.Progress(), **options))
        return
    with opened_run(options, "write") as run:
        scores = run.apply(rule=rule or None, reporter=sqlfuzzy.Progress(), **options)
        sqlfuzzy.write_scores(scores, format)
