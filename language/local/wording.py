"""A finding as a claim with no dates yet, and with a sentence that stands alone. Pure."""

import re

from ...events.claims import Claim, name_key
from ..english.attributes import ATTRIBUTES
from ..english.calendar import MONTH_NAMES, WEEKDAY_NAMES
from ..english.classes import AUXILIARIES, FUNCTION_WORDS
from ..english.inflection import FORMS, third_person
from ..english.sentences import undotted
from ..english.terms import terms
from ..english.words import PLAIN_WORD, word_set
from ..extraction import USER, Utterance
from ..wording.claims import sentence_for
from ..wording.persons import closed, is_foreign, is_latin, retold, with_subject
from .labels import Finding
from .slots import UNSAID, attribute_of, category_of, is_a_verb, subject_of, trimmed

SAID = "said"
"""The attribute of a statement that fills no slot."""
_VERBS = word_set("like own use")
_STATES = {"home": "live", "employer": "work"}
_AS_SAID = (SAID, "instruction", "to do", "decision")
_FILLERS = (FUNCTION_WORDS | word_set("s called named now also too")) - word_set("not no never")
_BEING = AUXILIARIES | word_set("m re ve")
_CLAUSE_END, _SENTENCE_END = re.compile(r"[,;.!?](?:\s+|$)|\n"), re.compile(r"[.!?](?:\s+|$)|\n")
_OF_THE_USER = re.compile(r"(?:the )?user\b", re.IGNORECASE)
_CORRECTION = re.compile(
    r"[.,!]* (?:sorry|oops|no,? wait|wait,? no|i meant?|make that)(?:,? i meant?)?,? "
    r"(\d[\d.,:]*\d|\d)\W*$",
    re.IGNORECASE,
)
CORRECTS = re.compile(r"\b(?:sorry|oops|wait|typo|meant?|make (?:that|it))\b", re.IGNORECASE)
_NAME_WORDS = 3
_CHANGED = r"\b(\w+ed|went|gone|rose|fell|up|down)"
_REACH = 120
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w&-]+(?: [A-Z][\w&-]+)*")


def claim_of(finding: Finding, said: Utterance, slot: Claim | None = None) -> Claim:
    """`slot` is a known claim whose subject and attribute it takes."""
    quote = trimmed(said.text[slice(*finding.quote)])
    value = undotted(trimmed(said.text[slice(*finding.value)]))
    subject, attribute = subject_of(finding, said, quote), attribute_of(finding, quote)
    if slot:
        subject, attribute = slot.subject, slot.attribute
    if subject is None or attribute is None or not is_latin(quote):
        return statement(finding.quote, said)
    is_denial = finding.kind in ("not", "end")
    claim = Claim(
        subject=subject,
        attribute=attribute,
        value=value,
        mode="set" if finding.kind in ("set", "next") else "add",
        polarity="negative" if is_denial else "positive",
        category=category_of(finding, attribute, subject == said.name),
        text="",
        span=finding.quote,
    )
    text = _sentence(claim, finding, quote, said, is_filed=slot is not None)
    if value in quote and value not in text and not re.search(r"\b(?:my|our|me)\b", value):
        is_own = finding.name in _AS_SAID or len(value.split()) > _NAME_WORDS
        text = text if is_own else _slot_sentence(claim)  # "I" is no pronoun in "type I diabetes".
    elif text.startswith(f"{subject}: ") and finding.name not in _AS_SAID:
        whole = statement(finding.quote, said)
        claim, text = claim.model_copy(update={"span": whole.span}), whole.text
    if (
        claim.mode == "set"
        and value[:1].isdigit()
        and (new := _CORRECTION.match(said.text, finding.quote[1]))
    ):
        claim, text = claim.model_copy(update={"value": new[1]}), new[1].join(text.rsplit(value, 1))
    if claim.mode == "set":
        text = _as_a_state(text, claim, is_ahead=finding.kind == "next")
    named = [value] * bool(finding.value_type)
    return claim.model_copy(update={"text": text, "entities": _entities(claim, named, quote)})


def statement(span: tuple[int, int], said: Utterance) -> Claim:
    """Words in any language that are worth keeping, and replace nothing."""
    span = _whole(span, said.text)
    quote = trimmed(said.text[slice(*span)])
    text = with_subject(quote, said, said.name, None, may_be_elided=True) or f"{said.name}: {quote}"
    claim = Claim(
        subject=USER if _OF_THE_USER.match(quote) else said.name,
        attribute=SAID,
        value=quote,
        mode="add",
        category="insight",
        text=text,
        span=span,
    )
    return claim.model_copy(update={"entities": _entities(claim, [], quote)})


def reworded(claim: Claim) -> Claim:
    """With a sentence that tells its slot and its value, and nothing else."""
    if claim.category == "event":
        return claim
    text = _slot_sentence(claim)
    entities = tuple(name for name in claim.entities if name in text)
    return claim.model_copy(update={"text": text, "entities": entities})


