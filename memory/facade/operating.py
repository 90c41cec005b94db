"""The methods of `Memory` for those who run it."""

from collections.abc import Mapping
from os import PathLike
from threading import Event

from ...events.log import RESERVED
from ...runtime.errors import InvalidInput
from ..access.roles import Need, check, covers, needs
from ..core.checks import check_namespace, check_page
from ..core.moments import KnownAt
from ..core.options import Configured, change, options_at, organisation_options
from ..operations import replay
from ..operations.health import Health, health
from ..operations.privacy import write_new
from ..settings import CONFIG_FILE, config_template, find_home
from ..views import results
from .handle import Handle

_ORGANISATION = Need("admin", everywhere=True)


class Operating(Handle):
    @needs("admin", everywhere=True)
    def init(self) -> results.Initialised:
        """Does now what would happen on first use: fetches the model and resumes unfinished
        extractions. Also writes a `config.yaml` of comments, if there is none."""
        write_new(self.home / CONFIG_FILE, config_template())
        names = [namespace.name for namespace in self.namespaces().namespaces]
        for name in names:
            self._engine.extractions.resume(self._engine.namespace(name))
        return results.Initialised(
            home=str(self.home), notices=self._engine.searcher.prepare(names)
        )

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
    def digest(self, *, known_at: KnownAt | None = None) -> results.Digest:
        """One hash of all that is believed."""
        return replay.digest_at(self._namespace, self._position(known_at))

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

    @needs("read")
    def position(self, *, at_least: int = 0, timeout_s: float = 10) -> results.Written:
        """The last position, once the log and the graph have reached `at_least`."""
        return replay.wait_for(self._namespace, at_least, timeout_s)

    @needs("operate")
    def configure(
        self,
        *,
        steering: str | None = None,
        dreaming: bool | None = None,
        buckets: Mapping[str, str] | None = None,
        organisation: bool = False,
    ) -> Configured:
        """Sets those of this namespace's options that are given, or the organisation's."""
        if organisation:
            check(self._key, _ORGANISATION, self.namespace)
        given = {"steering": steering, "dreaming": dreaming, "buckets": buckets}
        changes = {name: value for name, value in given.items() if value is not None}
        if changes:
            change(self._engine.namespace(RESERVED if organisation else self.namespace), changes)
        return self.options(organisation=organisation)

    @needs("read")
    def options(self, *, organisation: bool = False, known_at: KnownAt | None = None) -> Configured:
        if organisation:
            check(self._key, _ORGANISATION, self.namespace)
            return organisation_options(self._engine)
        return self._read(None, known_at, lambda graph, _: options_at(graph))

    @needs("operate")
    def verify(self) -> results.Verified:
        """Checks that the log's chain is intact and that the graph equals a fresh replay."""
        return replay.verify(self._namespace)

    @needs("read", fields=True, in_namespace=False)
    def namespaces(self) -> results.Namespaces:
        """Those that the key is for."""
        listed = replay.namespaces(self._engine).namespaces
        return results.Namespaces(namespaces=[n for n in listed if covers(self._key, n.name)])

    @needs("read", everywhere=True)
    def health(self) -> Health:
        return health(self._engine, self._engine.census)

    @needs("operate", everywhere=True)
    def project(self, *, until: Event | None = None) -> results.Namespaces:
        """Brings every namespace's graph up to the log; with `until`, keeps doing so till then."""
        from ..operations import projector_process

        if until is None:
            projector_process.project_once(self._engine)
        else:
            graph = self._engine.storage.graph_identity
            projector_process.keep_projecting(self._engine, graph, until)
        return self.namespaces()
