"""What operators ask of the log: to see it, to check it, and to build the graph again from it."""

from ..events.errors import Damaged
from ..events.log import RESERVED
from ..events.times import from_micros
from ..graph.digest import digest
from ..graph.snapshot import Snapshot
from ..projector import replay
from .engine import Engine
from .results import Commit, Digest, Log, Namespace, Namespaces, Verified


def log(engine: Engine, namespace: str, upto: int, limit: int) -> Log:
    after = max(upto - limit, 0)
    commits = [
        Commit(
            position=entry.commit.head.position,
            recorded_at=from_micros(entry.commit.head.recorded_at),
            hash=entry.commit.head.hash,
            events=[e.model_dump(mode="json", exclude={"fingerprint"}) for e in entry.events],
        )
        for entry in engine.journal.read(namespace, after, upto)
    ]
    return Log(commits=commits[::-1], next=after or None)


def digest_at(engine: Engine, namespace: str, position: int) -> Digest:
    return Digest(digest=engine.projector.read(namespace, position, digest), position=position)


def rebuild(engine: Engine, namespace: str) -> Digest:
    head = engine.journal.log.head(namespace)
    replay.rebuild(engine.journal, engine.graph, namespace, head, engine.home)
    return digest_at(engine, namespace, head.position)


def verify(engine: Engine, namespace: str) -> Verified:
    position = engine.journal.log.head(namespace).position

    def check(live: Snapshot) -> Verified:
        problems = replay.differences(engine.journal, live, engine.home)
        return Verified(ok=not problems, position=position, digest=digest(live), problems=problems)

    try:
        return engine.projector.read(namespace, position, check)
    except Damaged as error:
        return Verified(ok=False, position=position, digest=None, problems=[str(error)])


def namespaces(engine: Engine) -> Namespaces:
    log = engine.journal.log
    listed = [
        Namespace(name=name, position=log.head(name).position)
        for name in log.namespaces()
        if name != RESERVED
    ]
    return Namespaces(namespaces=listed)
