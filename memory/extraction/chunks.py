"""How a chunk differs from a message to an extractor."""

from collections.abc import Sequence

from ...graph.rows import ChunkRow, EpisodeRow
from ...graph.snapshot import Snapshot

_AUTHOR = "The author"


def chunk_leads(episodes: Sequence[EpisodeRow], now: Snapshot) -> dict[str, int]:
    chunks = now.having(ChunkRow, "episode", [episode.id for episode in episodes])
    return {chunk.episode: chunk.lead for chunk in chunks}


def as_read(chunk: EpisodeRow, lead: int, is_local: bool) -> EpisodeRow:
    """A page's "I" is not the user. The local reader would take its headings for a sentence, so it
    gets blanks, which keep the spans right."""
    return chunk._replace(
        text=" " * lead + chunk.text[lead:] if is_local else chunk.text,
        speaker=chunk.speaker or (_AUTHOR if chunk.role == "tool" else None),
    )
