"""The methods of `Memory` that follow a source of documents."""

from collections.abc import Callable
from os import PathLike, fspath

from ...runtime.errors import InvalidInput
from ..access.roles import needs
from ..documents.results import Synced
from ..documents.settings import SyncSource
from .handle import Handle


class Syncing(Handle):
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
    ) -> Synced:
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
