"""The labels of episodes to which a search or a profile is held."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from ..core.checks import check_label
from ..core.episodes import check_metadata


@dataclass(frozen=True)
class Labels:
    agent: str | None
    session: str | None
    metadata: Mapping[str, JsonValue]
    # As a search's `Scope`, it leaves out nothing else.
    as_of = 0
    ended = scheduled = True
    category = entity = None


def checked_labels(agent: object, session: object, metadata: object) -> Labels:
    return Labels(
        _label(agent, "agent"), _label(session, "session"), check_metadata(metadata or {})
    )


def _label(given: object, name: str) -> str | None:
    return given if isinstance(given, str | None) else check_label(given, name)
