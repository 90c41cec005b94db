"""Other slots under which the same thing may have been filed, which a new value closes too."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ...events.claims import Claim
from .attributes import ATTRIBUTES, PROJECT_WIDE
from .nouns import apposed_name, entity_of, head_size, is_name
from .reading import Discourse
from .syntax import Clause
from .tokens import implied, words

_SlotName = tuple[str, str]


def equivalent_endings(
    claim: Claim, clause: Clause, changed: bool, context: Discourse, at: datetime
) -> Iterator[Claim]:
    """`changed` says that the words tell of a change, and so of an earlier value."""
    if claim.mode != "set" or claim.valid_to or context.addressee:
        return
    own = claim.subject, claim.attribute
    owners = _other_owners(claim, clause, changed, context)
    timed = [own, *owners] if changed else [own]
    slots = owners + [(who, other) for who, name in timed for other in _other_times(name, changed)]
    # An ending at the start of today would miss what was said this morning.
    today = claim.valid_from is not None and timedelta() <= at - claim.valid_from < timedelta(1)
    start = {"valid_from": None, "valid_from_precision": None} if today else {}
    for subject, attribute in slots:
        ending = {"subject": subject, "attribute": attribute, "mode": "end", "value": ""}
        yield claim.model_copy(update=ending | start)


def _other_owners(
    claim: Claim, clause: Clause, changed: bool, context: Discourse
) -> list[_SlotName]:
    """ "The gate code" is the speaker's too. "My gate code" is everyone's only if it changed."""
    subject, attribute, mine = claim.subject, claim.attribute, f"{context.speaker}'s "
    if name := apposed_name(clause.subject):
        nouns = [token for token in clause.subject[: -len(name)] if token.word != "my"]
        relative = entity_of([implied("my", name[0]), *nouns], context)
        return [(relative, attribute)] if changed and subject == name[0].text else []
    if subject == context.speaker:
        spoken = not {"my", "our", attribute.split()[0]}.isdisjoint(words(clause.tokens))
        return _ownerless(attribute) if changed and spoken and "#" not in attribute else []
    if subject.startswith(mine):
        return [(subject.removeprefix(mine), attribute)] if changed else []
    named = any(token.proper and token.text in subject.split() for token in clause.tokens)
    person = is_name(clause.subject, context) and attribute in ("home", "employer", "job", "age")
    if person or "project" in words(clause.tokens) or not subject.replace(" ", "").isalnum():
        return []
    if subject.lower() in (attribute, "project"):
        return [(context.speaker, attribute)] if changed and attribute != "lead" else []
    if named and not changed:
        return []
    if attribute in ("location", "status", "port", "weight") or "#" in attribute:
        return [(mine + subject, attribute)] if changed or attribute == "location" else []
    return [(context.speaker, f"{subject.lower()} {attribute}")]


def _ownerless(attribute: str) -> list[_SlotName]:
    said = attribute.split()
    size = head_size(said)
    head, thing = " ".join(said[-size:]), " ".join(said[:-size])
    known = ATTRIBUTES.get(head)
    if thing:
        is_personal = said[0] == "favourite" or head in ("duration", "frequency")
        return [] if is_personal else [(thing, head)]
    if known and known.category != "project":
        return []  # "The manager" need not be mine.
    return [("project" if head in PROJECT_WIDE else head, head)] if known else []


def _other_times(attribute: str, changed: bool) -> list[str]:
    """ "Friday at 3" replaces a day and an hour. Either alone replaces it only as a change."""
    thing, _, aspect = attribute.rpartition(" ")
    others = ["date", "time"] if aspect == "schedule" else []
    if changed and aspect in ("date", "time"):
        others = ["schedule", "deadline"] if aspect == "date" else ["schedule"]
    return [f"{thing} {other}".strip() for other in others]
