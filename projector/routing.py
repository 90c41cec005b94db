"""Routing: which slot, and which lanes in it, a claim bears on."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from ..events.claims import Claim, name_key
from ..events.times import to_micros
from ..graph.aliases import entity_keys
from ..graph.rows import ClaimRow, EpisodeRow
from ..graph.snapshot import Rows


def claim_row(identity: str, number: int, claim: Claim, episode: EpisodeRow) -> ClaimRow:
    """The row of a claim that is yet to be routed."""
    happened, (span_start, span_end) = claim.happened, claim.span or (None, None)
    names = {name_key(name): " ".join(name.split()) for name in (claim.subject, *claim.entities)}
    return ClaimRow(
        id=identity,
        episode=episode.id,
        subject_key=name_key(claim.subject),
        slot="",
        set_lane=None,
        value_lane="",
        start=to_micros(claim.valid_from) if claim.valid_from else episode.at,
        end=_micros(claim.valid_to),
        said=episode.at,
        arrival=episode.arrival,
        number=number,
        role=episode.role,
        mode=claim.mode,
        polarity=claim.polarity,
        subject=claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        category=claim.category,
        text=claim.text,
        entities="\n".join(filter(None, names.values())),
        start_precision=claim.valid_from_precision,
        end_precision=claim.valid_to_precision,
        happened_from=_micros(happened and happened.start),
        happened_to=_micros(happened and happened.end),
        happened_precision=happened and happened.precision,
        span_start=span_start,
        span_end=span_end,
        attempt=1,
        attribute_key="",
        own_lane="",
    )


def route(rows: Rows, claims: Sequence[ClaimRow]) -> list[ClaimRow]:
    """The claims, filed under the entities that their subjects name."""
    entities = entity_keys(rows, {claim.subject_key for claim in claims})
    return [_routed(claim, entities[claim.subject_key]) for claim in claims]


def end_all_lane(slot: str) -> str:
    """The value lane of the claims that end every value of a slot."""
    return _hashed(slot, "", "")


def _routed(claim: ClaimRow, entity: str) -> ClaimRow:
    slot = _hashed(entity, name_key(claim.attribute.replace("_", " ")))
    occasion = "" if claim.happened_from is None or not claim.value else str(claim.happened_from)
    is_addition = claim.mode == "add" and claim.polarity == "positive"
    return claim._replace(
        slot=slot,
        set_lane=None if is_addition else slot,
        value_lane=_hashed(slot, name_key(claim.value), occasion),
    )


def _hashed(*keys: str) -> str:
    # Hashed because values are long and stores cap their index keys. A key holds no line break.
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:24]


def _micros(moment: datetime | None) -> int | None:
    return None if moment is None else to_micros(moment)
