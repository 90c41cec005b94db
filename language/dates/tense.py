"""Judges whether a phrase looks back or ahead, from the verbs nearest to it."""

from ..english import calendar as lex
from ..english.inflection import IRREGULAR_PASTS
from ..english.words import word_set
from .intervals import Lean
from .sentence import Sentence

_REACH_TOKENS = 30
_FUTURE = word_set(
    "will 'll won't shall gonna wanna let lets can should must need needs want wants hope hoping "
    "plan plans planning intend expect expecting upcoming please remind"
)
_PAST = IRREGULAR_PASTS | word_set(
    "was wasn were weren didn hadn been born quit ago 've haven hasn"
)
_PRESENT = word_set("is am are 'm 're isn aren starts begins ends opens closes expires leaves")
_NOT_VERBS = word_set("need speed feed seed indeed hundred red bed wed shed proceed exceed succeed")
_BEFORE_ADJECTIVE = (lex.OWNERS | _PRESENT) | word_set(
    "a an the be get getting so very really super pretty"
)
_PLANNED = word_set("due deadline scheduled rescheduled supposed postponed extended delayed slated")
_INTENDED = word_set("decided agreed promised planned going about")
_HAVE = word_set("have has 've haven hasn")
_CHANGES = word_set(
    "moved move moves moving pushed postponed rescheduled reschedule changed change shifted "
    "slipped raised lowered increased decreased rose grew dropped"
)
_ARRANGED = word_set(
    "booked rebooked reserved scheduled arranged planned organised organized ordered registered "
    "signed bought invited"
)
_ADMISSIONS = word_set(
    "ticket tickets invite invitation invited reservation appointment booked signed registered"
)
_OBTAINED = _ARRANGED | word_set("got made received won")
_TIMETABLED = word_set("start begin leave fly starting")
_TAKING_EFFECT = word_set("starting beginning commencing effective starts begins")
_AGREED = word_set("accepted signed booked reserved renewed extended")
_SETTLED = (_OBTAINED | _AGREED) | word_set(
    "offered hired landed promoted enrolled approved agreed announced resigned"
)
_LASTING = word_set(
    "was were been had worked lived stayed studied taught played used served attended spent ran"
)
_HABITUAL = word_set("usually always often typically normally generally sometimes")


def lean_of(s: Sentence, start: int, stop: int) -> Lean:
    if s.tense != "future" and (lean := _arranged(s, start)):
        return lean
    lean = _by_tense(s, start, stop)
    return _taking_effect(s, start) if lean == "past" else lean


def _by_tense(s: Sentence, start: int, stop: int) -> Lean:
    if s.tense:
        return s.tense
    for i in (*range(start - 1, max(start - _REACH_TOKENS, 0) - 1, -1), *_after(s, stop)):
        if lean := _cue(s, i):
            # "Moved to April 15" is past, but the date need not be.
            aimed = s[start - 1] in ("to", "for") or s[start] == "for" or is_a_change(s, start)
            planned = not _PLANNED.isdisjoint(s.words[max(i - 2, 0) : i]) and s[i] in (
                "was",
                "were",
            )
            return "near" if lean == "past" and (aimed or planned) and s[stop] != "now" else lean
    return "near"


def _arranged(s: Sentence, start: int) -> Lean | None:
    """In "booked it for June 5" and "got tickets for a gig on June 5" the day may lie ahead."""
    lead = start - (s[start - 1] in ("for", "on", "in"))
    earlier = range(lead - 1, max(lead - 10, 0) - 1, -1)
    verb = next((i for i in earlier if _is_participle(s[i]) or s[i] in (",", "and", "but")), -1)
    if s[verb] not in _OBTAINED or s[verb - 1] == "had":
        return None
    between = set(s.words[verb:lead])
    admitted = bool(between & _ADMISSIONS)
    if s[lead] == "for":
        return "near" if admitted or s[verb] in _ARRANGED else None
    # The date may be the event's or the booking's.
    dated = s[lead] in ("on", "in") and s[lead + 1] not in lex.WEEKDAYS
    return "nearest" if dated and admitted and between & {"for", "to"} else None


def _taking_effect(s: Sentence, start: int) -> Lean:
    """In "accepted a job starting January 11", only the accepting need be past."""
    lead = start if s[start] in _TAKING_EFFECT | {"from", "until"} else start - 1
    lead -= s[lead] in ("on", "in", "from") and s[lead - 1] in _TAKING_EFFECT
    starts = s[lead] in _TAKING_EFFECT and s[lead + 1] != "of" and s[lead - 1] != "the"
    if not starts and s[lead] not in ("from", "until"):
        return "past"
    earlier = reversed(s.words[max(lead - _REACH_TOKENS, 0) : max(lead, 0)])
    verb = next(filter(_is_participle, earlier), "")
    if not starts:
        return "near" if verb in _AGREED else "past"
    if verb in _SETTLED or s[lead] in _PRESENT:
        return "near"
    return "past" if verb in _LASTING or not verb else "nearest"


def is_a_change(s: Sentence, start: int) -> bool:
    """The "from" of "moved from March 20 to April 15" names an old value and opens no range."""
    return s[start] == "from" and not _CHANGES.isdisjoint(s.words[max(start - 5, 0) : start])


def looks_back(s: Sentence, start: int, stop: int) -> bool:
    return lean_of(s, start, stop) == "past"


def is_perfect(s: Sentence, start: int) -> bool:
    """The state still holds: "I have lived here", unlike "I lived there" or "I had lived"."""
    for i in range(start - 1, max(start - _REACH_TOKENS, 0) - 1, -1):
        if s[i] in ("and", "but", "had", "that", "who", "when") and s[i - 1] not in _HAVE:
            return False
        if s[i] in _HAVE and any(_is_participle(s[i + step]) for step in (1, 2, 3)):
            return True
        if s[i] == "been" and s[i - 1] not in ("had", "'d"):
            return True
    return False


def is_habitual(s: Sentence, start: int) -> bool:
    return not _HABITUAL.isdisjoint(s.words[max(start - 8, 0) : start])


def _is_participle(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and word not in _NOT_VERBS)


def _after(s: Sentence, stop: int) -> range:
    return range(stop, min(stop + _REACH_TOKENS, len(s.words)))


def _cue(s: Sentence, i: int) -> Lean | None:
    word, before = s[i], s[i - 1]
    if s.says(i, "won", "'t") or s.says(i, "see", "you") or s.says(i, "looking", "forward"):
        return "future"
    if word in _PLANNED - {"deadline"} or (i == 0 and word in ("closed", "booked", "blocked")):
        return "near"
    if word in _INTENDED and s[i + 1] == "to":
        return "future" if word == "going" and before not in ("was", "were") else "near"
    if word in ("would", "'d") and not _is_participle(s[i + 1]):
        return "near"
    if word in _FUTURE or (word in _TIMETABLED and before in ("i", "we", "and", ",")):
        return "future"
    if word in _PRESENT:
        return "future" if s[i + 1].endswith("ing") else "near"
    if word == "got" and before in _HAVE | {"ive", "weve"} and s[i + 1] not in ("back", "married"):
        return "near"  # "I've got the dentist on Friday" is in the present.
    if word == "born" or (_is_participle(word) and before not in _BEFORE_ADJECTIVE):
        is_name = i > 0 and s.capital(i) and word not in _PAST
        return None if is_name else "past"
    return "past" if s.says(i - 1, "'s", "been") else None
