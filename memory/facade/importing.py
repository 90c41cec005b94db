"""The methods of `Memory` that carry it in and out as files."""

from functools import partial
from os import PathLike

from ..access.roles import needs
from ..core.moments import KnownAt
from ..files.textfiles import File
from ..imports.results import Imported
from ..operations import exports, replay
from ..settings import find_home
from ..views import results
from .handle import Handle


class Importing(Handle):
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
