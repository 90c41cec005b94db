"""One hash of what is believed, free of the namespace's name, positions and record times.

It is part of the stored format (docs/format.md), so it names its fields: rows may change shape.
"""

import hashlib
from collections.abc import Iterator
from operator import attrgetter

from ...events.commits import canonical_json
from ..records import values_of
from ..rows import FOREVER, AliasRow, DoubtedRow, FactRow, LinkRow, MentionRow, RecordRow, SourceRow
from ..snapshot import Snapshot

_fact = attrgetter(
    *("id", "text", "subject", "attribute", "value", "polarity", "category", "role"),
    *("valid_from", "valid_from_precision", "valid_to", "valid_to_precision", "ended_by"),
    *("happened_from", "happened_to", "happened_precision"),
)


def digest(snapshot: Snapshot) -> str:
    total = hashlib.sha256()
    for line in sorted(map(canonical_json, _beliefs(snapshot))):
        total.update(line + b"\n")
    return total.hexdigest()


def _beliefs(snapshot: Snapshot) -> Iterator[tuple[object, ...]]:
    for fact in snapshot.select(FactRow):
        yield "fact", *_fact(fact), bool(fact.inferred), bool(fact.pinned)
    stated: set[str] = set()
    for source in snapshot.select(SourceRow):
        stated.add(source.claim)
        yield "source", source.fact, source.claim, source.episode
    for link in snapshot.select(LinkRow):
        if stated >= {link.claim, link.target}:
            yield "edge", link.claim, link.kind, link.target
    for doubt in snapshot.select(DoubtedRow):
        yield "doubt", doubt.fact, doubt.episode
    for mention in snapshot.select(MentionRow):
        yield "mention", mention.fact, mention.name
    for alias in snapshot.select(AliasRow):
        yield "alias", alias.name, alias.entity
    for record in snapshot.select(RecordRow):
        ends = None if record.ends == FOREVER else record.ends
        yield "record", record.record, record.starts, ends, values_of(record)
