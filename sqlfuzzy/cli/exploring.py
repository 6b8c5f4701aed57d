"""The command that writes the explorer."""

from typing import Any

import click

from sqlfuzzy.cli.options import options_of, run_option, source_options
from sqlfuzzy.cli.reading import opened
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.text import printable


@click.command()
@source_options
@run_option
@click.option("-o", "--output", metavar="FILE", required=True, help="The HTML file to write.")
@click.option("--show-query", is_flag=True, help="Put the text of the run's --query and --where in the page.")
@options_of(RuleFilter)
def explore(
    source: str, run: str | None, schema: str | None, workspace: str | None, output: str, show_query: bool, **given: Any
) -> None:
    """Write one HTML file for exploring a run offline.

    It holds the short list and the 100,000 rules of highest lift. The filters, --sort and --limit choose others.
    """
    from sqlfuzzy.report.explorer import explore as explorer

    with opened(source, run, schema, workspace) as stored:
        page = explorer.explore(stored, output, RuleFilter.of(given), show_query=show_query)
    for note in [*page.notes, f"Wrote {page.path} ({page.path.stat().st_size / 1e6:.1f} MB). Open it in a browser."]:
        click.echo(printable(note), err=True)
