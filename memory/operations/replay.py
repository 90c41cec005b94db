"""What operators ask of the log: to see it, to check it, and to build the graph again from it."""

import time

from ...events.log import RESERVED
from ...graph.analysis.digest import digest
from ...graph.snapshot import Snapshot
from ...projector import replay
from ...projector.verification import differences
from ...runtime.errors import Damaged, InvalidInput, Unavailable
from ...runtime.gc_pause import collector_paused
from ..core.checks import shown
from ..core.home import Home
from ..core.namespace import Namespace
from ..views import results
from ..views.results import Commit, Digest, Digests, Log, Namespaces, Verified, Written
from ..views.rows import show_commit

_EVENTS_AN_OUTLINE = 2_000
_COMMITS_A_READ = 16
_MAX_WAIT_S = 60
_POLL_S = 0.02


def log(namespace: Namespace, upto: int, limit: int, max_events: int | None) -> Log:
    listed: list[Commit] = []
    events = 0
    while upto and len(listed) < limit and (max_events is None or events < _EVENTS_AN_OUTLINE):
        # Reads start small, because one commit may hold thousands of events.
        size = min(len(listed) + 1, _COMMITS_A_READ, limit - len(listed), upto)
        for entry in reversed(list(namespace.entries(upto - size, upto))):
            listed.append(show_commit(entry, entry.events[:max_events]))
            events += len(entry.events)
        upto -= size
    return Log(commits=listed, next=upto or None)


def digest_at(namespace: Namespace, position: int) -> Digest:
    return Digest(digest=namespace.read_at(position, digest), position=position)


def rebuild(namespace: Namespace) -> Digest:
    home, head = namespace.home, namespace.head()
    with collector_paused():
        replay.rebuild(home.journal, home.graph, namespace.name, head, home.folder)
    # The swap dropped what was projected meanwhile, and no projector would come back for it soon.
    namespace.catch_up()
    return digest_at(namespace, head.position)


def rebuild_all(home: Home) -> Digests:
    listed = namespaces(home).namespaces
    return Digests(namespaces={each.name: rebuild(Namespace(home, each.name)) for each in listed})


def wait_for(namespace: Namespace, position: int, timeout_s: float) -> Written:
    if not 0 <= timeout_s <= _MAX_WAIT_S:
        raise InvalidInput(f"timeout_s must be from 0 to {_MAX_WAIT_S}.")
    deadline = time.monotonic() + timeout_s
    while (head := namespace.head().position) < position:
        if time.monotonic() > deadline:
            raise Unavailable(
                f"Namespace {namespace} is still at position {head}, not {shown(position)}."
            )
        time.sleep(_POLL_S)
    return Written(position=namespace.catch_up())


def verify(namespace: Namespace) -> Verified:
    position = namespace.head().position

    def check(live: Snapshot) -> tuple[list[str], str]:
        return differences(namespace.home.journal, live, namespace.home.folder), digest(live)

    try:
        problems, found = namespace.read_at(position, check)
    except Damaged as error:
        problems, found = [str(error)], None
    unwritten = f"Namespace {namespace} was never written, so there was nothing to check."
    return Verified(
        ok=not problems,
        position=position,
        digest=found,
        problems=problems,
        notices=[] if position else [unwritten],
    )


def namespaces(home: Home) -> Namespaces:
    log = home.log
    listed = [
        results.Namespace(name=name, position=log.head(name).position)
        for name in log.namespaces()
        if name != RESERVED
    ]
    return Namespaces(namespaces=listed)
