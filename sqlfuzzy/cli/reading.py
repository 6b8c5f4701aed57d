"""The commands that read and manage finished runs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import format_option, options_of, run_option, source_options
from sqlfuzzy.cli.printing import print_itemsets, print_rules, write
from sqlfuzzy.model.filters import ItemsetFilter, RuleFilter
from sqlfuzzy.model.text import aligned, printable_lines
from sqlfuzzy.report import formats
from sqlfuzzy.sources.locate import locate
from sqlfuzzy.store.run import StoredRun


@contextmanager
def opened(source: str, run: str | None, schema: str | None, workspace: str | None) -> Iterator[StoredRun]:
    located = locate(source, workspace, schema)
    with located.open(), sqlfuzzy.open_run(located, run)._open() as stored:
        yield stored


@click.command()
@source_options
@run_option
@options_of(RuleFilter)
@click.option("--truths", is_flag=True, help="Add the five implication truths, counted from the source.")
@format_option
def rules(source: str, run: str | None, schema: str | None, workspace: str | None, format: str, **given: Any) -> None:
    """Read a run's rules again, filtered and sorted."""
    truths = given.pop("truths")
    with opened(source, run, schema, workspace) as stored:
        print_rules(stored, RuleFilter.of(given), format, truths)


@click.command()
@source_options
@run_option
@options_of(ItemsetFilter)
@format_option
def itemsets(
    source: str, run: str | None, schema: str | None, workspace: str | None, format: str, **given: Any
) -> None:
    """Read a run's frequent itemsets."""
    with opened(source, run, schema, workspace) as stored:
        print_itemsets(stored, ItemsetFilter.of(given), format)


@click.command()
@source_options
@run_option
def sql(**where: Any) -> None:
    """Print the statements that a run executed."""
    for each in sqlfuzzy.open_run(**where).sql():
        click.echo(f"-- {each.step}: {each.row_count:,} rows, {each.seconds:.3f} s\n{printable_lines(each.sql)};\n")


@click.command()
@source_options
@format_option
def runs(format: str, **where: Any) -> None:
    """List the runs."""
    found = sqlfuzzy.runs(**where)
    if format == "csv":
        write(formats.csv_lines(found.columns, found))
    elif format == "json":
        click.echo(json.dumps({"runs": [run._asdict() for run in found]}, indent=1))
    elif found:
        header = [*found.columns[:-1], "time (UTC)"]
        click.echo(aligned(header, found, left=["run", "state", "source", header[-1]]))
    else:
        click.echo("There are no runs.", err=True)


@click.command()
@source_options
@click.option("--run", metavar="NAME", required=True, help="The run to remove.")
def drop(**where: Any) -> None:
    """Remove a run, and nothing else."""
    sqlfuzzy.drop(**where)
    click.echo(f"Dropped {where['run']}.", err=True)
