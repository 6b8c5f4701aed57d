"""The commands that say what changed."""

import sys
from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import (
    PRINTING_FILTERS,
    Command,
    format_option,
    opened_run,
    options_of,
    run_option,
    source_options,
    spec_option,
)

commands = click.Group()
commands.command_class = Command


@commands.command()
@source_options
@click.argument("table", required=False)
@spec_option
@options_of(sqlfuzzy.compare)
@format_option("table", "csv", "json")
def compare(format: Any, **options: Any) -> None:
    """Say how two groups of rows differ.

    With --target or --mean, it finds the segments that account for the difference in that outcome.
    """
    with sqlfuzzy.Progress() as progress:
        comparison = sqlfuzzy.compare(reporter=progress, **options)
    sqlfuzzy.write_comparison(comparison, format)


class _RuleGone(click.ClickException):
    exit_code = 3


@commands.command()
@source_options
@click.argument("table", required=False)
@run_option
@click.option("--rule", type=int, multiple=True, metavar="N", help="A rule to recheck.  [default: the short list]")
@options_of(sqlfuzzy.Run.recheck)
@click.option("--fail-if-gone", is_flag=True, help="Exit with status 3 if a rule, or a model as a whole, is gone.")
@format_option("table", "csv", "json")
def recheck(format: Any, fail_if_gone: bool, **options: Any) -> None:
    """Test whether a run's findings, or a model, hold on other rows.

    TABLE is as for apply. Without it, the rows are the run's source as it is now, and --where replaces the run's own.
    """
    with opened_run(options) as run:
        result = run.recheck(**options)
    sqlfuzzy.write_recheck(result, format)
    if fail_if_gone and result.has_gone:
        raise _RuleGone(f"{'The model' if result.model else 'A rule'} of the run {result.run} is gone.")


@commands.command()
@source_options
@run_option
@format_option("table", "csv", "json")
@click.option("--changes", is_flag=True, help="CSV and JSON hold what changed, in the place of the rules.")
@options_of(sqlfuzzy.Run.write_rules, only=PRINTING_FILTERS)
def refresh(format: Any, changes: bool, **options: Any) -> None:
    """Mine a run's source again with the same terms, and say what changed.

    CSV, JSON and the filters print the rules as mine does, and what changed then goes to standard error.
    """
    printing = {name: options.pop(name) for name in PRINTING_FILTERS}
    has_filters = any(value is not None and value is not False for value in printing.values())
    if changes and has_filters:
        raise click.UsageError("--changes takes no filters, --sort, --limit or --short-list.")
    with opened_run(options, "write") as earlier:
        with sqlfuzzy.Progress() as progress:
            run = earlier.refresh(reporter=progress)
        if changes or (format == "table" and not has_filters):
            sqlfuzzy.write_changes(run, format)
        else:
            sqlfuzzy.write_changes(run, "table", sys.stderr)
            run.write_rules(format, **printing)
