"""The methods of `Memory` that store, sync and read documents."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from typing import Any, BinaryIO

from ...events.claims import Role
from ...runtime.errors import InvalidInput
from ..access.roles import needs
from ..core.moments import KnownAt, Time
from ..documents import results
from ..documents.settings import SyncSource
from ..messages.chat_files import Progress
from .handle import Handle


class DocumentMethods(Handle):
    @needs("write")
    def add_document(
        self,
        content: str | bytes | BinaryIO,
        *,
        id: str | None = None,
        name: str | None = None,
        title: str | None = None,
        url: str | None = None,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        source: str | None = None,
        stamp: str | None = None,
        encoding: str | None = None,
        extract: bool = True,
        if_version: int | None = None,
        wait: bool = True,
    ) -> results.DocumentAdded:
        """Stores a text, or a file's bytes. A string is the content, never a path.

        The same `id` makes a new version, and the same content appends nothing. Without one the
        id is the `url`, or else follows from the content. `metadata`, `source` and `stamp` stay
        as they were unless given. With `extract=False` no facts are drawn. With `wait=False` it
        returns once the document is searchable by keywords, or is queued for OCR or transcription.
        With `if_version` it raises `Conflict` unless that is the latest version; 0 stands for none.
        """
        from ..documents.intake import add_one

        fields = {"content": content, "id": id, "name": name, "title": title, "url": url, "at": at}
        fields |= {"speaker": speaker, "role": role, "session": session, "agent": agent}
        fields |= {"metadata": metadata, "source": source, "stamp": stamp}
        fields |= {"encoding": encoding, "extract": extract, "if_version": if_version}
        return add_one(self._engine.document_writer(self._namespace), fields, wait)

    @needs("write")
    def add_documents(
        self, documents: Iterable[Mapping[str, Any]], *, wait: bool = True
    ) -> results.DocumentsAdded:
        """Stores up to 1,000 documents, each with the arguments of `add_document`. One that cannot
        be read has the outcome `rejected`, and the rest go on."""
        from ..documents.intake import add_many

        return add_many(self._engine.document_writer(self._namespace), documents, wait)

    @needs("write")
    def add_url(
        self,
        url: str,
        *,
        id: str | None = None,
        title: str | None = None,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        source: str | None = None,
        stamp: str | None = None,
        encoding: str | None = None,
        extract: bool = True,
        if_version: int | None = None,
        wait: bool = True,
    ) -> results.DocumentAdded:
        """Fetches a page or a file and stores it as `add_document` does. A private, loopback or
        link-local address is refused unless it is in the `allowed_networks` setting."""
        from ..documents.intake import add_fetched

        fields = {"id": id, "title": title, "url": url, "at": at, "speaker": speaker, "role": role}
        fields |= {"session": session, "agent": agent, "metadata": metadata, "source": source}
        fields |= {"stamp": stamp, "encoding": encoding, "extract": extract}
        fields |= {"if_version": if_version}
        return add_fetched(self._engine.document_writer(self._namespace), fields, wait)

    @needs("write")
    def ingest_file(
        self,
        path: str | PathLike[str],
        *,
        id: str | None = None,
        title: str | None = None,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        encoding: str | None = None,
        extract: bool = True,
        progress: Progress | None = None,
    ) -> results.FilesIngested:
        """Remembers a file, or all under a folder: chat files as `ingest_chat` does, and the rest
        as documents, whose ids are their paths. In a folder, a file that cannot be read is listed
        as `rejected`, and the rest go on."""
        from ..documents.files import ingest_file

        fields = {"id": id, "title": title, "at": at, "speaker": speaker, "role": role}
        fields |= {"session": session, "agent": agent, "metadata": metadata}
        fields |= {"encoding": encoding, "extract": extract}
        return ingest_file(self._engine.document_writer(self._namespace), path, fields, progress)

    @needs("admin", everywhere=True)
    def sync(
        self,
        source: str | PathLike[str] | None = None,
        *,
        encoding: str | None = None,
        endpoint: str | None = None,
        secret_variable: str | None = None,
        again: bool = False,
        delete_missing: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> results.Synced:
        """Adds, revises and deletes documents until they match a folder, a feed's URL,
        `s3://BUCKET/PREFIX` or `imaps://USER@HOST/FOLDER`.

        A file that fails is listed in the result, and the rest go on. Without `source` it syncs
        each of the `sync_sources` setting, and a source that fails is listed too. What was erased
        or deleted here stays out until it changes at the source, unless you ask `again`. If most
        of a source or all of a folder is gone, that is a failure and none of it is deleted, unless
        you ask `delete_missing`.
        """
        from ..documents.sync import SyncOptions, sync

        writer = self._engine.document_writer(self._namespace)
        given = {"encoding": encoding, "endpoint": endpoint, "secret_variable": secret_variable}
        if source is None and (any(given.values()) or not writer.settings.sync_sources):
            raise InvalidInput(
                "Name a source, or list each with its options under `sync_sources` in config.yaml."
            )
        only = None if source is None else SyncSource(source=fspath(source), **given)
        return sync(writer, only, SyncOptions(again, delete_missing, progress))

    @needs("write")
    def update_document(
        self,
        id: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        source: str | None = None,
        stamp: str | None = None,
    ) -> results.DocumentAdded:
        """Replaces those of the three that are given. It makes no new version."""
        from ..documents.changes import update

        fields = {"metadata": metadata, "source": source, "stamp": stamp}
        return update(self._namespace, id, fields)

    @needs("write")
    def delete_document(
        self, id: str, *, at: Time | None = None, if_version: int | None = None
    ) -> results.DocumentDeleted:
        """Ends the document and the facts that only it supports. An earlier `as_of` still finds
        them; `erase(document=id)` destroys them. `if_version` is as for `add_document`."""
        from ..documents.changes import delete

        return delete(self._namespace, id, at, if_version)

    @needs("read")
    def document(
        self, id: str, *, as_of: Time | None = None, known_at: KnownAt | None = None
    ) -> results.DocumentDetail:
        """The latest version, or the one that held at `as_of`. A deleted one is not found."""
        from ..documents.reads import detail

        return self._read(
            as_of, known_at, lambda now, moment: detail(now, id, moment, latest=as_of is None)
        )

    @needs("read")
    def document_versions(
        self, id: str, *, known_at: KnownAt | None = None
    ) -> results.DocumentVersions:
        """Every version, also of a document that is deleted."""
        from ..documents.reads import versions

        return self._read(None, known_at, lambda now, _: versions(now, id))

    @needs("read")
    def documents(
        self,
        *,
        prefix: str | None = None,
        source: str | None = None,
        limit: int = 100,
        cursor: str | None = None,
        as_of: Time | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Documents:
        """A page of up to 1,000 documents, without their text. `prefix` is the start of an id."""
        from ..documents.reads import page

        wanted = (as_of is None, prefix, source, limit, cursor)
        return self._read(as_of, known_at, lambda now, moment: page(now, moment, *wanted))
