"""One clause's parts: subject, verb group and complement."""

from dataclasses import dataclass

from ...english.classes import (
    ALSO,
    AUXILIARIES,
    BEFORE_A_VERB,
    CEASED,
    DETERMINERS,
    FILLERS,
    FUNCTION_WORDS,
    NOW,
    PREPOSITIONS,
    PRONOUNS,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
    TITLES,
)
from ...english.inflection import FORMS
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES, COLOURS, CONDITIONS, PEOPLES
from ..tokens import Token, Tokens, describes, implied, is_number, phrase_at, words
from .verbs import VerbGroup, has_form, read_verb_group

_MAX_SUBJECT_TOKENS = 10
_MARKERS = FILLERS | NOW | ALSO | CEASED | {"please"}
_MARKER_STARTS = frozenset(marker.split()[0] for marker in _MARKERS)
TIME_LEADS = word_set("in on at since from until till starting beginning effective as of back by")
_SAID_WITHOUT_I = word_set(
    """live_in live_at work_at work_for work_as prefer can_not do_not_eat do_not_drink do_not_live
    do_not_work do_not_like do_not_have do_not_use do_not_pay do_not_play do_not_own do_not_drive
    do_not_take do_not_smoke do_not_rent do_not_go have_been have_moved am report_to drive_a
    drive_an go_by weigh"""
)
_SAID_WITHOUT_I_AM = word_set(
    """living_in living_at working_at working_for working_as moving_to based_in allergic_to
    staying_in staying_at starting_at switching_to taking driving using learning not_living
    not_a_fan big_fan huge_fan
    reporting_to enjoying training_for renting studying working_from
    not_working not_allergic not_taking not_using"""
)
_AFTER_A_DEED = word_set("the my our a an up")
_AFTER_A_VERB = word_set("been become got a an the my our not in at on called named going")
_WITH_BELONGINGS = word_set(
    """car bike phone laptop home employer school gym bank restaurant pet dog cat puppy kitten
    rabbit horse project book film band"""
)
_RESULTS = word_set("closed done broken blocked booked cancelled canceled fixed resolved merged")
_PASSIVE_STATES = word_set("based called named married hosted located scheduled engaged set")


@dataclass(slots=True)
class Clause:
    tokens: list[Token]
    """What its sentence is made from: asides included, fillers not."""
    subject: list[Token]
    verb: VerbGroup
    rest: list[Token]
    """The complement."""
    marks: frozenset[str]
    """The words such as "now", "too" and "anymore" that were taken out."""
    qualified: bool = False
    """A circumstance ("when I travel", "in the game") limits it, so it replaces nothing."""
    rejected: Tokens = ()
    """The "tea" of "I like coffee, not tea"."""
    again: Token | None = None
    """It is no part of a value, but the sentence keeps it."""

    @property
    def is_additional(self) -> bool:
        return not self.marks.isdisjoint(ALSO)

    @property
    def has_ceased(self) -> bool:
        if self.verb.stopped:
            return not self.verb.negated
        return self.verb.negated and bool(self.marks & CEASED)

    @property
    def is_called_off(self) -> bool:
        """ "Not going to Rome" is; "not going to Rome by train" and "not yet" deny only a part."""
        said = {t.word for t in self.rest[1:] if not t.date or t.date.relation != "at"}
        partly = said & {"by", "with", "without", "for", "via", "until", "till", "alone", "yet"}
        return self.verb.negated and not partly

    @property
    def replaces(self) -> bool:
        """It says "now" or "instead", and not "too"."""
        return bool(self.marks & (NOW - {"still", "again"})) and not self.is_additional

    @property
    def is_occurrence(self) -> bool:
        """It tells of something that happened or will, rather than of how things stand."""
        verb = self.verb
        if verb.used_to or verb.stopped or verb.began:
            return False
        if verb.tense == "future":
            return all(not t.date or t.date.relation == "at" for t in self.tokens)
        lasting = any(t.date and t.date.relation == "since" for t in self.tokens)
        lasting = lasting or verb.progressive or verb.lemma == "be"
        return verb.tense == "past" or (verb.perfect and not lasting)

    @property
    def is_first_person(self) -> bool:
        return words(self.subject) in (["i"], ["we"]) or words(self.subject[-2:]) == ["and", "i"]


def parse(tokens: Tokens, inherited: Tokens = ()) -> Clause | None:
    """`inherited` is the subject for a clause that starts with its verb; by default, "I"."""
    kept, marks = _without_markers(tokens)
    start = _after_fronted_time(kept)
    if start == len(kept) or kept[start].word == "let":
        return None
    found = _find_verb(kept, start)
    if supplied := _missing_subject(kept, start, found, inherited) or _unspoken_am(
        kept[start:], found, marks
    ):
        kept[start:start] = supplied
        found = start + (len(inherited) or 1)
    elif found is None:
        found = _contracted_verb(kept, start)
    verb = None if found is None else read_verb_group(kept, found)
    if verb is None:
        return None
    subject = kept[start:found]
    while subject and subject[-1].word in BEFORE_A_VERB and not subject[-1].proper:
        word = subject.pop().word
        verb.negated |= word in ("never", "no longer")
        verb.modal = "almost" if word in ("almost", "nearly") else verb.modal
    undated = [token for token in subject if not token.date]
    if undated and undated[-1].word not in DETERMINERS and undated == subject[: len(undated)]:
        subject = undated  # "The lead this week" is the lead, for a week.
    again = next((t for t in tokens[1:] if t.word == "again" and not t.proper), None)
    return Clause(kept, subject, verb, kept[verb.end :], marks, again=again) if subject else None


