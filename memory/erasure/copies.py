"""A namespace's read-only copies, which lose whatever it loses."""

from ...events.erasure import FROZEN, VOID, Erased
from ...events.types import NamespaceFrozen
from ..engine import Engine
from .ledger import Ledger
from .scrubbing import finish


def copies_of(engine: Engine, namespace: str) -> list[str]:
    """The read-only copies that were made of it, or of one of them."""
    log, sources = engine.journal.log, dict[str, str]()
    first = log.head_at(namespace, 1)
    for name in log.heads() if first else ():
        if log.head_at(name, 1) == first:
            ending = engine.journal.find(name, [FROZEN]).get(FROZEN)
            if isinstance(ending, NamespaceFrozen):
                sources[name] = ending.source
    found = [namespace]
    for source in found:
        found += [name for name, of in sources.items() if of == source and name not in found]
    return found[1:]


def follow_source(engine: Engine, source: str, copy: str, position: int) -> None:
    """An erasure does not find a copy that is half made, so a finished one looks for it."""
    journal = engine.journal
    journal.log.head(source)
    erasures = journal.erasures(source)
    if erasures.position <= position:
        return
    number = journal.erasures(copy).count + 1
    missed = tuple(
        envelope.id
        for commit, keys, _ in journal.read(copy, 0, position)
        for envelope, key in zip(commit.envelopes, keys, strict=True)
        if key.secret != VOID and erasures.cover(envelope.id, commit.head.position)
    )
    if missed:
        Ledger(engine.home).begin(copy, number)
        journal.append(copy, [Erased(number=number, scope="episodes", events=missed)])
        finish(engine, copy)
        follow_source(engine, source, copy, position)  # Another erasure may have had the number.
