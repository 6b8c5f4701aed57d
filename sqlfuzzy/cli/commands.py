"""The commands that suggest terms, and that read and remove runs. Each only passes its arguments to the API."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import (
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
@options_of(sqlfuzzy.suggest)
def suggest(**options: Any) -> None:
    """Print the terms that mine would choose, as a spec to edit."""
    click.echo(sqlfuzzy.suggest(**options), nl=False)


@commands.command()
@source_options
@run_option
@options_of(sqlfuzzy.Run.write_rules)
@format_option("table", "csv", "json")
def rules(**options: Any) -> None:
    """Read a run's rules again, filtered and sorted."""
    with opened_run(options) as run:
        run.write_rules(**options)


@commands.command()
@source_options
@run_option
@options_of(sqlfuzzy.Run.write_itemsets)
@format_option("table", "csv", "json")
def itemsets(**options: Any) -> None:
    """Read a run's frequent itemsets."""
    with opened_run(options) as run:
        run.write_itemsets(**options)


@commands.command()
@source_options
@click.argument("rule", type=int, required=False)
@run_option
@options_of(sqlfuzzy.Run.explain)
@format_option("table", "json", "sql")
def explain(format: Any, **options: Any) -> None:
    """Explain one rule, or why it was not found.

    RULE is its number. Or name it with --if COL=TERM ... --then COL=TERM ...
    """
    with opened_run(options) as run:
        explanation = run.explain(**options)
    sqlfuzzy.write_explanation(explanation, format)


@commands.command()
@source_options
@run_option
@click.option("-o", "--output", metavar="FILE", required=True, help="The HTML file to write.")
@options_of(sqlfuzzy.Run.explore)
def explore(**options: Any) -> None:
    """Write one HTML file for exploring a run offline.

    It holds the short list and the 100,000 rules of highest lift. The filters, --sort and --limit choose others.
    """
    reporter = sqlfuzzy.Progress()
    with opened_run(options) as run:
        path = run.explore(reporter=reporter, **options)
    reporter.note(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). Open it in a browser.")


@commands.command()
@source_options
@run_option
def sql(**options: Any) -> None:
    """Print the statements that a run executed."""
    with opened_run(options) as run:
        statements = run.sql()
    sqlfuzzy.write_statements(statements)


@commands.command()
@source_options
@format_option("table", "csv", "json")
def runs(format: Any, **options: Any) -> None:
    """List the runs."""
    found = sqlfuzzy.runs(**options)
    sqlfuzzy.write_runs(found, format)
    if not found and format == "table":
        click.echo("There are no runs.", err=True)


@commands.command()
@source_options
@click.option("--run", metavar="NAME", required=True, help="The run to remove.")
def drop(**options: Any) -> None:
    """Remove a run, and nothing else."""
    sqlfuzzy.drop(**options)
    sqlfuzzy.Progress().note(f"Dropped {options['run']}.")
