"""Options that commands share, and options made from the fields of a group of settings."""

from collections.abc import Callable, Collection
from dataclasses import fields
from typing import Any, TypeVar

import click

from sqlfuzzy.model.options import Option, Options, flag

Command = TypeVar("Command", bound=Callable[..., Any])
_ALIASES = {"antecedent": ["--if"], "consequent": ["--then"]}


def source_options(command: Command) -> Command:
    command = click.option("--workspace", metavar="FILE", help="The file that holds the runs of a file.")(command)
    command = click.option("--schema", metavar="NAME", help="The schema that holds the runs.")(command)
    return click.argument("source")(command)


run_option = click.option("--run", metavar="NAME", help="The run to read.  [default: the latest]")
spec_option = click.option("--spec", metavar="FILE", help="The terms. Without it, they are chosen from the data.")
format_option = click.option(
    "--format", type=click.Choice(["table", "csv", "json"], case_sensitive=False), default="table", show_default=True
)


def options_of(group: type[Options], only: Collection[str] | None = None) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for field in reversed(fields(group)):
            if only is None or field.name in only:
                names = [*_ALIASES.get(field.name, []), flag(field.name), field.name]
                command = click.option(*names, **_parameters(field.metadata["option"], field.default))(command)
        return command

    return decorate


def _parameters(about: Option, default: object) -> dict[str, Any]:
    if about.kind is bool:
        return {"is_flag": True, "help": about.help}
    if about.kind is list:
        return {"multiple": True, "metavar": about.metavar, "help": about.help}
    shown = "" if default is None else f"  [default: {default}]"
    return {"type": about.kind, "metavar": about.metavar, "help": about.help + shown}
