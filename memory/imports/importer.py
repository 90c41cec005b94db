"""An import: the whole file is read and checked first, and a second run adds only what is new."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, BinaryIO, NamedTuple, cast

from ...events.claims import name_key
from ...events.types import episode_event_id
from ...graph.analysis.digest import digest
from ...graph.relations import edit_of, edits_naming, entity_target
from ...graph.rows import MentionRow, StatusRow
from ...runtime.errors import Conflict, InvalidInput
from ..core.episodes import NewEpisode
from ..core.namespace import Namespace
from ..edits.aliases import add_alias
from ..extraction.queue import Extractions
from ..files.databases import is_database
from ..files.textfiles import File, first_bytes, reading, rewindable, user_path
from ..messages.chat_files import in_batches
from ..messages.intake import remember_episodes
from . import openclaw, sources
from .chats import chat_episodes
from .mem0 import mem0_sources
from .notes import with_claims
from .results import Imported, Product

_TELLTALES: dict[str, Product] = {"mapping": "chatgpt", "chat_messages": "claude", "memory": "mem0"}

ExportReader = Callable[[Namespace, str, BinaryIO], Mapping[str, int]]
"""Appends one of our own exports, and returns the position of each episode in it."""


class _Export(NamedTuple):
    product: Product
    episodes: list[NewEpisode]
    aliases: Mapping[str, str]
    notices: list[str]


def import_(
    namespace: Namespace,
    extractions: Extractions,
    read_ours: ExportReader,
    file: File,
    speaker: str | None,
    user: str | None,
) -> Imported:
    path = user_path(file) if isinstance(file, str | PathLike) else None
    if path and path.is_dir():
        items = list(sources.items_in_folder(path))
        return _add(namespace, extractions, _from_json(namespace, str(path), items, speaker, user))
    with reading(file) as (name, given), rewindable(given, namespace.home.folder) as stream:
        if sources.is_export(stream):
            if speaker is not None or user is not None:
                raise InvalidInput("A speaker and a user are for other products' exports.")
            return _add_ours(namespace, read_ours, name, stream)
        found = _read(namespace, name, stream, speaker, user)
    return _add(namespace, extractions, found)


def _add_ours(namespace: Namespace, read: ExportReader, name: str, stream: BinaryIO) -> Imported:
    before = namespace.head().position
    positions = read(namespace, name, stream)
    added = sum(position > before for position in positions.values())
    return _imported(namespace, "hitherto", list(positions), added, 0, [])


def _add(namespace: Namespace, extractions: Extractions, found: _Export) -> Imported:
    product, episodes, aliases, notices = found
    ids = [episode.recorded.episode for episode in episodes]
    # Known by their ids alone, so that what was retracted or erased stays so.
    stored = namespace.positions(list(map(episode_event_id, ids)))
    new = [each for each in episodes if episode_event_id(each.recorded.episode) not in stored]
    before = namespace.head().position
    if cut_short := set(extractions.abandoned(namespace)).intersection(ids):
        notices += extractions.finish(namespace, [e for e in ids if e in cut_short], before).notices
    for batch in in_batches(new):
        notices += remember_episodes(namespace, extractions, batch, wait=True, advise=False).notices
    added_aliases = _add_aliases(namespace, aliases, notices)
    return _imported(namespace, product, ids, len(new), added_aliases, notices)


def _imported(
    namespace: Namespace,
    product: Product,
    episodes: Sequence[str],
    added: int,
    aliases: int,
    notices: Sequence[str],
) -> Imported:
    failed = namespace.read(lambda now: now.having(StatusRow, "status", ["failed"]))
    position = namespace.head().position
    return Imported(
        position=position,
        product=product,
        added=added,
        already_stored=len(episodes) - added,
        failed=len({row.episode for row in failed}.intersection(episodes)),
        aliases=aliases,
        digest=namespace.read_at(position, digest),
        notices=list(dict.fromkeys(notices)),
    )


def _read(
    namespace: Namespace, name: str, stream: BinaryIO, speaker: str | None, user: str | None
) -> _Export:
    if not is_database(name, stream):
        read = sources.items_in_zip if first_bytes(stream, 2) == b"PK" else sources.items_in
        return _from_json(namespace, name, list(read(name, stream)), speaker, user)
    if speaker or user:
        raise InvalidInput(f"{name} names no users, so it takes neither a speaker nor a user.")
    found = openclaw.read_database(namespace.home, name, stream)
    episodes, notices = with_claims(namespace, found.sources, found.aliases)
    return _Export(openclaw.PRODUCT, episodes, found.aliases, found.notices + notices)


def _from_json(
    namespace: Namespace,
    name: str,
    items: Sequence[sources.ExportItem],
    speaker: str | None,
    user: str | None,
) -> _Export:
    if not items:
        raise InvalidInput(f"{name} holds no conversations and no memories.")
    first = cast(dict[str, Any], items[0][1]) if isinstance(items[0][1], dict) else {}
    if "hitherto_export" in first:
        raise InvalidInput(f"{name} holds a Hitherto export. Import that file as it was written.")
    product: Product | None = next((_TELLTALES[key] for key in _TELLTALES if key in first), None)
    if product is None:
        raise InvalidInput(f"{name} is not an export that Hitherto knows. {sources.KNOWN}")
    if product == "mem0":
        memories, notices = mem0_sources(namespace, items, speaker, user)
        episodes, more = with_claims(namespace, memories, {})
        return _Export(product, episodes, {}, notices + more)
    if user is not None:
        raise InvalidInput(f"{name} is one user's chats. To say who that is, give a speaker.")
    episodes, notices = chat_episodes(namespace.home, product, items, speaker)
    return _Export(product, episodes, {}, notices)


def _add_aliases(namespace: Namespace, aliases: Mapping[str, str], notices: list[str]) -> int:
    added = 0
    for alias, entity in aliases.items():
        keys = {name_key(alias), name_key(entity)}
        if len(keys) == 1 or _was_made(namespace, alias, keys):
            continue
        if namespace.erasures().count and not _is_mentioned(namespace, keys):
            continue  # The alias would bring back a name that was erased.
        before = namespace.head().position
        try:
            added += add_alias(namespace, alias, entity, None).position > before
        except (Conflict, InvalidInput) as error:
            notices.append(f"Left out an alias: {error}")
    return added


def _was_made(namespace: Namespace, alias: str, keys: set[str]) -> bool:
    """If so, it either stands or was removed on purpose."""
    edits = namespace.read(lambda now: edits_naming(now, [entity_target(alias)]))
    merges = (row for row in edits if row.kind == "merge_entities")
    made = (edit_of(row) for row in merges if row.status in ("applied", "reverted"))
    return any(set(map(name_key, edit.names)) == keys for edit in made)


def _is_mentioned(namespace: Namespace, keys: set[str]) -> bool:
    return bool(namespace.read(lambda now: now.having(MentionRow, "entity", keys)))
