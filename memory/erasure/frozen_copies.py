"""A namespace's read-only copies, which lose whatever it loses."""

from ...events.erasure import FROZEN, VOID, Erased
from ...events.types import NamespaceFrozen
from ..core.namespace import Namespace
from .scrubber import Scrubber


def copies_of(namespace: Namespace) -> list[str]:
    """The read-only copies that were made of it, or of one of them."""
    sources, first = dict[str, str](), namespace.head_at(1)
    for name in namespace.home.log.heads() if first else ():
        if (other := Namespace(namespace.home, name)).head_at(1) == first:
            ending = other.find([FROZEN]).get(FROZEN)
            if isinstance(ending, NamespaceFrozen):
                sources[name] = ending.source
    found = [namespace.name]
    for source in found:
        found += [name for name, of in sources.items() if of == source and name not in found]
    return found[1:]


def follow_source(scrubber: Scrubber, source: Namespace, copy: Namespace, position: int) -> None:
    """An erasure does not find a copy that is half made, so a finished one looks for it."""
    source.head()  # Brings the erasures up to date.
    if (erasures := source.erasures()).position <= position:
        return
    number = copy.erasures().count + 1
    missed = tuple(
        envelope.id
        for commit, keys, _ in copy.entries(0, position)
        for envelope, key in zip(commit.envelopes, keys, strict=True)
        if key.secret != VOID and erasures.cover(envelope.id, commit.head.position)
    )
    if missed:
        scrubber.progress.begin(copy.name, number)
        copy.append([Erased(number=number, scope="episodes", events=missed)])
        scrubber.finish(copy.name)
        follow_source(scrubber, source, copy, position)  # Another erasure may have had the number.
