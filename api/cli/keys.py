"""Commands for API keys."""

from typing import Annotated

import typer

from ...memory.access import results
from ...memory.access.keys import DEFAULT_RATE
from ...memory.access.roles import EVERYWHERE
from ...memory.facade import Memory
from ...runtime.errors import InvalidInput
from . import default_namespace
from .commands import Command

Name = Annotated[str, typer.Argument(metavar="NAME")]
_FIELD = "TYPE.FIELD"


def keys_create(
    memory: Memory,
    name: Name,
    role: Annotated[results.KeyRole, typer.Option(help="What it may do.")] = "read",
    namespaces: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|PREFIX*", help="Its namespaces. May be repeated. [default: --namespace]"
        ),
    ] = None,
    all_namespaces: Annotated[
        bool, typer.Option("--all-namespaces", help="The same as --namespaces '*'.")
    ] = False,
    expires: Annotated[
        str | None, typer.Option(metavar="TIME", help="A bare date means the end of that day.")
    ] = None,
    rate: Annotated[int, typer.Option(metavar="N", help="Calls a minute.")] = DEFAULT_RATE,
    read_field: Annotated[
        list[str] | None,
        typer.Option(metavar=_FIELD, help="Only such fields, or TYPE.*. May be repeated."),
    ] = None,
    write_field: Annotated[
        list[str] | None, typer.Option(metavar=_FIELD, help="The same, to write as well.")
    ] = None,
) -> results.KeyMade:
    """Make a key and show its secret, once. From then on the server needs a key.

    Examples:
      hitherto keys create admin --role admin --all-namespaces
      hitherto keys create acme-bot --role write --namespaces 'acme:*' --expires 2030-01-01
      hitherto keys create billing -n crm --read-field Customer.name --read-field Customer.balance
    """
    if all_namespaces and (namespaces or memory.namespace != default_namespace()):
        raise InvalidInput("Give --all-namespaces or some namespaces, not both.")
    return memory.create_key(
        name,
        role=role,
        namespaces=[EVERYWHERE] if all_namespaces else namespaces or None,
        expires=expires,
        rate=rate,
        read_fields=read_field or None,
        write_fields=write_field or None,
    )


def keys_list(memory: Memory) -> results.ApiKeys:
    """List every key that was ever made, without its secret.

    Examples:
      hitherto keys list
    """
    return memory.list_keys()


def keys_revoke(memory: Memory, name: Name) -> results.KeyChanged:
    """Revoke a key. Running servers refuse it at once.

    Examples:
      hitherto keys revoke acme-bot
    """
    return memory.revoke_key(name)


COMMANDS: list[Command] = [keys_create, keys_list, keys_revoke]
