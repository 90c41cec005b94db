"""What all commands share: their options, the `Memory` they open, their output and errors."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from ...memory.documents.results import FilesIngested, Synced
from ...memory.facade import Memory
from ...memory.operations.health import Health
from ...memory.records.results import RecordsWritten
from ...memory.views.results import Verified
from ...runtime.errors import HithertoError, InvalidInput
from . import default_namespace, hints

Command = Callable[..., BaseModel | None]
"""Takes a `Memory` first. Its docstring is its help, and ends with examples."""

NamespaceOption = Annotated[
    str | None,
    typer.Option(
        "--namespace",
        "-n",
        metavar="NAME",
        help="Whose memory. [default: HITHERTO_NAMESPACE or default]",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the route's body.")]
HomeOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder. [default: HITHERTO_HOME or ~/.hitherto]"),
]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="What was true then. A bare date means the end of that day."),
]
KnownAt = Annotated[
    str | None, typer.Option(metavar="TIME|POSITION", help="What was believed then.")
]
Limit = Annotated[int, typer.Option(metavar="N", help="At most this many, up to 1,000.")]
Metadata = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="A metadata pair, or a JSON object. May be repeated."),
]


def register(app: typer.Typer, command: Command, prefix: str = "") -> None:
    def run(
        context: typer.Context,
        namespace: NamespaceOption = None,
        as_json: JsonOption = False,
        home: HomeOption = None,
        **arguments: Any,
    ) -> None:
        settings: dict[str, Any] = context.obj | ({"home": home} if home else {})
        given = (namespace, settings.pop("namespace"), default_namespace())
        chosen = next(name for name in given if name is not None)
        as_json = settings.pop("as_json") or as_json
        try:
            with Memory(namespace=chosen, **settings) as memory:
                hints.aim_at(memory)
                result = command(memory, **arguments)
        except HithertoError as error:
            tell(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, InvalidInput) else 1) from None
        if result is not None:
            _print(result, as_json)

    own = list(inspect.signature(command).parameters.values())[1:]
    shared = list(inspect.signature(run).parameters.values())[:-1]
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *shared)]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    # A backspace keeps the examples' paragraph from being wrapped.
    summary = (inspect.getdoc(command) or "").replace("Examples:", "\b\nExamples:")
    name = command.__name__.strip("_").removeprefix(prefix).replace("_", "-")
    app.command(name, help=summary)(run)


def check_whole_home(memory: Memory) -> None:
    """Whoever names one namespace does not mean to reach them all."""
    if memory.namespace != default_namespace():
        raise InvalidInput("This takes every namespace. For one, use `export` and `import` FILE.")


def tell(message: str) -> None:
    """For what is not the result, so that the standard output stays fit for a pipe."""
    print(message, file=sys.stderr, flush=True)


def _print(result: BaseModel, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
    else:
        from .tables import show

        show(result)
    sys.stdout.flush()
    for notice in getattr(result, "notices", ()):
        tell(f"Note: {notice}")
    if _has_failures(result):
        raise typer.Exit(1)


def _has_failures(result: BaseModel) -> bool:
    match result:
        case Verified():
            return not result.ok
        case Health():
            return result.status != "ok"
        case RecordsWritten():
            return bool(result.rejected)
        case FilesIngested():
            return any(file.outcome == "rejected" for file in result.files)
        case Synced():
            return any(source.failures for source in result.sources)
        case _:
            return False
