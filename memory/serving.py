# pyright: reportPrivateUsage=false
"""What our own servers need of a `Memory`, beyond its methods and under the same keys."""

from threading import Event
from typing import NamedTuple

from ..events.api_keys import KeyRole
from ..events.claims import Usage
from ..runtime import children
from .access.roles import Need, check, needs
from .facade.handle import Handle
from .operations.health import Health, health


class Metrics(NamedTuple):
    """All but `health` count what this process has committed since it opened the home."""

    health: Health
    extractions_done: int
    extractions_failed: int
    dreams: int
    tokens: Usage


def requires_key(memory: Handle, *, cached: bool = False) -> bool:
    """Whether a key was ever made here. From then on a door must ask its callers for one.
    `cached` answers from the last look at the log, for when it is down."""
    return memory._keyring.has_seen_a_key or (not cached and bool(memory._keyring.held()))


def key_name(memory: Handle) -> str | None:
    return memory._key.name if memory._key else None


@needs("read")
def check_role(memory: Handle, role: KeyRole) -> None:
    """Lets a door refuse before a long upload."""
    check(memory._key, Need(role), memory.namespace)


@needs("operate", everywhere=True)
def metrics(memory: Handle) -> Metrics:
    report, counts = health(memory._engine, memory._engine.census), memory._engine.tallies.read()
    return Metrics(
        health=report,
        extractions_done=counts["claims_extracted"],
        extractions_failed=counts["extraction_failed"],
        dreams=counts["dream_recorded"],
        tokens=Usage(**{kind: counts[kind] for kind in Usage.model_fields}),
    )


@needs("operate", everywhere=True)
def dream_nightly(memory: Handle, until: Event) -> None:
    """Dreams in every namespace each night; once, however many processes do."""
    from .dreams import nightly

    nightly.dream_nightly(memory._engine, memory._engine.dreamer, until)


@needs("admin", everywhere=True)
def follow_erasures(memory: Handle, until: Event) -> None:
    """Keeps this home scrubbed of what is erased through other homes."""
    memory._engine.scrubber.follow(until)


@needs("admin", everywhere=True)
def wind_down(memory: Handle) -> None:
    """Prepares a quick `close`: background extraction ends at its next commit, and the rest stays
    pending for the next process. Calls are still answered, but `ready` says no."""
    memory._engine.wind_down()


def end_queries() -> None:
    """Ends all SQL and embedded Cypher in this process, for good."""
    children.end_all()
