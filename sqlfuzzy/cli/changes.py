"""The commands that say what changed."""

import click

from sqlfuzzy.cli.options import Command

commands = click.Group()
commands.command_class = Command
