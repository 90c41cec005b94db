"""An episode as a caller gives it, checked and turned into events."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Annotated, Any, NamedTuple, cast, get_args

from pydantic import AliasChoices, BeforeValidator, Field, JsonValue, WithJsonSchema

from ...events.claims import Category, Claim, Mode, Polarity, Role, as_logged, name_key
from ...events.commits import canonical_json
from ...events.types import ClaimsExtracted, EpisodeRecorded
from ...language.wording.claims import sentence_for
from ...runtime.errors import InvalidInput, TooLarge
from . import checks
from .bounded import Input
from .checks import check_text, located
from .moments import Time, is_bare_date, moment

CALLER = "caller"
"""Stands as the extractor of claims that came with their episode."""

_RECALL_TAG = re.compile(r"<(/?)recalled_memories(?:\s[^<>]*)?>", re.IGNORECASE)
_NAME_WORDS = 4


def _as_text(value: object) -> object:
    return canonical_json(value).decode() if isinstance(value, bool | int | float) else value


def _not_a_list(value: object) -> object:
    if isinstance(value, list):
        raise ValueError("Input should be a string. A list of messages goes to ingest_batch")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
"""A number or a boolean counts as its JSON spelling."""
GivenTime = Annotated[Any, WithJsonSchema({"type": "string", "examples": ["2026-03-05T14:30:00Z"]})]
"""Read by `moment`, which knows the zone."""


class ClaimInput(Input):
    subject: Text
    attribute: str
    value: Text | None = Field(None, description="May be left out only to end every value.")
    mode: Mode = "set"
    polarity: Polarity = "positive"
    text: str | None = Field(None, description="The claim as one sentence.")
    valid_from: GivenTime | None = None
    valid_to: GivenTime | None = None
    category: Category = "insight"
    entities: list[str] | None = Field(
        None, description="Names besides the subject. By default, a value that looks like one."
    )


class EpisodeInput(Input):
    text: Annotated[str, BeforeValidator(_not_a_list)] = Field(
        validation_alias=AliasChoices("text", "content"), description="May be sent as `content`."
    )
    at: GivenTime | None = Field(None, description="When it was said. The default is now.")
    speaker: Text | None = None
    role: Role | None = Field(None, description="user, unless the speaker is named after a role.")
    session: Text | None = None
    agent: Text | None = None
    id: Text | None = Field(None, description="With an id, a retry counts once.")
    metadata: dict[str, Any] | None = None
    claims: list[ClaimInput] | None = Field(None, description="If given, no extractor runs.")


class NewEpisode(NamedTuple):
    recorded: EpisodeRecorded
    claims: ClaimsExtracted | None
    """Present if no extractor is to run."""


def prepare(given: EpisodeInput, zone: tzinfo, now: datetime) -> NewEpisode:
    text = without_recall(check_text(given.text, "text", checks.MAX_TEXT_CHARS))
    at = moment(now.astimezone(zone) if given.at is None else given.at, "at", zone)
    speaker = _label(given.speaker, "speaker")
    named_role = speaker.lower() if speaker and speaker.lower() in get_args(Role) else "user"
    if given.id is not None and not check_text(given.id, "id").isprintable():
        raise InvalidInput("id must not hold line breaks or control characters.")
    recorded = EpisodeRecorded(
        episode=given.id or f"e{secrets.token_hex(8)}",
        text=text,
        at=at,
        speaker=speaker,
        role=given.role or cast(Role, named_role),
        session=_label(given.session, "session"),
        agent=_label(given.agent, "agent"),
        metadata=check_metadata(given.metadata or {}),
        fingerprint="",
    )
    claims = None if given.claims is None and text else _claims(given.claims or [], at, zone)
    # What the caller left to us stays out, so that a retry a minute later is the same request.
    # So do defaults, so that a field that a later version adds changes no stored fingerprint.
    content = recorded.model_dump(mode="json", exclude={"episode", "at"}, exclude_defaults=True)
    stated = list(map(_as_given, given.claims or (), claims or ()))
    request = [content, given.at and at.timestamp(), claims is None, stated]
    recorded = recorded.model_copy(update={"fingerprint": fingerprint(request)})
    if claims is None:
        return NewEpisode(recorded, None)
    extracted = ClaimsExtracted(
        episode=recorded.episode, attempt=1, extractor=CALLER, claims=tuple(map(as_logged, claims))
    )
    return NewEpisode(recorded, extracted)


def _as_given(given: ClaimInput, claim: Claim) -> dict[str, Any]:
    ours = {name for name in ("text", "entities") if getattr(given, name) is None}
    stated = claim.model_dump(mode="json", exclude=ours, exclude_defaults=True)
    if given.text == "":  # Stored fingerprints hold these words in place of an empty text.
        verb = "is not" if claim.polarity == "negative" else "is"
        verb = "has ended:" if claim.mode == "end" else verb
        attribute = claim.attribute.replace("_", " ")
        stated["text"] = f"{claim.subject}'s {attribute} {verb} {claim.value or 'all values'}."
    return stated


def fingerprint(content: object) -> str:
    return hashlib.sha256(canonical_json(content)).hexdigest()[:32]


def without_recall(text: str) -> str:
    """Drops what stands inside `<recalled_memories>` tags, lest memory feed on itself."""
    cuts: list[tuple[int, int]] = []
    opened: list[int] = []
    for tag in _RECALL_TAG.finditer(text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            start = opened.pop()
            while cuts and cuts[-1][0] > start:
                cuts.pop()
            cuts.append((start, tag.end()))
    if not cuts:
        return text
    edges = [0, *(edge for cut in cuts for edge in cut), len(text)]
    kept = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n".join(filter(None, kept))


def check_metadata(metadata: object) -> dict[str, Any]:
    if not isinstance(metadata, Mapping):
        raise InvalidInput("metadata must be an object.")
    pairs = checks.as_json(cast(object, metadata), "metadata")
    _check_depth(pairs, checks.MAX_METADATA_DEPTH)
    try:
        size = len(canonical_json(pairs))
    except UnicodeError:
        raise InvalidInput("metadata is not valid Unicode.") from None
    if size > checks.MAX_METADATA_BYTES:
        raise TooLarge(f"metadata has {size:,} bytes; the limit is {checks.MAX_METADATA_BYTES:,}.")
    return pairs


def _check_depth(value: JsonValue, depth_left: int) -> None:
    if depth_left < 0:
        raise TooLarge(f"metadata is nested more than {checks.MAX_METADATA_DEPTH} levels deep.")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, depth_left - 1)


def _label(text: str | None, name: str) -> str | None:
    return check_text(text, name).strip() if text and text.strip() else None


def _claims(given: list[ClaimInput], at: datetime, zone: tzinfo) -> tuple[Claim, ...]:
    if len(given) > checks.MAX_CLAIMS:
        raise TooLarge(f"claims has {len(given):,} items; the limit is {checks.MAX_CLAIMS:,}.")
    claims: list[Claim] = []
    for number, claim in enumerate(given):
        try:
            claims.append(checked_claim(claim, at, zone))
        except InvalidInput as error:
            raise located(error, f"claims[{number}]") from None
    return tuple(claims)


def checked_claim(given: ClaimInput, at: datetime, zone: tzinfo) -> Claim:
    subject = check_text(given.subject, "subject").strip()
    attribute = check_text(given.attribute, "attribute").strip()
    value = (given.value or "").strip()
    if value or given.mode != "end":
        check_text(value, "value", checks.MAX_CLAIM_CHARS)
    start: Time | None = given.valid_from
    end: Time | None = given.valid_to
    if given.mode == "end" and end is not None:
        if start is not None:
            raise InvalidInput("an `end` has one moment: give valid_from or valid_to, not both.")
        start, end = end, None
    if given.text:
        text = check_text(given.text, "text", checks.MAX_CLAIM_CHARS)
    else:
        text = sentence_for(subject, attribute, value, given.mode, given.polarity)
    looks_like_a_name = value[:1].isupper() and len(value.split()) <= _NAME_WORDS
    names = [value] if looks_like_a_name and len(value) <= checks.MAX_NAME_CHARS else []
    claim = Claim(
        subject=subject,
        attribute=attribute,
        value=value,
        mode=given.mode,
        polarity=given.polarity,
        category=given.category,
        text=text,
        entities=tuple(
            check_text(name, "an entity")
            for name in (names if given.entities is None else given.entities)
        ),
        valid_from=None if start is None else moment(start, "valid_from", zone),
        valid_from_precision="day" if start is not None and is_bare_date(start) else None,
        valid_to=None if end is None else moment(end, "valid_to", zone),
        valid_to_precision="day" if end is not None and is_bare_date(end) else None,
    )
    if fault := fault_in(claim, at):
        raise InvalidInput(fault)
    return claim


def fault_in(claim: Claim, at: datetime) -> str | None:
    """Why a claim cannot go on a timeline, whoever made it."""
    if not name_key(claim.subject) or not name_key(claim.attribute):
        return "a claim needs a subject and an attribute."
    if not name_key(claim.value) and claim.mode != "end":
        return "only an `end` may have no value."
    if claim.valid_to is not None and claim.valid_to <= (start := claim.valid_from or at):
        since = "valid_from" if claim.valid_from else "the episode's time, which is its start"
        return (
            f"valid_to ({claim.valid_to.isoformat()}) is not after {since} ({start.isoformat()})."
        )
    return None
