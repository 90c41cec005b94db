"""A command is a method of `Memory` with its help, and a flag for each parameter that it offers.

Types and defaults come from the method's signature.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer
from pydantic import BaseModel

from ...memory.facade import Memory
from ...runtime.errors import HithertoError, InvalidInput
from .. import default_namespace
from ..arguments import metadata_pairs, wire_type
from .output import has_failures, logged_aloud, report, tell


class Flag:
    """`usage` is as the help shows it: "--top-k N" is an option, and "QUERY" an argument.

    `read` turns what was typed into the method's argument, and `find` does so by asking memory.
    `kind` and `default` replace the signature's. Typer takes the rest.
    """

    def __init__(
        self,
        usage: str,
        help: str | None = None,
        *,
        read: Callable[[Any], object] | None = None,
        find: Callable[[Memory, Any], object] | None = None,
        kind: object = None,
        default: object = Parameter.empty,
        **more: Any,
    ) -> None:
        self._names = [word for word in usage.split() if word.startswith("-")]
        metavar = next((word for word in usage.split() if word not in self._names), None)
        self._shown: dict[str, Any] = {"metavar": metavar, "help": help, **more}
        self._read, self._find, self._kind, self._default = read, find, kind, default

    def declare(self, name: str, annotation: object, default: object) -> Parameter:
        """As Typer reads it."""
        kind = self._kind or wire_type(annotation, as_text=True)
        default = default if self._default is Parameter.empty else self._default
        info = (typer.Option if self._names else typer.Argument)(*self._names, **self._shown)
        return Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None if default == () else default,
            annotation=Annotated[kind, info],
        )

    def argument(self, memory: Memory, typed: object) -> object:
        if self._find:
            return self._find(memory, typed)
        return self._read(typed) if self._read else typed


def source(path: str) -> str | BinaryIO:
    return sys.stdin.buffer if path == "-" else path


def target(path: str) -> str | BinaryIO:
    return sys.stdout.buffer if path == "-" else path


SOURCE = Flag("PATH", "- is the standard input.", read=source)
TARGET = Flag("PATH", "- is the standard output.", read=target, default="-")
EVERY_COMMAND = [
    Flag("--namespace -n NAME", "Whose memory. [default: HITHERTO_NAMESPACE or default]").declare(
        "namespace", str | None, None
    ),
    Flag("--json", "Print the route's body.").declare("as_json", bool, False),
    Flag("--home DIR", "The data folder. [default: HITHERTO_HOME or ~/.hitherto]").declare(
        "home", Path | None, None
    ),
    Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context),
]
_USUAL = {
    "as_of": Flag("--as-of TIME", "What was true then. A bare date means the end of that day."),
    "known_at": Flag("--known-at TIME|POSITION", "What was believed then."),
    "limit": Flag("--limit N", "At most this many, up to 1,000."),
    "top_k": Flag("--top-k N", "At most this many, up to 1,000."),
    "cursor": Flag("--cursor TEXT", "Where the last page ended."),
    "all": Flag("--all --all-versions", "Ended, superseded and scheduled ones too."),
    "agent": Flag("--agent ID", "Only from this agent."),
    "session": Flag("--session ID", "Only from this conversation."),
    "entity": Flag("--entity NAME", "Only about it."),
    "metadata": Flag(
        "--metadata KEY=VALUE",
        "A metadata pair, or a JSON object. May be repeated.",
        read=metadata_pairs,
    ),
    "author": Flag("--author NAME", "Who asks, for the audit trail. [default: operator]"),
    "reason": Flag("--reason TEXT", "Kept in the log."),
    "dry_run": Flag("--dry-run", "Show it, and change nothing."),
    "encoding": Flag("--encoding NAME", "Of a text file that is not Unicode: cp1252, say."),
    "query": Flag("QUERY"),
    "fact": Flag("FACT"),
}
"""By parameter, for every command that gives it no flag of its own."""


class Command:
    """`name` is what follows `hitherto`, and so is each example.

    A command that does more than call its method goes `through` a function. That takes the `Memory`
    and the arguments, and its own parameters get flags too. If its result `fails`, it exits with 1.
    """

    def __init__(
        self,
        name: str,
        method: Callable[..., BaseModel | None],
        summary: str,
        /,
        *examples: str,
        through: Callable[..., BaseModel | None] | None = None,
        fails: Callable[[Any], bool] = has_failures,
        **flags: Flag,
    ) -> None:
        self._fails = fails
        self.words = name.split()
        # A backspace keeps the examples' paragraph from being wrapped.
        self._help = "\n  hitherto ".join((f"{summary}\n\n\b\nExamples:", *examples))
        self._method, self._run, self._flags = method, through or method, _USUAL | flags

    def add_to(self, app: typer.Typer) -> None:
        def run(context: typer.Context, **typed: Any) -> None:
            before: dict[str, Any] = context.obj
            after = {name: typed.pop(name) for name in ("namespace", "as_json", "home")}
            self._answer(before | {k: v for k, v in after.items() if v not in (None, False)}, typed)

        vars(run)["__signature__"] = inspect.Signature([*self._parameters(), *EVERY_COMMAND])
        app.command(self.words[-1], help=self._help)(run)

    def _parameters(self) -> Iterator[Parameter]:
        parameters: dict[str, Parameter] = {}
        for function in dict.fromkeys((self._method, self._run)):
            parameters |= inspect.signature(function).parameters
        for name, each in parameters.items():
            if name in self._flags:
                yield self._flags[name].declare(name, each.annotation, each.default)

    def _answer(self, settings: dict[str, Any], typed: dict[str, Any]) -> None:
        as_json = settings.pop("as_json")
        if settings["namespace"] is None:
            settings["namespace"] = default_namespace()
        try:
            with logged_aloud() as told, Memory(**settings) as memory:
                arguments = {
                    name: self._flags[name].argument(memory, value)
                    for name, value in typed.items()
                    if value not in (None, [])
                }
                result = self._run(memory, **arguments)
        except HithertoError as error:
            tell(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, InvalidInput) else 1) from None
        if result is not None and sys.stdout.buffer not in arguments.values():
            report(memory, result, as_json, told)
            if self._fails(result):
                raise typer.Exit(1)
