"""Which slot, and which lanes in it, a claim bears on."""

import hashlib
from datetime import datetime

from ..events.claims import Claim, attribute_key, name_key
from ..events.times import to_micros
from ..events.types import claim_id
from ..graph.rows import FOREVER, ClaimRow, EpisodeRow, RedirectRow
from .rules import is_set


def claim_row(claim: Claim, episode: EpisodeRow, attempt: int, number: int) -> ClaimRow:
    """The row of a claim that is yet to be routed."""
    happened, (span_start, span_end) = claim.happened, claim.span or (None, None)
    return ClaimRow(
        id=claim_id(episode.id, attempt, number),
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
        mode="join" if claim.joins and claim.mode == "add" else claim.mode,
        polarity=claim.polarity,
        subject=claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        category=claim.category,
        text=claim.text,
        entities=entity_lines(claim),
        start_precision=claim.valid_from_precision,
        end_precision=claim.valid_to_precision,
        happened_from=_micros(happened and happened.start),
        happened_to=FOREVER if claim.calls_off else _micros(happened and happened.end),
        happened_precision=happened and happened.precision,
        span_start=span_start,
        span_end=span_end,
        attempt=attempt,
        attribute_key=attribute_key(claim.attribute),
        own_lane="",
    )


def entity_lines(claim: Claim) -> str:
    names = {name_key(name): " ".join(name.split()) for name in (claim.subject, *claim.entities)}
    return "\n".join(filter(None, names.values()))


def attribute_redirect(key: str) -> str:
    """The key under which an attribute's redirect is kept, apart from those of lanes."""
    return f"attribute:{key}"


def end_all_lane(slot: str) -> str:
    """The value lane of the claims that end every value of a slot."""
    return _hashed(slot, "", "")


def undated_lane(claim: ClaimRow) -> str:
    """The value lane that a filed claim would have with no occasion, where ends of plans lie."""
    return _hashed(claim.slot, name_key(claim.value), "")


def slot_id(entity: str, attribute: str) -> str:
    return _hashed(entity, attribute)


def by_name(claim: ClaimRow, entity: str, attribute: str) -> ClaimRow:
    """The claim, filed under the keys that its subject and its attribute have merged into."""
    slot = slot_id(entity, attribute)
    occasion = "" if claim.happened_from is None or not claim.value else str(claim.happened_from)
    lane = _hashed(slot, name_key(claim.value), occasion)
    is_addition = claim.mode in ("add", "join") and claim.polarity == "positive"
    return claim._replace(
        slot=slot, set_lane=None if is_addition else slot, value_lane=lane, own_lane=lane
    )


def redirected(claim: ClaimRow, redirect: RedirectRow | None) -> ClaimRow:
    """A merged fact's claims, and later ones in its words, count for the fact that it joined."""
    if redirect is None or (is_set(claim) and claim.slot != redirect.slot):
        return claim
    set_lane = claim.set_lane and redirect.slot
    return claim._replace(slot=redirect.slot, set_lane=set_lane, value_lane=redirect.target)


def set_aside(claim: ClaimRow) -> ClaimRow:
    return claim._replace(slot="", set_lane=None, value_lane="", own_lane="")


def _hashed(*keys: str) -> str:
    # Hashed because values are long and stores cap their index keys. A key holds no line break.
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:24]


def _micros(moment: datetime | None) -> int | None:
    return None if moment is None else to_micros(moment)
