"""Facts in the product's shapes."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, cast

from ....results import Fact
from ..traces import Traced

Json = dict[str, Any]

RELATIONS = {
    "supersedes": "updates",
    "extends": "extends",
    "contradicts": "contradicts",
    "derived_from": "derives",
}
_CONFIDENCE = 1.0
"""A fact is believed or it is not."""
_SCORE_TO_SIMILARITY = 0.8
"""Search answers from a score of 0.5. This lifts that past the 0.55 which plugins ask for."""


def similarity(score: float) -> float:
    return round(score**_SCORE_TO_SIMILARITY, 4)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S")


def brief(fact: Fact) -> Json:
    return {
        "id": fact.id,
        "content": fact.text,
        "category": fact.category,
        "confidence": _CONFIDENCE,
    }


def dated(traced: Traced) -> Json:
    return brief(traced.fact) | {
        "document_date": traced.episode.at.date().isoformat(),
        "event_date": _event_date(traced),
        "version": traced.version,
        "is_current": traced.holds_now,
    }


def entry(traced: Traced) -> Json:
    """One of a history."""
    more = {"superseded_by": traced.fact.superseded_by, "created_at": stamp(traced.recorded_at)}
    return dated(traced) | more


def hit(traced: Traced, score: float, include_source: bool) -> Json:
    newer = [("supersedes", traced.successor)] if traced.successor else []
    relations = [
        {
            "relation": RELATIONS[kind],
            "context": context(traced.fact),
            "related_content": other.text,
            "related_id": other.id,
        }
        for kind, other in (*traced.links, *newer)
    ]
    source = {"source_chunk": traced.episode.text} if include_source else {}
    labels = {"source_session": traced.fact.session or "", "agent_id": traced.fact.agent or ""}
    return (
        dated(traced) | labels | source | {"similarity": similarity(score), "relations": relations}
    )


def context(fact: Fact) -> str:
    return f"{fact.subject}: {fact.attribute.replace('_', ' ')}"


def _event_date(traced: Traced) -> str | None:
    fact = traced.fact
    if imported := _as_imported(traced).get("event_date"):
        return str(imported)
    if fact.happened:
        return fact.happened.start.date().isoformat()
    return fact.valid_from.date().isoformat() if fact.valid_from_precision else None


def _as_imported(traced: Traced) -> Mapping[str, Any]:
    """What an import kept of the product's own row."""
    kept = traced.episode.metadata.get("memories")
    row = kept.get(traced.fact.id.partition(".")[0]) if isinstance(kept, dict) else None
    return cast(Mapping[str, Any], row) if isinstance(row, dict) else {}
