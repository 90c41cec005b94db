"""Findings to claims: polarity, time, sentence, names, source span, and what they close."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from ...events.claims import Claim, name_key
from ..dates.intervals import validity
from ..english.classes import PRONOUNS
from ..english.sentences import undotted
from ..english.words import word_set
from ..extraction import Utterance
from .lexicon.attributes import ATTRIBUTES, PROJECT_WIDE
from .rules.findings import Discourse, Finding
from .rules.nouns import (
    apposed_name,
    entity_of,
    head_size,
    is_identified,
    is_name,
    names_in,
    value_of,
)
from .syntax.clauses import Clause
from .syntax.statements import Statement
from .third_person import sentence, with_gloss
from .times import Timing, place
from .tokens import (
    Token,
    Tokens,
    dates_of,
    implied,
    is_number,
    mentions,
    phrase_at,
    span_of,
    spell,
    words,
)

_LOOKING_BACK = word_set(
    """when_i_was when_we_were as_a_kid as_a_child as_a_teenager as_a_student back_then back_when
    growing_up years_ago long_ago ages_ago at_the_time originally first once after_college
    after_university after_uni after_school for_college for_uni for_university in_my_twenties
    in_college at_university for_a_while years_back"""
)
_CONTRASTS = word_set("instead_of rather_than up_from down_from")
ON_RECORD = PROJECT_WIDE | word_set("manager owner assignee contact employer home port version")
_CORRECTING = word_set("sorry oops no_wait wait_no i_mean i_meant sorry_i_meant make_that")
_REPORT = re.compile(r"\b(?!He|She|They|It|We|You)([A-Z][a-z]+) (?:said|says|wrote|texted)[:, ]*$")
_UNBOUND = PRONOUNS - {"i", "we", "you"}
_SlotName = tuple[str, str]


def claims_of(
    finding: Finding, statement: Statement, clause: Clause, context: Discourse, utterance: Utterance
) -> Iterator[Claim]:
    spoken = [*statement.lead, *clause.tokens]
    negative = clause.verb.negated != finding.denies
    if finding.mode == "end" and negative and clause.verb.negated and not clause.has_ceased:
        return
    finding = _with_final_mode(finding, clause, utterance)
    is_aside = finding.aspect == "aside"
    timing = (
        Timing(finding.mode) if is_aside else _timing(finding, clause, spoken, context, utterance)
    )
    if timing.mode != "end" and (finding.mode == "end" or not finding.value):
        return
    kept = [*finding.wording] if is_aside else [*statement.lead, *_own_words(finding, clause)]
    if finding.gloss and not (timing.aside or negative or timing.mode == "end"):
        ahead = timing.start is not None and timing.start.start > utterance.at
        kept = with_gloss(kept, finding, clause, ahead=ahead)
    dated = timing.happened is not None or bool(dates_of(finding.value_tokens))
    text = sentence(kept, context, dated=dated)
    names_its_slot = words(clause.subject) == ["they"] and finding.subject.lower() != "they"
    if _is_unbound(clause.subject) and not names_its_slot:
        finding = replace(finding, subject=context.speaker, attribute="said", value=text)
        text = text if context.speaker in text else f"{context.speaker}: {text}"
        timing = Timing("add", happened=timing.happened)
    elif finding.subject == context.speaker and context.speaker not in text:
        text = f"{context.speaker}: {text}"
    elif clause.is_occurrence and not timing.happened and timing.mode == "add":
        finding = _told_apart(finding, clause, utterance)
    claim = Claim(
        subject=_spelt(finding.subject, context),
        attribute=f"{timing.aside} {finding.attribute}".strip(),
        value=undotted(finding.value),
        mode=timing.mode,
        polarity="negative" if negative and timing.mode != "end" else "positive",
        category=finding.category,
        text=text,
        entities=_entities([finding.subject, *finding.related], kept, context, clause.subject),
        **validity(timing.start, timing.end),
        happened=timing.happened,
        span=span_of(spoken),
    )
    called_off = negative and timing.aside == "planned" and clause.is_called_off
    if called_off or (clause.verb.used_to and not negative and timing.aside):
        ending = {"attribute": finding.attribute, "mode": "end", "polarity": "positive"}
        yield claim.model_copy(update=ending)
    yield claim


def _is_unbound(subject: Tokens) -> bool:
    word = subject[0].word
    return word in ("his", "her", "their", "its") or (word in _UNBOUND and len(subject) == 1)


def corrected(claim: Claim, tokens: Tokens, context: Discourse) -> Claim | None:
    """The claim as "no wait, Bergen" or "sorry, 1243" puts it right."""
    size = phrase_at([token for token in tokens if token.is_word], 0, _CORRECTING)
    new = [token for token in tokens if token.is_word][size:]
    if not size or not new or claim.mode != "set" or claim.value not in claim.text:
        return None
    figure = len(new) <= 2 and is_number(new[0]) and claim.value[0].isdigit()
    # After a mere "sorry", a name is more likely the listener's.
    name = size > 1 and all(token.proper for token in new) and claim.value[0].isupper()
    if not (figure or name) or claim.span is None:
        return None
    value = spell(new)
    kept = [entity for entity in claim.entities if entity != claim.value]
    return claim.model_copy(
        update={
            "value": value,
            "text": value.join(claim.text.rsplit(claim.value, 1)),
            "entities": _entities(kept, new, context),
            "span": (claim.span[0], new[-1].end),
        }
    )


def quotations(text: str, borrowed: list[tuple[int, int]]) -> Iterator[Claim]:
    """What a named person is reported to say is a fact about them, in their words."""
    for start, end in borrowed:
        if end - start < 300 and (lead := _REPORT.search(text, max(0, start - 60), start)):
            said, name = text[lead.start(1) : end].rstrip("."), lead[1]
            yield Claim(
                subject=name,
                attribute="said",
                value=said,
                mode="add",
                category="insight",
                text=said,
                entities=(name,),
                span=(lead.start(1), end),
            )


def as_written(tokens: Tokens, attribute: str, context: Discourse, utterance: Utterance) -> Claim:
    """Words in any language, kept as the speaker's statement."""
    said = " ".join(utterance.text[slice(*span_of(tokens))].split()).strip(" ,;:.!-")
    ends = (date.period for date in dates_of(tokens) if date.relation == "until")
    until = next((period for period in ends if period.end > utterance.at), None)
    return Claim(
        subject=context.speaker,
        attribute=attribute,
        value=said,
        mode="add",
        category="preference" if attribute == "instruction" else "insight",
        text=f"{context.speaker}: {said}",
        entities=_entities([context.speaker], tokens, context),
        **validity(None, until),
        span=span_of(tokens),
    )


