"""Arguments in, exit status out."""

import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from sqlfuzzy.model.errors import SqlfuzzyError
from sqlfuzzy.model.text import printable_lines

# Each command's module, imported only when it is called.
_COMMANDS = {
    "mine": "mining",
    "suggest": "mining",
    "rules": "reading",
    "itemsets": "reading",
    "explain": "explaining",
    "apply": "explaining",
    "explore": "exploring",
    "sql": "reading",
    "runs": "reading",
    "drop": "reading",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            getattr(import_module(f"sqlfuzzy.cli.{_COMMANDS[cmd_name]}"), cmd_name) if cmd_name in _COMMANDS else None
        )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="sqlfuzzy")
def command() -> None:
    """Fuzzy association rules, mined inside your database."""


def exit_status(arguments: Sequence[str] | None = None) -> int:
    try:
        command.main(arguments, prog_name="sqlfuzzy", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        return 130
    except (SqlfuzzyError, OSError) as error:
        click.echo(f"Error: {printable_lines(error)}", err=True)
        return getattr(error, "exit_status", 1)
    return 0


def main() -> NoReturn:
    gc.set_threshold(200_000)  # a run makes few cycles, and collecting while it imports costs a tenth of a short run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up, as after Ctrl-C
    status = exit_status()
    gc.freeze()
    sys.exit(status)
