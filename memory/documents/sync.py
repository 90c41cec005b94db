"""Makes a namespace's documents match what a connector lists."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from ...graph.rows import DocumentRow
from ...runtime.batches import batched_by_weight
from ...runtime.errors import HithertoError, InvalidInput, NotFound
from ..messages.chat_files import Progress
from .bookmarks import Bookmark, Seen, bookmark, states_of
from .changes import delete
from .connectors import connect
from .connectors.interface import Connector, Listing, SourceItem, mark
from .fetcher import networks
from .intake import add_many
from .reads import standing_under
from .results import DocumentChange, SourceSynced, Synced, SyncFailure
from .settings import SyncSource
from .writer import DocumentWriter

_BATCH_ITEMS = 50
_BATCH_BYTES = 16 << 20
_REMEMBERED_S = 90 * 86_400
_UNREADABLE = "Cannot read {}: "


class SyncOptions(NamedTuple):
    again: bool
    delete_missing: bool
    progress: Progress | None


class _Download(NamedTuple):
    item: SourceItem
    content: bytes
    seen: Seen


def sync(writer: DocumentWriter, only: SyncSource | None, options: SyncOptions) -> Synced:
    """The failure of the `only` source is raised. That of a configured one is listed."""
    home, settings = writer.namespace.home, writer.settings
    done: list[SourceSynced] = []
    notices: list[str] = []
    for number, source in enumerate([only] if only else settings.sync_sources or (), 1):
        namespace = replace(writer.namespace, name=source.namespace or writer.namespace.name)
        name = f"source {number}"  # As it was typed, it may hold a secret.
        try:
            connector = connect(source, networks(settings.allowed_networks), home.folder)
            name = connector.name
            kept = bookmark(home.folder, namespace.name, name, options.again)
            with closing(connector), kept as held:
                there = replace(writer, namespace=namespace)
                run = _SourceSync(there, connector, held, source.encoding, options)
                done.append(run.run())
            notices += run.notices
        except HithertoError as error:
            if only:
                raise
            failures = [SyncFailure(name=name, error=str(error))]
            done.append(SourceSynced(source=name, namespace=namespace.name, failures=failures))
    return Synced(sources=done, notices=list(dict.fromkeys(notices)))


class _SourceSync:
    """One run, of one source."""

    def __init__(
        self,
        writer: DocumentWriter,
        connector: Connector,
        bookmark: Bookmark,
        encoding: str | None,
        options: SyncOptions,
    ) -> None:
        self.notices: list[str] = []
        self._writer, self._namespace = writer, writer.namespace
        self._connector = connector
        self._bookmark, self._state = bookmark, bookmark.state
        self._encoding = encoding
        self._options = options
        self._counts = Counter[str]()
        self._failures: list[SyncFailure] = []

    def run(self) -> SourceSynced:
        # Found by the start of their ids, so that a folder and one inside it share them.
        position, prefix = self._namespace.head().position, self._connector.prefix
        rows = self._namespace.read_at(position, lambda now: standing_under(now, prefix))
        stored = {mark(row.id): row for row in rows}
        self._discard_what_is_outdated(position)
        absent = [seen for key, seen in self._state.seen.items() if key not in stored]
        listing = self._connector.list(self._state.cursor)
        if listing is None:
            self._counts["unchanged"] = len(stored)
            self._counts["kept_out"] = sum(not seen.gone_since for seen in absent)
        else:
            self._state.cursor = ""
            # Before anything is stored, since a run that is interrupted never finds the loss.
            self._state.before_loss = self._state.before_loss or sorted(stored)
            self._failures += [SyncFailure(name=n, error=error) for n, error in listing.problems]
            removed = {seen.content for seen in absent if not seen.refusal}
            news = self._downloads(listing.items, stored, removed)
            for batch in batched_by_weight(news, _BATCH_ITEMS, _size, _BATCH_BYTES):
                self._store(batch)
            self._delete_the_missing(listing, stored)
            # Or the next run would not come back to what failed.
            self._state.cursor = "" if self._failures else listing.cursor
        return SourceSynced(
            source=self._connector.name,
            namespace=self._namespace.name,
            failures=self._failures,
            **self._counts,
        )

    def _discard_what_is_outdated(self, position: int) -> None:
        state = self._state
        if position < state.position:  # The log was replaced by an earlier or an empty one.
            state.seen, state.cursor = {}, ""
        if state.encoding != self._encoding:
            state.seen = {key: seen for key, seen in state.seen.items() if not seen.refusal}
        state.position, state.encoding = position, self._encoding

    def _downloads(
        self, items: Sequence[SourceItem], stored: Mapping[str, DocumentRow], removed: set[str]
    ) -> Iterator[_Download]:
        """The new and the changed. `removed` holds the contents that a user erased or deleted."""
        for done, item in enumerate(items, 1):
            if self._options.progress:
                self._options.progress(done, len(items))
            key = mark(item.id)
            seen = self._state.seen.get(key)
            if not seen or seen.stamp != item.stamp:
                try:
                    content = item.read()
                except InvalidInput as error:
                    self._failures.append(SyncFailure(name=item.name, error=str(error)))
                    continue
                now = Seen(item.stamp, mark(content))
                if key not in stored and (now.content in removed or now.content in self._erased):
                    seen = now
                elif not seen or seen.content != now.content:
                    yield _Download(item, content, now)
                    continue
            self._state.seen[key] = Seen(item.stamp, seen.content, seen.refusal)
            if seen.refusal:
                self._fail(item, seen.refusal)
            else:
                self._counts["unchanged" if key in stored else "kept_out"] += 1

    @cached_property
    def _erased(self) -> set[str]:
        """The contents that were erased after any source brought them, such as a parent folder."""
        namespace = self._namespace
        if self._options.again or not namespace.erasures().count:
            return set()
        # Read before the graph, so that what another sync adds meanwhile is not taken for erased.
        states = list(states_of(namespace.home.folder, namespace.name))
        position, rows = namespace.read(lambda now: (now.position, now.select(DocumentRow)))
        known = {mark(row.id) for row in rows}
        return {
            seen.content
            for state in states
            if state.position <= position
            for key, seen in state.seen.items()
            if key not in known and not seen.refusal
        }

    def _store(self, batch: Sequence[_Download]) -> None:
        added = add_many(self._writer, map(self._fields, batch), wait=True)
        self._state.position = added.position
        self.notices += added.notices
        for (item, _, seen), change in zip(batch, added.documents, strict=True):
            self._note(item, seen, change)
        self._bookmark.save_if_due()

    def _fields(self, download: _Download) -> dict[str, Any]:
        item, content, _ = download
        fields = {"content": content, "source": self._connector.name, "encoding": self._encoding}
        fields |= {name: value for name, value in item._asdict().items() if name != "read"}
        return fields | {"name": _file_name(item)}

    def _note(self, item: SourceItem, seen: Seen, change: DocumentChange) -> None:
        self.notices += [f"{item.name}: {notice}" for notice in change.notices]
        if change.outcome == "rejected":
            error, start = change.error or "", _UNREADABLE.format(_file_name(item))
            self._fail(item, error.removeprefix(start))
            # A fault of the file stays until it changes. A missing extra may be installed by then.
            if error.startswith(start):
                self._state.seen[mark(item.id)] = seen._replace(refusal=error.removeprefix(start))
            return
        self._state.seen[mark(item.id)] = seen
        self._counts[change.outcome if change.outcome in ("added", "revised") else "unchanged"] += 1

    def _fail(self, item: SourceItem, cause: str) -> None:
        error = _UNREADABLE.format(item.name) + cause
        self._failures.append(SyncFailure(name=item.name, error=error))

    def _delete_the_missing(self, listing: Listing, stored: Mapping[str, DocumentRow]) -> None:
        listed = {mark(item.id) for item in listing.items}
        remembered = self._state.seen
        ours: dict[str, str] = {}
        missing: set[str] = set()
        for key, row in stored.items():
            stamp = remembered[key].stamp if key in remembered else row.stamp or ""
            if key in remembered or row.source == self._connector.name:
                ours[key] = row.id
                if key not in listed and listing.would_list(stamp):
                    missing.add(key)
        is_confirmed = self._options.delete_missing
        held = self._held(ours, missing, listed) if missing and not is_confirmed else set[str]()
        if held:
            self._state.before_loss = sorted(held.union(self._state.before_loss))
            missing -= held
        elif not listing.problems:
            self._state.before_loss = []
        for key in missing:
            remembered.pop(key, None)
        # First, or after a crash the next run would take these deletions for the user's own.
        self._bookmark.save()
        for id in sorted(ours[key] for key in missing):
            with suppress(NotFound):  # Someone else was quicker.
                self._state.position = delete(self._namespace, id).position
                self._counts["deleted"] += 1
        if not held:
            self._forget_the_long_gone(remembered.keys() - listed - stored.keys())

    def _held(self, ours: Mapping[str, str], missing: set[str], listed: set[str]) -> set[str]:
        """The missing that may be on a disk that is not mounted: most of the source, or all of a
        folder with several. A file that was only moved is not gone, and new files, such as those
        written to the bare mount point, do not make up for the loss."""
        seen, before = self._state.seen, set(self._state.before_loss)
        contents = {seen[key].content for key in listed & seen.keys()}
        lost = {key for key in missing if key not in seen or seen[key].content not in contents}

        def is_gone(keys: set[str], is_source: bool) -> bool:
            is_suspect = is_source or (len(keys) > 1 and keys <= missing)
            return is_suspect and 2 * len(keys & lost) > len(keys)

        held: set[str] = set()
        for folder, keys in sorted(_by_folder(ours, self._connector.prefix).items()):
            gone = (keys & missing) - held
            if gone and any(is_gone(each, not folder) for each in (keys, keys & before)):
                held |= gone
                name = self._connector.prefix + folder if folder else self._connector.name
                error = (
                    f"{name} no longer lists {len(gone):,} of its {len(keys):,} documents, so none "
                    "was deleted. If they are gone for good, sync once with --delete-missing "
                    "(in Python, delete_missing=True)."
                )
                self._failures.append(SyncFailure(name=name, error=error))
        return held

    def _forget_the_long_gone(self, keys: set[str]) -> None:
        """Not at once: a disk that was unmounted must not bring back what was erased."""
        remembered, now = self._state.seen, int(time.time())
        for key in keys:
            seen = remembered.pop(key)
            since = seen.gone_since or now
            if not seen.refusal and now - since < _REMEMBERED_S:
                remembered[key] = seen._replace(gone_since=since)


def _by_folder(ids: Mapping[str, str], prefix: str) -> dict[str, set[str]]:
    """The keys under each folder of the source, at any depth. The source itself is ""."""
    folders: dict[str, set[str]] = defaultdict(set)
    for key, id in ids.items():
        steps = id.removeprefix(prefix).replace(os.sep, "/").split("/")
        for depth in range(len(steps)):
            folders["/".join(steps[:depth])].add(key)
    return folders


def _size(download: _Download) -> int:
    return len(download.content)


def _file_name(item: SourceItem) -> str:
    """It stands in for a missing title, in which a whole path would only be noise."""
    return item.title or PurePath(item.name).name
