"""The table of operations: each method of `Memory` that a server offers, and its routes.

The method says the rest. Its signature is the request, its return type the result, and its `@needs`
the access rule. The server's routes and the clients' methods are both made from these rows.
"""

import inspect
import re
from collections.abc import Callable, Coroutine, Mapping
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Protocol, TypeVar, overload

from pydantic import BaseModel

from ..memory.access.roles import local_parameters
from ..memory.facade import Memory

P = ParamSpec("P")
R = TypeVar("R", bound=BaseModel)

NAMESPACE_PATH = "/v1/namespaces/{namespace}"
PLACE = re.compile(r"\{(\w+)(?::path)?\}")
"""In a path. With `:path` it may hold slashes."""


class Route(NamedTuple):
    line: str
    """The verb and the path, where `~` stands for `NAMESPACE_PATH`."""
    name: str = ""
    """Its id in OpenAPI, if the method's name is taken by another of its routes."""
    without: tuple[str, ...] = ()
    """Parameters of the method that this route does not take by name."""
    fixed: Mapping[str, bool] = {}
    """Arguments that the path implies."""


class Endpoint:
    """A route with its method."""

    def __init__(self, method: Callable[..., BaseModel], route: Route, section: str) -> None:
        self.method, self.fixed, self.section = method, route.fixed, section
        self.name = route.name or method.__name__
        self.verb, self.path = route.line.split()
        self.result: type[BaseModel] = method.__annotations__["return"]
        self.local = local_parameters(method)
        """Paths and callbacks, which never travel."""
        _, *given = inspect.signature(method).parameters.values()
        names = [each.name for each in given]
        self.places: dict[str, str] = {
            place: place if place in names else names[0] for place in PLACE.findall(self.path)
        }
        """The parameter behind each place in the path: its namesake, or else the first."""
        taken = {*self.places.values(), *self.local, *route.without, *route.fixed}
        self.parameters = {each.name: each for each in given if each.name not in taken}
        """Those that go in the body or the query."""


ENDPOINTS: dict[str, Endpoint] = {}
"""By name, in the order of the table."""


class _Blocking(Protocol):
    def __enter__(self) -> object: ...


class _Awaitable(Protocol):
    async def __aenter__(self) -> object: ...


class Operation(Generic[P, R]):
    """A row of the table. On a client it is the method, with its signature and docstring.

    A client takes the first of the routes whose path its arguments can fill.
    """

    def __init__(self, method: Callable[Concatenate[Any, P], R], *routes: str | Route) -> None:
        self._method = method
        self._routes = [Route(each) if isinstance(each, str) else each for each in routes]

    def __set_name__(self, section: type, name: str) -> None:
        self._endpoints = [Endpoint(self._method, r, section.__doc__ or "") for r in self._routes]
        ENDPOINTS.update({each.name: each for each in self._endpoints})

    @overload
    def __get__(self, client: _Blocking, owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: _Awaitable, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: None, owner: type) -> Callable[Concatenate[Any, P], R]: ...
    def __get__(self, client: Any, owner: Any) -> Any:
        @wraps(self._method, updated=())
        def call(client: Any, /, *arguments: Any, **options: Any) -> R:
            return client._call(self._endpoints, arguments, options)

        @wraps(self._method, updated=())
        async def call_async(client: Any, /, *arguments: Any, **options: Any) -> R:
            return await client._call(self._endpoints, arguments, options)

        chosen = call_async if hasattr(owner, "__aenter__") else call
        return chosen if client is None else MethodType(chosen, client)


class _WriteRoutes:
    """Remember and correct"""

    ingest = Operation(Memory.ingest, "POST ~/episodes")
    ingest_batch = Operation(Memory.ingest_batch, "POST ~/episodes/batch")
    ingest_chat = Operation(Memory.ingest_chat, "POST ~/episodes/chat")
    extract = Operation(Memory.extract, "POST ~/extract")
    retry = Operation(Memory.retry, "POST ~/retry")
    retract = Operation(Memory.retract, "POST ~/episodes/{id:path}/retract")
    add_alias = Operation(Memory.add_alias, "POST ~/aliases")
    remove_alias = Operation(Memory.remove_alias, "DELETE ~/aliases/{alias:path}")


class _ReadRoutes:
    """Recall and look back"""

    search = Operation(Memory.search, "POST ~/search")
    facts = Operation(Memory.facts, "GET ~/facts")
    why = Operation(Memory.why, "GET ~/facts/{id}/why")
    trail = Operation(Memory.trail, "GET ~/facts/{id}/trail")
    episodes = Operation(Memory.episodes, "GET ~/episodes")
    episode = Operation(Memory.episode, "GET ~/episodes/{id:path}")
    history = Operation(Memory.history, "GET ~/history/{name:path}")
    diff = Operation(Memory.diff, "GET ~/diff")
    stats = Operation(Memory.stats, "GET ~/stats")
    entities = Operation(Memory.entities, "GET ~/entities")
    aliases = Operation(Memory.aliases, "GET ~/aliases")
    clocks = Operation(Memory.clocks, "GET ~/clocks")
    timeline = Operation(Memory.timeline, "GET ~/timeline")
    neighbourhood = Operation(Memory.neighbourhood, "GET ~/neighbourhood/{name:path}")
    failures = Operation(Memory.failures, "GET ~/failures")


class _SummaryRoutes:
    """Summaries"""

    context = Operation(Memory.context, "POST ~/context")
    count = Operation(Memory.count, "GET ~/count")
    profile = Operation(
        Memory.profile,
        "GET ~/profile/{name:path}",
        Route("GET ~/profile", "namespace_profile", without=("name",)),
    )


