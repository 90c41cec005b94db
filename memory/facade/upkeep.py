"""The methods of `Memory` that check, rebuild, copy and back up the log."""

from functools import partial
from os import PathLike

from ...runtime.errors import InvalidInput
from ..access.roles import Need, check, needs
from ..core.checks import check_namespace, check_page
from ..core.moments import KnownAt
from ..extraction.model_check import ModelChecked, check_model
from ..files.textfiles import File
from ..imports.results import Imported
from ..operations import exports, replay
from ..operations.results import Backup
from ..settings import find_home
from ..views import results
from .handle import Handle


class UpkeepMethods(Handle):
    @needs("read")
    def log(
        self, *, limit: int = 20, max_events: int | None = None, known_at: KnownAt | None = None
    ) -> results.Log:
        """The latest commits, with their events. `max_events` gives an outline: only so many of
        each commit, and a page of large commits ends early."""
        check_page(limit, "limit")
        if max_events is not None:
            check_page(max_events, "max_events")
        return replay.log(self._namespace, self._position(known_at), limit, max_events)

    @needs("read")
    def position(self, *, at_least: int = 0, timeout_s: float = 10) -> results.Written:
        """The last position, once the log and the graph have reached `at_least`."""
        return replay.wait_for(self._namespace, at_least, timeout_s)

    @needs("read")
    def digest(self, *, known_at: KnownAt | None = None) -> results.Digest:
        """One hash of all that is believed."""
        return replay.digest_at(self._namespace, self._position(known_at))

    @needs("operate")
    def verify(self) -> results.Verified:
        """Checks that the log's chain is intact and that the graph equals a fresh replay."""
        return replay.verify(self._namespace)

    @needs("operate")
    def check_model(self) -> ModelChecked:
        """Whether the configured language model reads five built-in examples rightly. It is sent
        nothing from memory, and nothing is stored."""
        engine = self._engine
        return check_model(engine.extractions.reader.extractor.get() if engine.model else None)

    @needs("operate")
    def rebuild(
        self,
        *,
        into: str | PathLike[str] | None = None,
        into_namespace: str | None = None,
        known_at: KnownAt | None = None,
    ) -> results.Digest:
        """Builds the graph afresh from the log: in place, or else, and then up to `known_at`,
        `into` a separate embedded home or into a read-only namespace."""
        copier, namespace = self._engine.copier, self._namespace
        if into is not None and into_namespace is not None:
            raise InvalidInput("Give `into` or `into_namespace`, not both.")
        if into is not None:
            return copier.into_home(namespace, self._position(known_at), find_home(into))
        if into_namespace is not None:
            check(self._key, Need("operate"), check_namespace(into_namespace))
            return copier.into_namespace(namespace, self._position(known_at), into_namespace)
        if known_at is not None:
            raise InvalidInput(
                "A rebuild up to known_at needs a separate home (`into`) or namespace "
                "(`into_namespace`)."
            )
        return replay.rebuild(namespace)

    @needs("operate", everywhere=True)
    def rebuild_all(self, *, into: str | PathLike[str] | None = None) -> results.Digests:
        """Rebuilds every namespace: in place, or `into` a separate embedded home."""
        if into is None:
            return replay.rebuild_all(self._engine)
        return self._engine.copier.all_into_home(find_home(into))

    @needs("operate")
    def export(self, file: File, *, known_at: KnownAt | None = None) -> results.Digest:
        """Writes the namespace's whole log, readable, as JSON Lines."""
        position = self._position(known_at)
        exports.export(self._namespace, position, file)
        return replay.digest_at(self._namespace, position)

    @needs("admin")
    def import_(
        self, file: File, *, speaker: str | None = None, user: str | None = None
    ) -> Imported:
        """Reads our own export into a namespace that is empty or shares its history. Or reads
        openclaw-supermemory's database, a ChatGPT or Claude export, or Mem0's JSON, with their
        dates. A second import adds only what is new.

        `speaker` names the user. `user` picks one `user_id` from Mem0's.
        """
        from ..imports.importer import import_

        read_ours = partial(exports.import_, self._engine.scrubber)
        return import_(self._namespace, self._engine.extractions, read_ours, file, speaker, user)

    @needs("admin", everywhere=True)
    def import_home(self, folder: str | PathLike[str]) -> results.Digests:
        """Copies every namespace of an embedded home here: to Kafka, say."""
        return self._engine.copier.all_from_home(find_home(folder))

    @needs("admin", everywhere=True)
    def backup(self, file: File, *, ledger_only: bool = False) -> Backup:
        """Writes every namespace, the API keys and `config.yaml` to one file. Writers go on.

        `ledger_only` writes just the list of erasures and revocations, which holds no content.
        """
        from ..operations.backups.backup import back_up, back_up_ledger

        write = back_up_ledger if ledger_only else back_up
        return write(self._engine, self._engine.storage.log_name, file)

    @needs("admin", everywhere=True)
    def restore(self, file: File, *, ledger: File | None = None) -> Backup:
        """Reads a backup into this home, which must be empty or share its history.

        It applies the later erasures and revocations that this home knows of, and those of
        `ledger`: a ledger, a newer backup or another home.
        """
        from ..operations.backups.restore import restore

        engine = self._engine
        return restore(engine.scrubber, engine.storage, engine.settings, file, ledger)
