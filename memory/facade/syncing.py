"""The methods of `Memory` that follow a source of documents."""

from collections.abc import Callable
from contextlib import closing
from os import PathLike, fspath

from ...runtime.errors import HithertoError, InvalidInput
from ..access.roles import needs
from ..documents.results import SourceSynced, Synced, SyncFailure
from ..documents.settings import Source
from .documenting import Documenting


class Syncing(Documenting):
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
        of a source is gone, that is a failure and nothing is deleted, unless you ask
        `delete_missing`.
        """
        from ..documents.bookmarks import bookmark
        from ..documents.connectors import connect
        from ..documents.fetcher import networks
        from ..documents.sync import Sync

        settings = self._engine.settings
        options = {"encoding": encoding, "endpoint": endpoint, "secret_variable": secret_variable}
        if source is not None:
            sources = [Source(source=fspath(source), **options)]
        elif any(options.values()) or not (sources := settings.sync_sources):
            raise InvalidInput(
                "Name a source, or list each with its options under `sync_sources` in config.yaml."
            )
        done: list[SourceSynced] = []
        notices: list[str] = []
        for number, each in enumerate(sources, 1):
            namespace = each.namespace or self.namespace
            name = f"source {number}"  # As it was typed, it may hold a secret.
            try:
                connector = connect(each, networks(settings.allowed_networks), self.home)
                name = connector.name
                with closing(connector), bookmark(self.home, namespace, name, again) as held:
                    there = self.in_namespace(namespace)
                    run = Sync(there, connector, held, each.encoding, delete_missing)
                    done.append(run.run(progress))
                notices += run.notices
            except HithertoError as error:
                if source is not None:
                    raise
                failures = [SyncFailure(name=name, error=str(error))]
                done.append(SourceSynced(source=name, namespace=namespace, failures=failures))
        return Synced(sources=done, notices=list(dict.fromkeys(notices)))
