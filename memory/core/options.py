"""What operators choose for one namespace, or for the organisation. Each change is an event."""

import json
import secrets
from collections.abc import Mapping

from pydantic import Field, JsonValue

from ...events.claims import Frozen
from ...events.log import RESERVED
from ...events.types import OptionChanged
from ...graph.rows import OptionRow
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput, TooLarge
from .checks import MAX_CLAIM_CHARS, check_text, parse
from .home import Home
from .namespace import Namespace

_MAX_BUCKETS = 50


class Options(Frozen):
    steering: str = Field("", description="Instructions for a model that extracts.")
    dreaming: bool = Field(True, description="If false, no dream runs here.")
    buckets: dict[str, str] = Field(
        default_factory=dict, description="A profile's topics: names with their descriptions."
    )


class Configured(Options):
    position: int


def options_at(snapshot: Snapshot) -> Configured:
    chosen = {row.name: json.loads(row.value) for row in snapshot.select(OptionRow)}
    return Configured(position=snapshot.position, **chosen)


def organisation_options(home: Home) -> Configured:
    """Read from the log, as the reserved namespace is never projected."""
    position = home.log.head(RESERVED).position
    chosen = {
        event.name: event.value
        for entry in home.journal.read(RESERVED, 0, position)
        for event in entry.events
        if isinstance(event, OptionChanged)
    }
    return parse(Configured, {"position": position, **chosen})


def change(namespace: Namespace, changes: Mapping[str, object]) -> None:
    options = parse(Options, changes)
    if namespace.name == RESERVED and set(changes) - {"steering"}:
        raise InvalidInput("The organisation has steering only; the rest is set per namespace.")
    if options.steering.strip():
        check_text(options.steering, "steering", MAX_CLAIM_CHARS)
    if len(options.buckets) > _MAX_BUCKETS:
        raise TooLarge(f"A namespace has up to {_MAX_BUCKETS} buckets.")
    for name, description in options.buckets.items():
        check_text(name, "a bucket's name")
        check_text(description, "a bucket's description", MAX_CLAIM_CHARS)
    values: dict[str, JsonValue] = options.model_dump(exclude_unset=True)
    events = [
        OptionChanged(change=secrets.token_hex(8), name=name, value=value)
        for name, value in values.items()
    ]
    namespace.append(events)