def _without_markers(tokens: Tokens) -> tuple[list[Token], frozenset[str]]:
    kept: list[Token] = []
    marks: set[str] = set()
    index = 0
    while index < len(tokens):
        token = tokens[index]
        size = token.word in _MARKER_STARTS and not token.proper
        size = size and phrase_at(tokens, index, _MARKERS)
        marker = " ".join(words(tokens[index : index + size]))
        following = tokens[index + size : index + size + 1]
        modifies = following and following[0].is_word and not following[0].date
        is_a_verb = marker == "please" and words(kept[-1:]) == ["to"]
        is_needed = is_a_verb or (marker in ("too", "instead", "as well", "please") and modifies)
        if not size or is_needed:
            kept.append(token)
            index += 1
            continue
        marks.add(marker)
        if marker == "no longer":
            kept.append(Token(marker, marker, token.start, tokens[index + 1].end))
        index += size
    return kept, frozenset(marks)


def _after_fronted_time(tokens: Tokens) -> int:
    start = 0
    for index, token in enumerate(tokens):
        if token.date or (token.word == "," and start):
            start = index + 1
        elif token.word not in TIME_LEADS:
            break
    opens_subject = tokens[start:] and tokens[start].word not in AUXILIARIES | {"'s"}
    return start if opens_subject else 0


def _find_verb(tokens: Tokens, start: int) -> int | None:
    if tokens[start].word in SUBJECT_PRONOUNS and words(tokens[start + 1 : start + 2]) != ["and"]:
        _spell_out_verb(tokens, start + 1)
        return start + 1
    for index in range(start + 1, min(len(tokens), start + _MAX_SUBJECT_TOKENS + 1)):
        before, token = tokens[index - 1], tokens[index]
        if token.word in ("i", "we") and before.word == "and":
            return index + 1
        if token.proper or token.date:
            continue
        if token.word == "'s" and (
            before.word in PRONOUNS or opens_a_predicate(tokens[index + 1 :])
        ):
            _spell_out_verb(tokens, index)
        if token.word in AUXILIARIES:
            return index
        if token.word in SUBORDINATORS or token.word in SUBJECT_PRONOUNS - {"it"}:
            return None
        demonstrative = index == start + 1 and before.word in ("this", "that")
        nominal = before.word in DETERMINERS | PREPOSITIONS | {"'s"} and not demonstrative
        if not nominal and _is_finite(tokens, start, index):
            return index
    return None


def opens_a_predicate(tokens: Tokens) -> bool:
    """What follows the 's of "Bo's just moved to Oslo", but not of "Bo's newly built house"."""
    said = [token for token in tokens[:5] if token.word not in BEFORE_A_VERB]
    if tokens and tokens[0].word in _AFTER_A_VERB:
        return True
    if len(said) < 2 or said[0].word not in FORMS or has_form(said[0], "base"):
        return False
    governs = said[1].word in PREPOSITIONS | DETERMINERS or said[1].proper
    return governs and has_form(said[0], "participle")


def _is_finite(tokens: Tokens, start: int, index: int) -> bool:
    """Many verbs are nouns too ("the release costs are high"): a close auxiliary outbids them."""
    token = tokens[index]
    for later in tokens[index + 1 : index + 3]:
        if later.word in AUXILIARIES and not later.proper and not later.date:
            return False
        if later.word in FORMS and has_form(later, "past") and not has_form(token, "past"):
            return False
        if later.word in DETERMINERS | PRONOUNS | PREPOSITIONS or later.proper:
            break
    if has_form(token, "third", "past") and token.word not in ("set", "cost", "cut", "split"):
        return True
    ahead = tokens[index + 1 : index + 3]
    if token.word in ("set", "cut") and words(ahead[:1]) in (["the"], ["my"], ["our"]):
        return True
    if token.word == "cost" and any(map(is_number, ahead)):
        return True
    plural = tokens[index - 1].word.endswith("s") or "and" in words(tokens[start:index])
    return plural and has_form(token, "base") and index + 1 < len(tokens)


