"""Commands for analysts."""

from .commands import Command

COMMANDS: list[Command] = []
