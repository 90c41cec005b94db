"""The methods of `Memory` that set it up, watch it, and keep a server going."""

from collections.abc import Mapping
from threading import Event

from ...events.claims import Usage
from ...events.log import RESERVED
from ..access.roles import Need, check, covers, needs
from ..core.moments import KnownAt
from ..core.options import Configured, change, options_at, organisation_options
from ..operations import replay
from ..operations.health import Health, Metrics, health
from ..operations.privacy import write_new
from ..operations.results import Readiness
from ..settings import CONFIG_FILE, config_template
from ..views import results
from .handle import Handle

_ORGANISATION = Need("admin", everywhere=True)


class ServiceMethods(Handle):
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

    @needs("read", fields=True, in_namespace=False)
    def namespaces(self) -> results.Namespaces:
        """Those that the key is for."""
        listed = replay.namespaces(self._engine).namespaces
        return results.Namespaces(namespaces=[n for n in listed if covers(self._key, n.name)])

    @needs("read")
    def options(self, *, organisation: bool = False, known_at: KnownAt | None = None) -> Configured:
        if organisation:
            check(self._key, _ORGANISATION, self.namespace)
            return organisation_options(self._engine)
        return self._read(None, known_at, lambda graph, _: options_at(graph))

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

    @needs("read", everywhere=True)
    def health(self) -> Health:
        return health(self._engine, self._engine.census, self._engine.pauses)

    @needs("read", fields=True, in_namespace=False)
    def ready(self) -> Readiness:
        """Whether the log and the graph answered in the last second, and no shutdown began."""
        return Readiness(ready=self._engine.probe.is_ready())

    @needs("operate", everywhere=True)
    def metrics(self) -> Metrics:
        counts = self._engine.tallies.read()
        return Metrics(
            health=self.health(),
            extractions_done=counts["claims_extracted"],
            extractions_failed=counts["extraction_failed"],
            dreams=counts["dream_recorded"],
            tokens=Usage(**{kind: counts[kind] for kind in Usage.model_fields}),
        )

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

    @needs("operate", everywhere=True)
    def dream_nightly(self, *, until: Event) -> None:
        """Dreams in every namespace each night; once, however many processes do."""
        from ..dreams.nightly import dream_nightly

        dream_nightly(self._engine, self._engine.dreamer, until)

    @needs("admin", everywhere=True)
    def wind_down(self) -> None:
        """Prepares a quick `close`: background extraction ends at its next commit, and the rest
        stays pending for the next process. Calls are still answered, but `ready` says no."""
        self._engine.wind_down()