def _contracted_verb(tokens: Tokens, start: int) -> int | None:
    """With no other verb in sight, the last 's is one: "my bike's blue"."""
    marks = (i for i in range(start + 1, len(tokens) - 1) if tokens[i].word == "'s")
    candidates = [i for i in marks if len(tokens[i].text) > 1]
    if not candidates:
        return None
    index = candidates[-1]
    then = tokens[index + 1]
    doing = has_form(then, "gerund") and (then.word in FORMS or bool(tokens[index + 2 :]))
    verbal = doing or has_form(then, "participle") or then.word in ("allergic", "vegan", "off")
    owned = tokens[start].word in ("my", "our", "the") or (
        tokens[index - 1].word in ATTRIBUTES and not tokens[index - 1].proper
    )
    stated = (owned or len(candidates) > 1) and _is_said_of(tokens[index - 1], tokens[index + 1 :])
    if not (verbal or stated or is_number(then)):
        return None
    _spell_out_verb(tokens, index)
    return index


def _is_said_of(noun: Token, rest: Tokens) -> bool:
    """ "My sister's ill" and "my editor's vim" say something; "my sister's idea" only names it."""
    known, first = ATTRIBUTES.get(noun.word), rest[0]
    if known and known.holds != "person" and known.name not in _WITH_BELONGINGS:
        return True
    if first.date or first.has_digit or first.word in FUNCTION_WORDS | PEOPLES | TITLES:
        return True
    if first.proper:
        return not (known and known.holds == "person")
    quality = first.word in COLOURS or first.word in CONDITIONS or describes(first)
    alone = all(t.date or t.word in FUNCTION_WORDS or describes(t) for t in rest[1:2])
    return quality and alone and not has_form(first, "gerund")


def _spell_out_verb(tokens: Tokens, index: int) -> None:
    if index + 1 >= len(tokens) or tokens[index].word not in ("'s", "would"):
        return
    token = tokens[index]
    then = next((t for t in tokens[index + 1 :] if t.word not in BEFORE_A_VERB), token)
    perfect = then.word in FORMS and has_form(then, "participle") and not has_form(then, "base")
    perfect = perfect or then.word == "become"
    if token.word == "'s":
        with_object = not DETERMINERS.isdisjoint(words(tokens[index + 2 : index + 3]))
        stated = then.word in _PASSIVE_STATES or (then.word in _RESULTS and not with_object)
        token.text = token.word = "has" if perfect and not stated else "is"
        token.glued = False
    elif perfect:
        token.text = token.word = "had"


def _missing_subject(
    tokens: Tokens, start: int, found: int | None, inherited: Tokens
) -> list[Token]:
    index = next(
        (i for i in range(start, len(tokens)) if tokens[i].word not in BEFORE_A_VERB), start
    )
    first = tokens[index]
    then = tokens[index + 1] if index + 1 < len(tokens) else first
    opens_noun = then.word in AUXILIARIES and first.word not in AUXILIARIES and not then.date
    if first.proper or then is first or opens_noun:
        return []
    if inherited:
        form = "base" if inherited[-1].word in ("i", "we", "they") else "third"
        finite = first.word in FORMS and has_form(first, form, "past")
        if first.word in AUXILIARIES or (finite and (found is None or found > index + 3)):
            return [
                Token(t.text, t.word, first.start, first.start, proper=t.proper) for t in inherited
            ]
        return []
    speaker, ceased = implied("I", first), tokens[start].word == "no longer"
    if first.word == "been":
        return [speaker, implied("have", first)]
    if phrase_at(tokens, index, _SAID_WITHOUT_I_AM) and (found is None or found == index):
        return [speaker, implied("am", first)]
    if first.word in ("love", "hate", "adore") and then.word not in DETERMINERS | PRONOUNS:
        return [speaker] if found is None else []
    if ceased:
        return [speaker] if has_form(first, "base") else [speaker, implied("am", first)]
    past = first.word in FORMS and has_form(first, "past") and first.word not in AUXILIARIES
    if first.word.endswith("ed") and then.word in _AFTER_A_DEED and not found:
        return [speaker] if has_form(first, "past") else []
    if past and (first.word == "quit" or not has_form(first, "base")):
        verbal = found is None or found <= index + 1 or then.word in DETERMINERS | PREPOSITIONS
        return [speaker] if verbal else []
    return [speaker] if phrase_at(tokens, index, _SAID_WITHOUT_I) else []


def _unspoken_am(tokens: Tokens, found: int | None, marks: frozenset[str]) -> list[Token]:
    """The "I am" of "now at Elm", "reading Emma now" and "on leave until May"."""
    bounded = any(t.date and t.date.relation in ("until", "between") for t in tokens)
    if found is not None or not (bounded or marks & (NOW | CEASED) - {"again", "instead"}):
        return []
    said = [token for token in tokens if token.word not in ("not", "back")]
    if len(tokens) < 2 or not said or said[0].date:
        return []
    doing = said[0].word in FORMS and has_form(said[0], "gerund")
    placed = said[0].word in ("at", "in", "with", "on") and (
        bounded or any(t.proper for t in said[1:2])
    )
    stated = said[0].word in ("away", "off", "out") and bounded
    ceased = tokens[0].word == "not" and not marks.isdisjoint(CEASED)
    if doing or placed or stated or ceased:
        return [implied("I", tokens[0]), implied("am", tokens[0])]
    return []
