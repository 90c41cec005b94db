"""A namespace's read-only copies, which lose whatever it loses."""

from typing import TYPE_CHECKING

from ...events.erasure import FROZEN, VOID, Erased
from ...events.types import NamespaceFrozen
from ..core.namespace import Namespace
from .progress import Ledger
from .scrubber import finish

if TYPE_CHECKING:
    from ..engine import Engine


def copies_of(namespace: Namespace) -> list[str]:
    """The read-only copies that were made of it, or of one of them."""
    log, sources = namespace.home.journal.log, dict[str, str]()
    first = log.head_at(namespace.name, 1)
    for name in log.heads() if first else ():
        if log.head_at(name, 1) == first:
            ending = namespace.home.journal.find(name, [FROZEN]).get(FROZEN)
            if isinstance(ending, NamespaceFrozen):
                sources[name] = ending.source
    found = [namespace.name]
    for source in found:
        found += [name for name, of in sources.items() if of == source and name not in found]
    return found[1:]


def follow_source(engine: "Engine", source: str, copy: str, position: int) -> None:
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
        Ledger(engine.folder).begin(copy, number)
        journal.append(copy, [Erased(number=number, scope="episodes", events=missed)])
        finish(engine.namespace(copy))
        follow_source(engine, source, copy, position)  # Another erasure may have had the number.
