"""Commands that recall and look back."""

from typing import Annotated, cast

import typer

from ...events.claims import Category
from ...memory.facade import Memory
from ...memory.recall.search import Kind
from ...memory.views import results
from ..arguments import metadata_pairs
from .commands import AsOf, Command, KnownAt, Limit, Metadata

Agent = Annotated[str | None, typer.Option(metavar="ID", help="Only from this agent.")]
Session = Annotated[str | None, typer.Option(metavar="ID", help="Only from this conversation.")]
All = Annotated[
    bool,
    typer.Option("--all", "--all-versions", help="Ended, superseded and scheduled ones too."),
]


def search(
    memory: Memory,
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    top_k: Limit = 10,
    all: All = False,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="fact|episode|record", help="Only this kind. May be repeated."),
    ] = None,
    agent: Agent = None,
    session: Session = None,
    category: Annotated[Category | None, typer.Option(help="Only this category.")] = None,
    metadata: Metadata = None,
    entity: Annotated[str | None, typer.Option(metavar="NAME", help="Only about it.")] = None,
) -> results.Searched:
    """Find facts and episodes, best first.

    Examples:
      hitherto search "project deadline"
      hitherto search "project deadline" --as-of 2026-03-01
      hitherto search "project deadline" --known-at 2 --kind fact
      hitherto search "project deadline" --all --agent kit
    """
    return memory.search(
        query,
        top_k=top_k,
        all=all,
        kinds=cast(list[Kind] | None, kind),
        agent=agent,
        session=session,
        category=category,
        metadata=metadata_pairs(metadata),
        entity=entity,
        as_of=as_of,
        known_at=known_at,
    )


def facts(
    memory: Memory,
    all: All = False,
    limit: Limit = 100,
    cursor: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Facts:
    """List facts, oldest first.

    Examples:
      hitherto facts
      hitherto facts --as-of 2026-03-01
    """
    return memory.facts(all=all, limit=limit, cursor=cursor, as_of=as_of, known_at=known_at)


def episodes(
    memory: Memory,
    session: Session = None,
    agent: Agent = None,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="Only by them.")] = None,
    limit: Limit = 100,
    cursor: Annotated[str | None, typer.Option(help="Where the last page ended.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Episodes:
    """List episodes, newest first.

    Examples:
      hitherto episodes --limit 5
      hitherto episodes --session s1 --as-of 2026-03-01
    """
    return memory.episodes(
        session=session,
        agent=agent,
        speaker=speaker,
        limit=limit,
        cursor=cursor,
        as_of=as_of,
        known_at=known_at,
    )


def episode(
    memory: Memory,
    id: Annotated[str, typer.Argument(metavar="EPISODE")],
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.EpisodeDetail:
    """Show an episode, its status and its facts.

    Examples:
      hitherto episode e5d1c0a7b3f2e4d69
    """
    return memory.episode(id, as_of=as_of, known_at=known_at)


def history(
    memory: Memory,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    limit: Limit = 100,
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.History:
    """Show what has been true of an entity, and what that replaced.

    Examples:
      hitherto history Sarah
    """
    return memory.history(name, limit=limit, as_of=as_of, known_at=known_at)


def why(
    memory: Memory,
    fact: Annotated[str, typer.Argument(metavar="FACT")],
    as_of: AsOf = None,
    known_at: KnownAt = None,
) -> results.Why:
    """Show the words that a fact came from, and what it replaced.

    FACT is an id that search, facts or history printed.

    Examples:
      hitherto why 3f9a1c07be52d846
    """
    return memory.why(fact, as_of=as_of, known_at=known_at)


def diff(
    memory: Memory,
    from_as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="Start from what was true then.")
    ] = None,
    from_known_at: Annotated[
        str | None,
        typer.Option(metavar="TIME|POSITION", help="Start from what was believed then."),
    ] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: Limit = 100,
) -> results.Diff:
    """Show what changed between two points, on either clock.

    It ends at --as-of and --known-at, or else now.

    Examples:
      hitherto diff --from-as-of 2026-03-01 --as-of 2026-04-01   # what changed in the world
      hitherto diff --from-known-at 2                            # what was learned since
    """
    return memory.diff(
        from_as_of=from_as_of,
        from_known_at=from_known_at,
        as_of=as_of,
        known_at=known_at,
        limit=limit,
    )


def entities(
    memory: Memory, limit: Limit = 100, as_of: AsOf = None, known_at: KnownAt = None
) -> results.Entities:
    """List the people and things that facts are about.

    Examples:
      hitherto entities --limit 20
    """
    return memory.entities(limit=limit, as_of=as_of, known_at=known_at)


def stats(memory: Memory, as_of: AsOf = None, known_at: KnownAt = None) -> results.Stats:
    """Count episodes, facts and entities.

    Examples:
      hitherto stats --namespace ana
    """
    return memory.stats(as_of=as_of, known_at=known_at)


COMMANDS: list[Command] = [search, facts, episodes, episode, history, why, diff, entities, stats]
