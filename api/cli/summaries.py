"""Commands that profile, count and build context."""

from typing import Annotated

import typer

from ...memory.facade import Memory
from ...memory.recall import results
from ..arguments import metadata_pairs
from .commands import AsOf, Command, KnownAt, Limit, Metadata
from .reads import Agent, Session

Entity = Annotated[str | None, typer.Option(metavar="NAME", help="Only about this entity.")]
Bound = Annotated[str | None, typer.Option(metavar="TIME", help="A bare date includes that day.")]


def profile(
    memory: Memory,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    limit: Limit = 20,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Profile:
    """Show lasting facts, recent context and topics, of an entity or of all.

    Examples:
      hitherto profile
      hitherto profile Sarah --as-of 2026-03-01
    """
    return memory.profile(name, limit=limit, as_of=as_of, known_at=known_at)


def count(
    memory: Memory,
    kind: Annotated[str | None, typer.Argument(metavar="[KIND]")] = None,
    entity: Entity = None,
    since: Bound = None,
    until: Bound = None,
    limit: Limit = 100,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Counted:
    """Count distinct events of a kind, and sum their amounts.

    Examples:
      hitherto count trip --entity Sarah
      hitherto count taxi --since 2026-03-01 --until 2026-03-31
    """
    return memory.count(
        kind, entity=entity, since=since, until=until, limit=limit, as_of=as_of, known_at=known_at
    )


def context(
    memory: Memory,
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    max_tokens: Annotated[int, typer.Option(metavar="N", help="The token budget.")] = 2_000,
    entity: Entity = None,
    agent: Agent = None,
    session: Session = None,
    metadata: Metadata = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Context:
    """Print the profile and relevant memories, ready for a prompt.

    Examples:
      hitherto context "Where should we eat?" --max-tokens 500
    """
    return memory.context(
        query,
        max_tokens=max_tokens,
        entity=entity,
        agent=agent,
        session=session,
        metadata=metadata_pairs(metadata),
        as_of=as_of,
        known_at=known_at,
    )


COMMANDS: list[Command] = [profile, count, context]
