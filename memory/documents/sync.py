"""Makes a namespace's documents match what a connector lists."""

import time
from collections import Counter
from contextlib import suppress
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from ...runtime.errors import InvalidInput, NotFound
from ..messages.chat_files import Progress
from .bookmarks import Bookmark, Seen
from .connectors.interface import Connector, Item, Listing, mark
from .results import Document, DocumentChange, SourceSynced, SyncFailure

if TYPE_CHECKING:
    from ..facade.documenting import Documenting

_BATCH_ITEMS = 50
_BATCH_BYTES = 16 << 20
_REMEMBERED_S = 90 * 86_400
_UNREADABLE = "Cannot read {}: "


class Sync:
    """One run, of one source."""

    def __init__(
        self,
        memory: "Documenting",
        connector: Connector,
        bookmark: Bookmark,
        encoding: str | None,
        delete_missing: bool,
    ) -> None:
        self.notices: list[str] = []
        self._memory = memory
        self._connector = connector
        self._bookmark = bookmark
        self._state = bookmark.state
        self._encoding = encoding
        self._delete_missing = delete_missing
        self._counts = Counter[str]()
        self._failures: list[SyncFailure] = []
        self._batch: list[tuple[Item, bytes, Seen]] = []
        self._removed: set[str] = set()
        """The contents that a user erased or deleted."""

    def run(self, progress: Progress | None) -> SourceSynced:
        stored, position = self._stored()
        self._discard_what_is_outdated(position)
        absent = [seen for key, seen in self._state.seen.items() if key not in stored]
        self._removed = {seen.content for seen in absent if not seen.refusal}
        listing = self._connector.list(self._state.cursor)
        if listing is None:
            self._counts["unchanged"] = len(stored)
            self._counts["kept_out"] = sum(not seen.gone_since for seen in absent)
        else:
            self._state.cursor = ""
            self._failures += [SyncFailure(name=n, error=error) for n, error in listing.problems]
            for done, item in enumerate(listing.items, 1):
                self._visit(item, is_stored=mark(item.id) in stored)
                if progress:
                    progress(done, len(listing.items))
            self._store_batch()
            self._delete_the_missing(listing, stored)
            # Or the next run would not come back to what failed.
            self._state.cursor = "" if self._failures else listing.cursor
        return SourceSynced(
            source=self._connector.name,
            namespace=self._memory.namespace,
            failures=self._failures,
            **self._counts,
        )

    def _stored(self) -> tuple[dict[str, Document], int]:
        """Found by the start of their ids, so that a folder and one inside it share them."""
        found: dict[str, Document] = {}
        cursor = None
        while True:
            page = self._memory.documents(prefix=self._connector.prefix, limit=1000, cursor=cursor)
            found |= {mark(document.id): document for document in page.documents}
            if not (cursor := page.next):
                return found, page.position

    def _discard_what_is_outdated(self, position: int) -> None:
        state = self._state
        if position < state.position:  # The log was replaced by an earlier or an empty one.
            state.seen, state.cursor = {}, ""
        if state.encoding != self._encoding:
            state.seen = {key: seen for key, seen in state.seen.items() if not seen.refusal}
        state.position, state.encoding = position, self._encoding

    def _visit(self, item: Item, is_stored: bool) -> None:
        key = mark(item.id)
        seen = self._state.seen.get(key)
        if not seen or seen.stamp != item.stamp:
            try:
                content = item.read()
            except InvalidInput as error:
                self._failures.append(SyncFailure(name=item.name, error=str(error)))
                return
            now = Seen(item.stamp, mark(content))
            if not is_stored and now.content in self._removed:
                seen = now
            elif not seen or seen.content != now.content:
                self._add(item, content, now)
                return
        self._state.seen[key] = Seen(item.stamp, seen.content, seen.refusal)
        if seen.refusal:
            self._fail(item, seen.refusal)
        else:
            self._counts["unchanged" if is_stored else "kept_out"] += 1

    def _add(self, item: Item, content: bytes, seen: Seen) -> None:
        self._batch.append((item, content, seen))
        size = sum(len(content) for _, content, _ in self._batch)
        if len(self._batch) == _BATCH_ITEMS or size >= _BATCH_BYTES:
            self._store_batch()

    def _store_batch(self) -> None:
        batch, self._batch = self._batch, []
        if not batch:
            return
        added = self._memory.add_documents(self._fields(*each[:2]) for each in batch)
        self._state.position = added.position
        self.notices += added.notices
        for (item, _, seen), change in zip(batch, added.documents, strict=True):
            self._note(item, seen, change)
        self._bookmark.save_if_due()

    def _fields(self, item: Item, content: bytes) -> dict[str, Any]:
        fields = {"content": content, "source": self._connector.name, "encoding": self._encoding}
        fields |= {name: value for name, value in item._asdict().items() if name != "read"}
        fields["name"] = _file_name(item)
        return {name: value for name, value in fields.items() if value is not None}

    def _note(self, item: Item, seen: Seen, change: DocumentChange) -> None:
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

    def _fail(self, item: Item, cause: str) -> None:
        error = _UNREADABLE.format(item.name) + cause
        self._failures.append(SyncFailure(name=item.name, error=error))

    def _delete_the_missing(self, listing: Listing, stored: dict[str, Document]) -> None:
        listed = {mark(item.id) for item in listing.items}
        remembered = self._state.seen
        ours: set[str] = set()
        missing: set[str] = set()
        for key, document in stored.items():
            stamp = remembered[key].stamp if key in remembered else document.stamp or ""
            if key in remembered or document.source == self._connector.name:
                ours.add(key)
                if key not in listed and listing.would_list(stamp):
                    missing.add(key)
        if self._is_mostly_gone(ours, missing, listed) and not self._delete_missing:
            self._state.before_loss = self._state.before_loss or sorted(ours)
            error = (
                f"{self._connector.name} no longer lists {len(missing):,} of its {len(ours):,} "
                "documents, so none was deleted. If they are gone for good, sync it once with "
                "--delete-missing (in Python, delete_missing=True)."
            )
            self._failures.append(SyncFailure(name=self._connector.name, error=error))
            return
        if not listing.problems:
            self._state.before_loss = []
        for key in missing:
            remembered.pop(key, None)
        # First, or after a crash the next run would take these deletions for the user's own.
        self._bookmark.save()
        for id in sorted(stored[key].id for key in missing):
            with suppress(NotFound):  # Someone else was quicker.
                self._state.position = self._memory.delete_document(id).position
                self._counts["deleted"] += 1
        self._forget_the_long_gone(remembered.keys() - listed - stored.keys())

    def _is_mostly_gone(self, ours: set[str], missing: set[str], listed: set[str]) -> bool:
        """As when a disk is not mounted. A file that was only moved is not gone, and new files,
        such as those written to the bare mount point, do not make up for the loss."""
        seen = self._state.seen
        contents = {seen[key].content for key in listed & seen.keys()}
        lost = {key for key in missing if key not in seen or seen[key].content not in contents}
        wholes = (ours, ours.intersection(self._state.before_loss))
        return any(2 * len(lost & whole) > len(whole) for whole in wholes)

    def _forget_the_long_gone(self, keys: set[str]) -> None:
        """Not at once: a disk that was unmounted must not bring back what was erased."""
        remembered, now = self._state.seen, int(time.time())
        for key in keys:
            seen = remembered.pop(key)
            since = seen.gone_since or now
            if not seen.refusal and now - since < _REMEMBERED_S:
                remembered[key] = seen._replace(gone_since=since)


def _file_name(item: Item) -> str:
    """It stands in for a missing title, in which a whole path would only be noise."""
    return item.title or PurePath(item.name).name
