"""The commands that say what changed."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import Command, format_option, options_of, source_options, spec_option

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
