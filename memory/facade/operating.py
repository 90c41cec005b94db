"""The methods of `Memory` for those who run it."""

from contextlib import closing, suppress
from os import PathLike
from threading import Event

from ...events.errors import InvalidInput
from .. import audit, ingest, results, transfer
from ..checks import check_page
from ..engine import Engine
from ..health import Health, health
from ..moments import KnownAt
from ..settings import CONFIG_FILE, config_template, find_home
from ..textfiles import File
from .handle import Handle


class Operating(Handle):
    def init(self) -> results.Initialized:
        """Does now what would happen on first use: fetches the model and resumes unfinished
        extractions. Also writes a `config.yaml` of comments, if there is none."""
        with suppress(FileExistsError), (self.home / CONFIG_FILE).open("x") as config:
            config.write(config_template())
        for namespace in self.namespaces().namespaces:
            ingest.resume(self._engine, namespace.name)
        return results.Initialized(home=str(self.home), notices=self._engine.recall.prepare())

    def log(self, *, limit: int = 20, known_at: KnownAt | None = None) -> results.Log:
        """The latest commits, with their events."""
        upto = self._position(known_at)
        return audit.log(self._engine, self._namespace, upto, check_page(limit, "limit"))

    def digest(self, *, known_at: KnownAt | None = None) -> results.Digest:
        """One hash of all that is believed."""
        return audit.digest_at(self._engine, self._namespace, self._position(known_at))

    def rebuild(
        self, *, into: str | PathLike[str] | None = None, known_at: KnownAt | None = None
    ) -> results.Digest:
        """Builds the graph afresh from the log: in place, or `into` a separate home, which may
        stop at `known_at`."""
        if into is None:
            if known_at is not None:
                raise InvalidInput("A rebuild up to known_at needs `into`: a separate home for it.")
            return audit.rebuild(self._engine, self._namespace)
        position, folder = self._position(known_at), find_home(into)
        if folder.resolve() == self.home.resolve():
            raise InvalidInput(f"{into} is this home. Rebuild into a separate one.")
        with closing(Engine(folder, self._engine.settings)) as target:
            transfer.copy(self._engine, target, self._namespace, position)
            return audit.digest_at(target, self._namespace, position)

    def verify(self) -> results.Verified:
        """Checks that the log's chain is intact and that the graph equals a fresh replay."""
        return audit.verify(self._engine, self._namespace)

    def export(self, file: File, *, known_at: KnownAt | None = None) -> results.Digest:
        """Writes the namespace's whole log, readable, as JSON Lines."""
        position = self._position(known_at)
        transfer.export(self._engine, self._namespace, position, file)
        return audit.digest_at(self._engine, self._namespace, position)

    def import_(self, file: File) -> results.Digest:
        """Reads an export into this namespace, which must be empty or share its history."""
        position = transfer.import_(self._engine, self._namespace, file)
        return audit.digest_at(self._engine, self._namespace, position)

    def namespaces(self) -> results.Namespaces:
        return audit.namespaces(self._engine)

    def health(self) -> Health:
        return health(self._engine)

    def project(self, *, until: Event | None = None) -> results.Namespaces:
        """Brings every namespace's graph up to the log; with `until`, keeps doing so till then."""
        from .. import projecting

        projecting.project(self._engine, until)
        return self.namespaces()
