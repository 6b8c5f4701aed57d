"""The commands that put a run's rules to use: explain and apply."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import click

import sqlfuzzy
from sqlfuzzy.analysis.text import as_text
from sqlfuzzy.cli.options import format_option, options_of, run_option, source_options
from sqlfuzzy.cli.printing import write
from sqlfuzzy.model.filters import Question, Scoring
from sqlfuzzy.model.text import aligned, counted, printable, printable_lines
from sqlfuzzy.report import formats
from sqlfuzzy.scoring.apply import Scores
from sqlfuzzy.sources.locate import locate


@click.command()
@source_options
@click.argument("rule", type=int, required=False)
@run_option
@options_of(Question)
@click.option(
    "--format", type=click.Choice(["table", "json", "sql"], case_sensitive=False), default="table", show_default=True
)
def explain(source: str, run: str | None, schema: str | None, workspace: str | None, format: str, **given: Any) -> None:
    """Explain one rule, or why it was not found.

    RULE is its number. Or name it with --if COL=TERM ... --then COL=TERM ...
    """
    located = locate(source, workspace, schema)
    with located.open():
        told = sqlfuzzy.open_run(located, run).explain(**given)
    if format == "json":
        click.echo(json.dumps(told.to_dict(), indent=1))
    elif format == "sql":
        # A script must get the literals as they are.
        shown = "\t".join(map(printable_lines, told.select.split("\t"))) if sys.stdout.isatty() else told.select
        sys.stdout.write(f"{shown};\n")
    else:
        click.echo(as_text(told, on_a_screen=sys.stdout.isatty()))


@click.command()
@source_options
@click.argument("table", required=False)
@run_option
@click.option("--rule", type=int, multiple=True, metavar="N", help="A rule to apply.  [default: the short list]")
@options_of(Scoring)
@format_option
def apply(source: str, run: str | None, schema: str | None, workspace: str | None, format: str, **given: Any) -> None:
    """Score other rows with a run's rules, into a new table.

    TABLE is in the run's database. With a data file or a DuckDB file as SOURCE, it may be a data file.
    The table format sums up the new table; csv and json print its rows.
    """
    located = locate(source, workspace, schema)
    with located.open(write=True):
        scores = sqlfuzzy.open_run(located, run).apply(**given | {"rule": given["rule"] or None})
        for note in (*scores.notes, f"Made the table {scores.table}, with {counted(scores.row_count, 'row')}."):
            click.echo(printable(note), err=True)
        if format == "csv":
            # As text, a long key keeps its digits.
            rows = ((None if key is None else str(key), *rest) for key, *rest in scores.stream())
            write(formats.csv_lines(scores.columns, rows))
        elif format == "json":
            write(_json(scores))
        elif scores.tallies:
            click.echo(_summary(scores))


def _summary(scores: Scores) -> str:
    header = ["predicted", "rows", "rule", ""]
    rows = [
        [term, f"{count:,}", *((rule.rule, rule.sentence) if rule else (None, "(no rule: its base rate)"))]
        for rule, term, count in scores.tallies
    ]
    start = 0 if "predicted" in scores.columns else 1
    return aligned(header[start:], [row[start:] for row in rows], left=["predicted", ""])


def _json(scores: Scores) -> Iterator[str]:
    records = (json.dumps(dict(zip(scores.columns, row, strict=True)), default=str) for row in scores.stream())
    return formats.document({"table": scores.table}, "rows", records)
