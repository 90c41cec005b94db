"""Where a chunk comes from, as a hit cites it."""

from collections import defaultdict
from collections.abc import Iterable

from ...events.times import from_micros
from ...graph.rows import FOREVER, ChunkRow, DocumentRow, EpisodeRow
from ...graph.snapshot import Snapshot
from ...language.readers.chunks import TRAIL
from .results import ChunkPlace, Citation, Episode


def body_of(episode: Episode) -> str:
    """The text, without the line in which a chunk has its title and headings."""
    has_trail = episode.citation and (episode.citation.title or episode.citation.headings)
    return episode.text.partition("\n")[2] if has_trail else episode.text


def place_of(chunk: ChunkRow, text: str) -> ChunkPlace:
    names = text[: chunk.lead].rstrip("\n").split(TRAIL)
    headings = names[-chunk.depth :] if chunk.depth else []
    return ChunkPlace(headings=headings, page=chunk.page, row=chunk.row, second=chunk.second)


def citations(now: Snapshot, episodes: Iterable[EpisodeRow]) -> dict[str, Citation]:
    """Of those that are chunks, each by the last version that had it."""
    rows = {row.id: row for row in episodes if row.document}
    if not (chunks := now.having(ChunkRow, "episode", rows)):
        return {}
    ids = {row.document or "" for row in rows.values()}
    since = min(_ends(row) for row in rows.values())
    versions: dict[str | None, list[DocumentRow]] = defaultdict(list)
    for row in now.select(DocumentRow, ("id", "in", ids), ("ends", ">=", since), order=("ends",)):
        versions[row.id].append(row)
    cited: dict[str, Citation] = {}
    for chunk in chunks:
        episode = rows[chunk.episode]
        if having := [each for each in versions[episode.document] if each.ends >= _ends(episode)]:
            cited[episode.id] = _citation(chunk, episode, having[0])
    return cited


def spots_of(place: ChunkPlace) -> list[str]:
    spots = [f"page {place.page}"] * bool(place.page) + [f"row {place.row}"] * bool(place.row)
    return spots if place.second is None else [*spots, f"at {_clock(place.second)}"]


def _ends(episode: EpisodeRow) -> int:
    return FOREVER if episode.valid_to is None else episode.valid_to


def _citation(chunk: ChunkRow, episode: EpisodeRow, version: DocumentRow) -> Citation:
    place = place_of(chunk, episode.text)
    trail = episode.text[: chunk.lead].strip()
    return Citation(
        **vars(place),
        title=version.title,
        name=version.name,
        url=version.url,
        label=", ".join((trail or version.url or version.id, *spots_of(place))),
        valid_to=None if episode.valid_to is None else from_micros(episode.valid_to),
    )


def _clock(second: int) -> str:
    hours, minutes = divmod(second // 60, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{second % 60:02}"