def _with_final_mode(finding: Finding, clause: Clause, utterance: Utterance) -> Finding:
    """Only a plain, unqualified statement may replace another."""
    is_plan = finding.aspect == "change" and clause.verb.progressive
    if clause.has_ceased and finding.mode != "end" and not is_plan:
        return replace(finding, mode="end", value="" if "#" in finding.attribute else finding.value)
    if clause.verb.negated and finding.mode != "end" and not is_identified(clause.subject):
        return replace(finding, attribute=f"not {finding.attribute}", mode="add")
    # An assistant's explanations are full of "the height is 6".
    on_record = finding.subject == utterance.addressee or finding.attribute in ON_RECORD
    explains = utterance.role == "assistant" and not on_record
    unsure = clause.verb.negated or clause.is_additional or clause.qualified or explains
    return replace(finding, mode="add") if finding.mode == "set" and unsure else finding


def _timing(
    finding: Finding, clause: Clause, spoken: Tokens, context: Discourse, utterance: Utterance
) -> Timing:
    taken = {id(token.date) for token in (*finding.value_tokens, *finding.omit)}
    if clause.verb.tense == "present":
        taken |= {id(token.date) for token in clause.subject}
    dates = [date for date in dates_of(spoken) if id(date) not in taken]
    changed = context.changes.get((finding.subject, finding.attribute))
    if changed and not dates and finding.mode == "set" and clause.verb.tense == "present":
        dates = [replace(changed, relation="since")]
    recalled = clause.verb.tense == "past" and not dates and mentions(spoken, _LOOKING_BACK)
    return place(finding, clause, dates, utterance.at, recalled=recalled)


def _own_words(finding: Finding, clause: Clause) -> list[Token]:
    """The clause without the value that it replaces."""
    tokens = [token for token in finding.wording or clause.tokens if token not in finding.omit]
    if again := clause.again:
        earlier = (i for i, token in enumerate(tokens, 1) if token.start < again.start)
        tokens.insert(max(earlier, default=len(tokens)), again)
    if finding.aspect != "event":
        for index in range(len(tokens)):
            if phrase_at(tokens, index, _CONTRASTS, 2) and (old := value_of(tokens[index + 2 :])):
                return [*tokens[:index], *tokens[tokens.index(old[-1]) + 1 :]]
    return tokens


def _told_apart(finding: Finding, clause: Clause, utterance: Utterance) -> Finding:
    """The same fare or a fall "again", told with no date on two days: both are kept."""
    counted = clause.again or any(token.has_digit and not token.date for token in clause.rest)
    if clause.verb.tense != "past" or finding.aspect == "change" or not counted:
        return finding
    return replace(finding, value=f"{finding.value} (said {utterance.at.date()})")


def _entities(
    known: list[str], tokens: Tokens, context: Discourse, opening: Tokens = ()
) -> tuple[str, ...]:
    names = [*known, *names_in(tokens)]
    if opening and opening[0] in tokens and is_name(opening, context):
        names.append(spell(opening))
    if any(token.word in ("i", "my", "me", "we", "our") for token in tokens):
        names.append(context.speaker)
    distinct: dict[str, str] = {}
    for name in (_spelt(each, context) for each in names):
        distinct.setdefault(name_key(name), name)
    return tuple(name for key, name in distinct.items() if key)


def _spelt(name: str, context: Discourse) -> str:
    return name if name == context.speaker else undotted(name)


def equivalent_endings(
    claim: Claim, clause: Clause, changed: bool, context: Discourse, at: datetime
) -> Iterator[Claim]:
    """A new value also closes the other slots under which the same thing may have been filed.
    `changed` says that the words tell of a change, and so of an earlier value."""
    if claim.mode != "set" or claim.valid_to or context.addressee:
        return
    own = claim.subject, claim.attribute
    owners = _other_owners(claim, clause, changed, context)
    timed = [own, *owners] if changed else [own]
    slots = owners + [(who, other) for who, name in timed for other in _other_times(name, changed)]
    # An ending at the start of today would miss what was said this morning.
    today = claim.valid_from is not None and timedelta() <= at - claim.valid_from < timedelta(1)
    start = validity(None, None) if today else {}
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
