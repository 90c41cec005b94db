"""From claims to their facts."""

from collections.abc import Collection

from .rows import SourceRow
from .snapshot import Rows


def first_sources(rows: Rows, claims: Collection[str]) -> dict[str, SourceRow]:
    """Each claim as a source of its fact. A value that was interrupted has later facts too."""
    sources = rows.having(SourceRow, "claim", claims)
    latest_first = sorted(sources, key=lambda s: (len(s.fact), s.fact), reverse=True)
    return {source.claim: source for source in latest_first}


def first_facts(rows: Rows, claims: Collection[str]) -> dict[str, str]:
    return {claim: source.fact for claim, source in first_sources(rows, claims).items()}
