"""Commands that profile, count and build context."""

from .commands import Command

COMMANDS: list[Command] = []
