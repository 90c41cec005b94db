"""How a chunk differs from a message to an extractor."""

from collections.abc import Sequence
from dataclasses import replace

from ...graph.rows import ChunkRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...language.extraction import Extraction

_AUTHOR = "The author"


def chunk_leads(episodes: Sequence[EpisodeRow], now: Snapshot) -> dict[str, int]:
    chunks = now.having(ChunkRow, "episode", [episode.id for episode in episodes])
    return {chunk.episode: chunk.lead for chunk in chunks}


def as_read(chunk: EpisodeRow, lead: int, by_rules: bool) -> EpisodeRow:
    """A page's "I" is not the user. Rules would take its headings for a sentence, so they get
    blanks, which keep the spans right."""
    return chunk._replace(
        text=" " * lead + chunk.text[lead:] if by_rules else chunk.text,
        speaker=chunk.speaker or (_AUTHOR if chunk.role == "tool" else None),
    )


def without_echoes(found: Extraction) -> Extraction:
    """Words that were not understood are kept as "Speaker: words". Documents are full of
    captions and fragments, which search finds in their chunks anyway."""
    claims = (claim for claim in found.claims if not claim.text.startswith(f"{claim.subject}: "))
    return replace(found, claims=tuple(claims))
