"""The erasures that a namespace has had."""

from ...events.erasure import Erased, erasure_event_id
from ...events.times import from_micros
from ..core.namespace import Namespace
from .progress import Ledger
from .results import Erasures, PastErasure


def erasures(namespace: Namespace, limit: int) -> Erasures:
    journal = namespace.home.journal
    head, count = journal.log.head(namespace.name), journal.erasures(namespace.name).count
    numbers = range(count, max(count - limit, 0), -1)
    positions = journal.log.positions(namespace.name, list(map(erasure_event_id, numbers)))
    scrubbed = Ledger(namespace.home.folder).scrubbed(namespace.name)
    listed = [
        PastErasure(
            position=position,
            recorded_at=from_micros(entry.commit.head.recorded_at),
            api_key=entry.commit.api_key,
            scope=event.scope,
            episodes=[each[8:] for each in event.events if each.startswith("episode:")],
            scrubbed=event.number <= scrubbed,
        )
        for position in sorted(positions.values(), reverse=True)
        for entry in journal.read(namespace.name, position - 1, position)
        for event in entry.events
        if isinstance(event, Erased)
    ]
    return Erasures(position=head.position, erasures=listed)