class _DocumentRoutes:
    """Documents"""

    add_document = Operation(
        Memory.add_document,
        "POST ~/documents",
        Route("POST ~/documents/upload", "upload_document", without=("content",)),
    )
    add_url = Operation(Memory.add_url, "POST ~/documents")
    add_documents = Operation(Memory.add_documents, "POST ~/documents/batch")
    documents = Operation(Memory.documents, "GET ~/documents")
    document = Operation(Memory.document, "GET ~/documents/{id:path}")
    document_versions = Operation(Memory.document_versions, "GET ~/document-versions/{id:path}")
    update_document = Operation(Memory.update_document, "PATCH ~/documents/{id:path}")
    delete_document = Operation(Memory.delete_document, "DELETE ~/documents/{id:path}")


class _RecordRoutes:
    """Records"""

    set_schema = Operation(Memory.set_schema, Route("PUT ~/schema", without=("schema",)))
    schema = Operation(Memory.schema, "GET ~/schema")
    write_records = Operation(Memory.write_records, "POST ~/records")
    load_records = Operation(Memory.load_records, "POST ~/records/{type}")
    records = Operation(Memory.records, "GET ~/records/{type}")
    record = Operation(Memory.record, "GET ~/records/{type}/{name:path}")
    lineage = Operation(Memory.lineage, "GET ~/lineage/{type}/{name:path}")
    sql = Operation(Memory.sql, "POST ~/sql")
    ask = Operation(Memory.ask, "POST ~/ask")


def _decision(verb: str, *across_runs: str) -> tuple[Route, Route]:
    """On the edits of one run, or of any."""
    return (
        Route(f"POST ~/dreams/{{id}}/{verb}", f"{verb}_dream", without=across_runs),
        Route(f"POST ~/edits/{verb}", without=("dream",)),
    )


class _EditRoutes:
    """Dream, audit and revert"""

    dream = Operation(Memory.dream, "POST ~/dreams")
    dreams = Operation(Memory.dreams, "GET ~/dreams")
    edit = Operation(Memory.edit, "POST ~/edits")
    edits = Operation(Memory.edits, "GET ~/edits", Route("GET ~/dreams/{id}", "edits_of_dream"))
    revert = Operation(Memory.revert, *_decision("revert", "since"))
    approve = Operation(Memory.approve, *_decision("approve"))
    decline = Operation(Memory.decline, *_decision("decline"))
    reprocess = Operation(Memory.reprocess, "POST ~/reprocess")
    pin = Operation(Memory.pin, "PUT ~/facts/{id}/pin")
    unpin = Operation(Memory.unpin, "DELETE ~/facts/{id}/pin")
    settle = Operation(Memory.settle, "POST ~/facts/{id}/settle")
    forget = Operation(Memory.forget, "POST ~/forget")


class _AnalysisRoutes:
    """Analyse"""

    cypher = Operation(Memory.cypher, "POST ~/cypher")
    export_graph = Operation(Memory.export_graph, "GET ~/graph")


class _ErasureRoutes:
    """Erase"""

    erase = Operation(
        Memory.erase,
        "POST ~/erase",
        Route(
            "DELETE ~/episodes/{id:path}",
            "erase_episode",
            without=("document", "entity", "everything"),
        ),
    )
    erasures = Operation(Memory.erasures, "GET ~/erasures")


def _options(verb: str, name: str) -> tuple[Route, Route]:
    """Of a namespace, or of the organisation."""
    return (
        Route(f"{verb} ~/options", fixed={"organisation": False}),
        Route(f"{verb} /v1/organisation/options", name, ("known_at",), {"organisation": True}),
    )


class _UpkeepRoutes:
    """Operate"""

    namespaces = Operation(Memory.namespaces, "GET /v1/namespaces")
    options = Operation(Memory.options, *_options("GET", "organisation_options"))
    configure = Operation(Memory.configure, *_options("PATCH", "configure_organisation"))
    log = Operation(Memory.log, "GET ~/log")
    position = Operation(Memory.position, "GET ~/position")
    digest = Operation(Memory.digest, "GET ~/digest")
    verify = Operation(Memory.verify, "POST ~/verify")
    check_model = Operation(Memory.check_model, "POST ~/check-model")
    rebuild = Operation(Memory.rebuild, "POST ~/rebuild")
    rebuild_all = Operation(Memory.rebuild_all, "POST /v1/rebuild")
    export = Operation(Memory.export, "GET ~/export")
    import_ = Operation(Memory.import_, "POST ~/import")
    health = Operation(Memory.health, "GET /api/health")
    ready = Operation(Memory.ready, "GET /api/ready")


class _KeyRoutes:
    """API keys"""

    create_key = Operation(Memory.create_key, "POST /v1/keys")
    list_keys = Operation(Memory.list_keys, "GET /v1/keys")
    revoke_key = Operation(Memory.revoke_key, "DELETE /v1/keys/{name}")
    whoami = Operation(Memory.whoami, "GET /v1/whoami")


class Operations(
    _WriteRoutes,
    _ReadRoutes,
    _SummaryRoutes,
    _DocumentRoutes,
    _RecordRoutes,
    _EditRoutes,
    _AnalysisRoutes,
    _ErasureRoutes,
    _UpkeepRoutes,
    _KeyRoutes,
):
    """The whole table. The docstring of each section is its tag in OpenAPI."""
