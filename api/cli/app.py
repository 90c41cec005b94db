"""The `hitherto` command: its own options and the list of its subcommands."""

from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from ...memory.settings import Settings
from . import (
    agents,
    analysts,
    backups,
    documents,
    dreams,
    erasure,
    keys,
    operations,
    reads,
    records,
    services,
    summaries,
    syncing,
    writes,
)
from .commands import HomeOption, JsonOption, NamespaceOption, register
from .root import Root

app = typer.Typer(
    cls=Root,
    help="Long-term memory for AI agents that knows when each fact was true, and when it was "
    "learned.\n\nTry `hitherto COMMAND --help` for examples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("hitherto"))
        raise typer.Exit


def _keep_settings(context: typer.Context, **settings: object) -> None:
    del settings["version"]
    context.obj = settings


def _option(name: str, annotation: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_Version = Annotated[
    bool | None,
    typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
]
# Every setting is a flag, so the flags are made from the settings.
_options = [
    Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context),
    _option("namespace", NamespaceOption),
    _option("as_json", JsonOption).replace(default=False),
    _option("home", HomeOption),
    _option("version", _Version),
    *(
        _option(name, Annotated[str | None, typer.Option(metavar="VALUE")])
        for name, field in Settings.model_fields.items()
        if "Secret" not in str(field.annotation)  # Anyone on the machine can read a command line.
    ),
]
vars(_keep_settings)["__signature__"] = Signature(_options)
app.callback()(_keep_settings)

for module in (
    writes,
    reads,
    summaries,
    records,
    dreams,
    analysts,
    services,
    operations,
    erasure,
    backups,
    syncing,
    agents,
):
    for command in module.COMMANDS:
        register(app, command)

for name, summary, commands in (
    ("aliases", "Make two names one entity, or part them again.", writes.ALIAS_COMMANDS),
    ("schema", "Set or show the schema of typed records.", records.SCHEMA_COMMANDS),
    ("records", "Write and read typed records.", records.RECORDS_COMMANDS),
    ("dream", "Consolidate memory; audit, review and revert the edits.", dreams.DREAM_COMMANDS),
    ("documents", "List, read and delete documents.", documents.COMMANDS),
    ("keys", "Make, list and revoke API keys.", keys.COMMANDS),
):
    group = typer.Typer(help=summary, no_args_is_help=True)
    for command in commands:
        register(group, command, prefix=f"{name}_")
    app.add_typer(group, name=name)
