"""The `hitherto` command: its own options, its subcommands, and how its help lists them."""

from inspect import Signature
from typing import Any, get_args

import typer
from pydantic import SecretStr
from typer.core import TyperGroup

from ...memory.settings import Settings
from . import corrections, queries, reads, services, upkeep, writes
from .commands import EVERY_COMMAND, Flag

_SECTIONS = {
    "Remember": writes.COMMANDS,
    "Recall": reads.RECALL,
    "History": reads.HISTORY,
    "Correct": corrections.COMMANDS,
    "Query": queries.COMMANDS,
    "Serve": services.COMMANDS,
    "Administer": upkeep.ADMINISTRATION,
    "Recover": upkeep.RECOVERY,
}
_GROUPS = {
    "documents": "List, read and delete documents.",
    "aliases": "Make two names one entity, or part them again.",
    "dream": "Consolidate memory; audit, review and revert the edits.",
    "schema": "Set or show the schema of typed records.",
    "records": "Write and read typed records.",
    "keys": "Make, list and revoke API keys.",
}
_SETTINGS = (
    "They are in the home's config.yaml, where `hitherto init` lists and explains them all. Each "
    "is also a variable, such as HITHERTO_TIMEZONE, and a flag before the command, as in "
    "`hitherto --timezone Asia/Tokyo facts`."
)


class _Root(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            names = dict.fromkeys(command.words[0] for command in commands)
            summaries = (self.commands[n].get_short_help_str(formatter.width * 2) for n in names)
            with formatter.section(title):
                formatter.write_dl(zip((n.ljust(width) for n in names), summaries, strict=True))
        with formatter.section("Options"):
            formatter.write_dl(filter(None, (p.get_help_record(ctx) for p in self.get_params(ctx))))
        with formatter.section("Settings"):
            formatter.write_text(_SETTINGS)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = error.message.removeprefix("Value error, ")
            flag = getattr(error, "option_name", None)
            is_unknown = hasattr(error, "possibilities")
            if is_unknown and any(flag in each.opts for each in self.params):
                ctx.fail(f"{flag} goes before the command: hitherto {flag} ... COMMAND")
            raise


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("hitherto"))
        raise typer.Exit


def _keep_settings(context: typer.Context, **settings: object) -> None:
    del settings["version"]
    context.obj = settings


_version = Flag("--version", "Show the version.", callback=_print_version, is_eager=True)
_settings = [
    Flag(f"--{name.replace('_', '-')} VALUE", hidden=True).declare(name, str | None, None)
    for name, field in Settings.model_fields.items()
    # Anyone on the machine can read a command line.
    if SecretStr not in (field.annotation, *get_args(field.annotation))
]
vars(_keep_settings)["__signature__"] = Signature(
    [*EVERY_COMMAND, _version.declare("version", bool | None, None), *_settings]
)

app = typer.Typer(
    cls=_Root,
    callback=_keep_settings,
    help="Long-term memory for AI agents that knows when each fact was true, and when it was "
    "learned.\n\nTry `hitherto COMMAND --help` for examples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_groups = {name: typer.Typer(help=text, no_args_is_help=True) for name, text in _GROUPS.items()}
for _name, _group in _groups.items():
    app.add_typer(_group, name=_name)
for _commands in _SECTIONS.values():
    for _command in _commands:
        _command.add_to(_groups.get(_command.words[0], app))