def _whole(span: tuple[int, int], text: str) -> tuple[int, int]:
    """A fragment means little without its clause, or failing that its sentence."""
    start, end = span
    for stop in (_CLAUSE_END, _SENTENCE_END):
        if not _is_a_fragment(text[start:end]):
            break
        first = max(start - _REACH, 0)
        start = max(
            (each.end() for each in stop.finditer(text, first, start)),
            default=start if first else 0,
        )
        after = stop.search(text, end, end + _REACH)
        end = after.start() if after else end if len(text) > end + _REACH else len(text)
    return start, end


def _is_a_fragment(words: str) -> bool:
    said = PLAIN_WORD.findall(words.lower())
    has_verb = any(word in FORMS or word in _BEING or word.endswith("ed") for word in said)
    return len(said) < 3 or not (has_verb or len(said) > 6)


def _sentence(
    claim: Claim, finding: Finding, quote: str, said: Utterance, *, is_filed: bool
) -> str:
    """The speaker's own words wherever they say more than the slot and its value. `is_filed` says
    that the slot comes from memory, and not from the words."""
    subject, attribute, verb = claim.subject, claim.attribute, finding.topic.lower()
    if is_foreign(said.text[max(finding.quote[0] - _REACH, 0) : finding.quote[1] + _REACH]):
        return f"{subject}: {quote}"
    is_verb = attribute in _VERBS or (not finding.name and is_a_verb(verb, quote))
    is_state = finding.kind in ("set", "add", "not") and finding.name not in _AS_SAID
    words = set(PLAIN_WORD.findall(quote.lower()))
    rest = words - {*PLAIN_WORD.findall(f"{claim.value} {finding.subject}".lower())}
    rest -= set() if is_verb else {*PLAIN_WORD.findall(f"{verb} {attribute}")}
    is_bare = rest <= _FILLERS and rest.isdisjoint(_BEING) and not (is_verb and "i" in words)
    if is_bare and is_verb and finding.kind in ("set", "add", "did") and not is_filed:
        verb = verb if finding.kind == "did" and verb else third_person(attribute)
        return f"{subject} {verb} {claim.value}."
    is_bare |= finding.name == "preferred name" or (finding.name == "name" and len(rest) < 3)
    is_bare |= finding.kind == "set" and len(words) < 7 and bool(CORRECTS.search(quote))
    is_bare |= finding.name in ("phone number", "email") and finding.kind == "set"
    is_bare &= not is_verb or attribute in _VERBS
    if is_state and (is_bare or is_filed):
        return _slot_sentence(claim)
    spoken = None if subject == UNSAID or is_filed else finding.subject
    if subject == UNSAID and attribute in quote.lower():
        return closed(retold(quote, said) or quote, subject)
    text = with_subject(quote, said, subject, spoken, may_be_elided=finding.name not in _AS_SAID)
    if text or not is_state or is_verb:
        return text or f"{subject}: {retold(quote, said) or quote}"
    if quote.lower().startswith(attribute.partition(" ")[0]):
        return f"{subject}'s {quote}."
    return f"{subject}'s {attribute}: {retold(quote, said) or quote}"


def _as_a_state(text: str, claim: Claim, *, is_ahead: bool) -> str:
    """A change leaves out the old value, and names its result in the words of a question."""
    text = re.sub(rf"{_CHANGED} from [^,;]{{1,40}}?(?= to {re.escape(claim.value)})", r"\1", text)
    verb, subject = _STATES.get(claim.attribute), claim.subject
    is_plural = text.startswith(f"{subject} and ")
    is_change = not re.match(rf"{re.escape(subject)}(?: and others)? (?:is|are) ", text)
    if (
        not (verb and is_change)
        or is_ahead
        or verb in terms(text)
        or not text.startswith(f"{subject} ")
    ):
        return text
    return f"{text.rstrip('.')} and {verb if is_plural else third_person(verb)} there."


def _slot_sentence(claim: Claim) -> str:
    subject = claim.subject
    subject = f"The {subject}" if subject == UNSAID or subject in ATTRIBUTES else subject
    told = third_person(claim.attribute) if claim.attribute in _VERBS else claim.attribute
    return sentence_for(subject, told, claim.value, "set", claim.polarity)


def _entities(claim: Claim, named: list[str], quote: str) -> tuple[str, ...]:
    capitalised = (each for each in _NAME.findall(undotted(quote)) if not quote.isupper())
    names = (claim.subject, *named, *(each for each in capitalised if not _is_a_date(each)))
    return tuple({name_key(name): name for name in reversed(names)}.values())[::-1]


def _is_a_date(name: str) -> bool:
    return name.lower().removesuffix("s") in (*MONTH_NAMES, *WEEKDAY_NAMES)
