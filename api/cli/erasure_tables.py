"""Erasures as a person reads them."""

from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from ...memory.erasure import results
from .layout import Part, excerpt, rows_or, table, when


def parts(result: BaseModel) -> Iterable[Part] | None:
    match result:
        case results.Erasure():
            return _erasure(result)
        case results.Erasures():
            headings = ("Position", "Recorded", "Of", "Episodes", "Key", "Scrubbed")
            return rows_or("No erasures.", headings, list(map(_row, result.erasures)))
        case _:
            return None


def _erasure(erasure: results.Erasure) -> Iterator[Part]:
    counts = {"episodes": len(erasure.episodes), "facts": erasure.facts}
    counts |= {"records": erasure.records, "edits": erasure.edits, "events in all": erasure.events}
    if erasure.events:
        done = "It would erase" if erasure.dry_run else f"Erased at position {erasure.position}"
        yield f"{done}. " + ", ".join(f"{name}: {n:,}" for name, n in counts.items()).capitalize()
    for label, names in (
        ("Names looked for", erasure.names),
        ("Extracted again", erasure.extracted_again),
        ("Also in the copies", erasure.copies),
    ):
        if names:
            yield excerpt(f"{label}: {', '.join(names)}")
    if erasure.excerpts:
        rows = [(e.id, when(e.at), e.speaker or "", e.text) for e in erasure.excerpts]
        yield table(("Episode", "Said", "By", "Text"), rows)
        if hidden := len(erasure.episodes) - len(rows):
            yield f"and {hidden:,} more; --json lists their ids"


def _row(erasure: results.PastErasure) -> tuple[str, ...]:
    episodes = "all" if erasure.scope == "namespace" else excerpt(", ".join(erasure.episodes))
    scrubbed = "yes" if erasure.scrubbed else "not yet"
    recorded = when(erasure.recorded_at)
    return str(erasure.position), recorded, erasure.scope, episodes, erasure.api_key or "", scrubbed
