"""The command that checks an engine."""

from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.cli.options import Command, format_option

commands = click.Group()
commands.command_class = Command


@commands.command()
@click.argument("source")
@click.option("--schema", metavar="NAME", help="The schema in which to make its tables.")
@format_option("table", "csv", "json")
def selftest(format: Any, **options: Any) -> None:
    """Check that an engine gives the right answers.

    It works in tables of its own, and leaves nothing behind. The exit status is 1 if a check fails.
    """
    with sqlfuzzy.Progress() as progress:
        result = sqlfuzzy.selftest(reporter=progress, **options)
    sqlfuzzy.write_selftest(result, format)
    if not result.passed:
        raise click.ClickException("A check failed, so do not rely on this engine's results.")
