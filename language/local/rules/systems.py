"""The states of software and of work items: versions, ports, platforms and statuses."""

import re

from ...english.classes import LIGHT_WORDS
from ...english.words import word_set
from ..lexicon.attributes import KINDS
from ..lexicon.names import DEVICES, product_kind
from ..syntax.clauses import Clause
from ..tokens import Token, Tokens, phrase_at, spell, words
from .changes import old_value
from .findings import Discourse, Finding
from .nouns import entity_of, is_identified, name_value, slot_of, value_of

_RUNNING = word_set("run use be listen have")
_SWITCHING = word_set("upgrade update downgrade bump migrate move switch roll revert pin change")
_VERSION = re.compile(r"v?\d+(?:\.(?:\d+|x)){1,2}(?:-\w+)?|v\d+")
_LINKS = word_set("on at to running using in up down back over an a")
_STATUSES = word_set(
    """open reopened closed blocked unblocked resolved fixed done finished complete completed merged
    approved rejected pending paused stalled shipped delivered deployed live archived cancelled
    canceled failing passing green red broken in_progress in_review under_review in_code_review
    in_qa in_testing on_hold on_track at_risk delayed ready_for_review in_transit up down online
    offline"""
)
_SETTLING = word_set("close reopen resolve fix merge approve reject unblock")
_OUTCOMES = {"ship": "shipped", "arrive": "delivered", "close": "closed", "finish": "finished"}
_WORK_ITEMS = word_set(
    """ticket issue bug pr mr task story incident order invoice case project migration build
    pipeline rollout claim application"""
)


def read_system(clause: Clause, context: Discourse) -> list[Finding]:
    changed = clause.verb.lemma in _SWITCHING
    if (changed and clause.verb.negated) or not is_identified(clause.subject):
        return []
    return _status(clause, context) or (_setup(clause, context) if clause.rest else [])


def _status(clause: Clause, context: Discourse) -> list[Finding]:
    verb, item, rest = clause.verb, clause.subject, clause.rest
    if clause.is_first_person and verb.lemma in _SETTLING and clause.is_occurrence:
        item, status = value_of(rest), f"{verb.lemma.removesuffix('e')}ed"
        if verb.negated or not item or not item[-1].has_digit:
            return []
    elif verb.lemma in _OUTCOMES and clause.is_occurrence and all(t.date for t in rest):
        status = _OUTCOMES[verb.lemma]
    elif rest and (verb.lemma in ("be", "get", "go") or verb.lemma in _SWITCHING):
        rest = rest[1:] if rest[0].word in ("to", "back", "marked") else rest
        size = phrase_at(rest, 0, _STATUSES)
        if not size or words(rest[size : size + 1]) == ["to"]:
            return []
        status = spell(rest[:size]).lower()
    else:
        return []
    coded = item[-1].has_digit and item[-1].word[0].isalpha()
    named = len([t for t in item if t.word != "the"]) > 1 and _WORK_ITEMS & {*words(item)}
    if not (coded or named) or (item[-1].word not in _WORK_ITEMS and not _is_label(item[-1])):
        return []
    aspect = "change" if verb.lemma != "be" or status.endswith("ed") else "state"
    return [Finding(entity_of(item, context), "status", status, "set", "project", aspect)]


def _is_label(token: Token) -> bool:
    return token.proper or token.has_digit


def _setup(clause: Clause, context: Discourse) -> list[Finding]:
    """ "The API runs Node 20" and "I moved the API to Node 22" fill one slot."""
    lemma, rest = clause.verb.lemma, clause.rest
    if lemma == "be" and rest[0].word.endswith("ed"):
        lemma, rest = ("switch", rest[1:]) if "to" in words(rest) else (lemma, rest)
    changed, old = lemma in _SWITCHING, old_value(rest) if lemma in _SWITCHING else []
    rest, target = [token for token in rest if token not in old], []
    if changed and "to" in words(rest):
        cut = words(rest).index("to")
        target, rest = [t for t in rest[:cut] if t.word not in _LINKS and not t.date], rest[cut:]
    elif lemma not in _RUNNING or (lemma == "be" and rest[0].word not in _LINKS):
        return []
    value = value_of(rest[next((i for i, t in enumerate(rest) if t.word not in _LINKS), 0) :])
    after = rest[rest.index(value[-1]) + 1 :] if value else []
    purpose = value_of(after[1:]) if words(after[:1]) in (["for"], ["on"], ["in"], ["at"]) else []
    owner = target or clause.subject
    if clause.is_first_person and not target and purpose and purpose[-1].word in KINDS:
        owner, purpose = purpose, []
    if not value or not is_identified(owner) or (lemma == "have" and not clause.is_first_person):
        return []
    findings = _versioned(owner, value, lemma, context)
    own = clause.is_first_person and (owner is clause.subject or owner[0].word == "my")
    if not findings and not own:
        findings = _platform(owner, value, changed or clause.replaces, context)
    for finding in findings:
        finding.aspect, finding.omit = "change" if changed else "state", old
        if purpose and not purpose[0].date and not after[0].date:
            finding.attribute += f" for {name_value(purpose).lower()}"
    return findings


def _versioned(owner: Tokens, value: Tokens, lemma: str, context: Discourse) -> list[Finding]:
    name, figure = [t for t in value[:-1] if t.word not in ("version", "the")], value[-1]
    kind, who = product_kind(spell(value)), entity_of(owner, context)
    if kind in DEVICES or (lemma == "have" and not _VERSION.fullmatch(figure.word)):
        return []
    if words(name) == ["port"] and figure.word.isdigit():
        return [Finding(who, "port", figure.text, "set", "project")]
    labelled = len(value) > 1 and (kind or value[-2].proper or value[-2].word == "version")
    whole = labelled and figure.word.isdigit() and (kind or lemma != "be" or not name)
    if not (_VERSION.fullmatch(figure.word) or whole) or figure.date:
        return []
    number = figure.text.lstrip("vV")
    if not name:
        slot = slot_of(owner, context, "version")
        sure = len(value) > 1 or number != figure.text or number.count(".") > 1
        sure = (
            sure
            or lemma in ("upgrade", "downgrade")
            or (owner[-1].proper and owner[0].word != "my" and lemma not in ("change", "move"))
        )
        if who == context.speaker and len(value) > 1:
            return [Finding(who, "version", number, "set", "project")]
        known = slot_of(owner, context)
        if not slot or not sure or (known and known.known and known.known.holds == "amount"):
            return []
        return [Finding(slot.subject, slot.attribute, number, "set", "project")]
    if len(name) > 3 or any(t.word in LIGHT_WORDS and not t.proper for t in name):
        return []
    if kind and who != context.speaker:
        return [Finding(who, kind, f"{spell(name)} {number}", "set", "project")]
    return [Finding(who, f"{spell(name).lower()} version", number, "set", "project")]


def _platform(owner: Tokens, value: Tokens, changed: bool, context: Discourse) -> list[Finding]:
    kind, slot = product_kind(name_value(value)), slot_of(owner, context)
    if not kind or kind in DEVICES or (slot and slot.known and slot.known.name == kind):
        return []
    who = entity_of(owner, context)
    ends = [Finding(who, kind, "", "end", "project")] if changed else []
    return [*ends, Finding(who, kind, name_value(value), "add", "project")]
