"""The labels of episodes to which a search or a profile is held."""

from ...search.options import SearchFilter
from ..core.checks import check_label
from ..core.episodes import check_metadata


def checked_labels(agent: object, session: object, metadata: object) -> SearchFilter:
    agent, session = _label(agent, "agent"), _label(session, "session")
    return SearchFilter(agent=agent, session=session, metadata=check_metadata(metadata or {}))


def _label(given: object, name: str) -> str | None:
    return given if isinstance(given, str | None) else check_label(given, name)
