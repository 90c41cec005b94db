"""Verb forms, and the verb group of a clause: its tense, aspect and negation."""

from dataclasses import dataclass
from typing import Literal

from .tokens import Token, Tokens
from .vocabulary import ADVERBS, FUNCTION_WORDS, MODALS, word_set

Form = Literal["base", "third", "past", "participle", "gerund"]
Tense = Literal["present", "past", "future"]

_IRREGULAR = """become/became/become begin/began/begun break/broke/broken bring/brought
build/built buy/bought catch/caught choose/chose/chosen come/came/come cost/cost cut/cut
do/did/done draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen
feel/felt find/found fly/flew/flown forget/forgot/forgotten get/got/gotten give/gave/given
go/went/gone grow/grew/grown have/had hear/heard hit/hit hold/held hurt/hurt keep/kept
know/knew/known lead/led leave/left lend/lent lose/lost make/made mean/meant meet/met pay/paid
put/put quit/quit read/read ride/rode/ridden rise/rose/risen run/ran/run say/said see/saw/seen
sell/sold send/sent set/set shoot/shot sing/sang/sung sit/sat sleep/slept speak/spoke/spoken
spend/spent split/split stand/stood swim/swam/swum take/took/taken teach/taught tell/told
think/thought throw/threw/thrown understand/understood wake/woke/woken wear/wore/worn win/won
write/wrote/written oversee/oversaw/overseen"""
_DOUBLING = word_set(
    "stop drop plan prefer ship swap shop jog chat commit transfer cancel travel enrol begin cut "
    "get hit put quit run set sit split swim win forget knit skip step log slip scrap pin"
)
_REGULAR = """accept add adopt adore agree allow apply appoint approve arrive ask attend avoid
bake believe belong book borrow bump call celebrate change charge check climb close coach collect
commute complete contain cook cover create cycle dance date decide decrease delay deliver depend
deploy design detest develop die discover dislike ditch divorce double earn emigrate end enjoy
expect expire fail finish fire fix follow graduate handle happen hate head help hike hire host
improve include increase install join land last launch learn lease like listen live loathe look
love lower maintain manage marry mention migrate miss move need notice offer open order organise
organize own paint park pass pick play postpone practice practise prepare promote provide publish
pull push raise reach realise realize receive recommend reduce reject release relocate remain
remember rename rent replace report require reschedule reset reside resign retire return save
seem serve settle share shift sign slip smoke sound start stay store study succeed suffer suggest
support switch talk train try turn update upgrade use visit volunteer vote walk want watch weigh
work adjust correct emigrate halve jump major opt revise subscribe terminate
unsubscribe bank extend trade downgrade reassign assign hand roll revert reopen resolve merge
unblock enroll contract freelance intern consult retrain renew depart amend shorten rebook
convert dump delete uninstall pause claim assume insist reckon suspect argue deny lie owe sue tie"""


def third_person(lemma: str) -> str:
    if lemma in ("be", "have"):
        return "is" if lemma == "be" else "has"
    if lemma.endswith(("s", "sh", "ch", "x", "z", "o")):
        return lemma + "es"
    if lemma.endswith("y") and lemma[-2:-1] not in "aeiou":
        return lemma[:-1] + "ies"
    return lemma + "s"


def _conjugate() -> dict[str, tuple[str, frozenset[Form]]]:
    table: dict[str, tuple[str, frozenset[Form]]] = {}

    def enter(word: str, lemma: str, form: Form) -> None:
        known = table.get(word, (lemma, frozenset[Form]()))
        table[word] = (known[0], known[1] | frozenset[Form]([form]))

    irregular = {forms[0]: forms[1:] for forms in (v.split("/") for v in _IRREGULAR.split())}
    for lemma in sorted({*irregular, *_DOUBLING, *_REGULAR.split()}):
        stem = lemma + lemma[-1] if lemma in _DOUBLING else lemma.removesuffix("e")
        third = third_person(lemma)
        pasts = irregular.get(lemma, [third[:-1] + "d" if third[-3:] == "ies" else stem + "ed"])
        enter(lemma, lemma, "base")
        enter(third, lemma, "third")
        enter((lemma if lemma.endswith("ee") else stem) + "ing", lemma, "gerund")
        enter(pasts[0], lemma, "past")
        enter(pasts[-1], lemma, "participle")
    for word in ("am", "are", "be"):
        enter(word, "be", "base")
    for word, lemma in (("was", "be"), ("were", "be"), ("canceled", "cancel")):
        enter(word, lemma, "past")
    for word, lemma in (("been", "be"), ("got", "get"), ("canceled", "cancel")):
        enter(word, lemma, "participle")
    enter("upped", "up", "past")
    enter("upped", "up", "participle")
    enter("is", "be", "third")
    enter("being", "be", "gerund")
    return table


FORMS = _conjugate()
_NOT_GERUNDS = word_set(
    "amazing interesting exciting boring annoying inspiring something nothing everything anything "
    "morning evening spring challenging rewarding relaxing stunning willing"
)


def has_form(token: Token, *forms: Form) -> bool:
    return not token.proper and not _analyse(token.word)[1].isdisjoint(forms)


def lemma_of(word: str) -> str:
    return _analyse(word)[0]


def _analyse(word: str) -> tuple[str, frozenset[Form]]:
    if word in FORMS:
        return FORMS[word]
    if len(word) > 5 and word.endswith("ing") and word not in _NOT_GERUNDS:
        return word[:-3], frozenset({"gerund"})
    if len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
        return word[:-2], frozenset({"past", "participle"})
    return word, frozenset()


@dataclass(slots=True)
class VerbGroup:
    """A passive is `be`, with its participle left as the first word of the complement."""

    lemma: str = ""
    end: int = 0
    """The index at which the complement starts."""
    tense: Tense = "present"
    modal: str = ""
    negated: bool = False
    perfect: bool = False
    progressive: bool = False
    used_to: bool = False
    began: bool = False
    stopped: bool = False


def read_verb_group(tokens: Tokens, index: int) -> VerbGroup | None:
    group, first = VerbGroup(), True
    while (index := _skip_adverbs(tokens, index, group)) < len(tokens):
        token = tokens[index]
        if not token.word.replace("-", "").isalpha():
            return None
        if first and has_form(token, "past") and not _reads_as_present(tokens, index):
            group.tense = "past"
        first = False
        following = _skip_adverbs(tokens, index + 1, VerbGroup())
        if token.word in ("do", "does", "did") and index + 1 < following < len(tokens):
            index += 1
            continue
        if size := _take_auxiliary(token, tokens[following : following + 3], group):
            index = index + 1 if size == 1 else following + size - 1
            continue
        group.lemma, group.end = lemma_of(token.word), index + 1
        if group.lemma == "be":
            group.end = _skip_adverbs(tokens, index + 1, group, degree=False)
        elif token.word in FUNCTION_WORDS and token.word not in FORMS:
            return None
        elif token.word == "got" and group.perfect:
            group.lemma, group.perfect = "have", False
        return group
    return None


def _reads_as_present(tokens: Tokens, index: int) -> bool:
    word = tokens[index].word
    return word == "read" or (word == "cost" and tokens[index - 1].word.endswith("s"))


def _skip_adverbs(tokens: Tokens, index: int, group: VerbGroup, *, degree: bool = True) -> int:
    while index < len(tokens) and not tokens[index].proper:
        word = tokens[index].word
        if word in ("not", "never", "no longer"):
            group.negated = True
        elif word in ("almost", "nearly") and degree:
            group.modal = "almost"
        elif word not in ADVERBS or (not degree and word in ("so", "very", "really", "quite")):
            break
        index += 1
    return index


def _take_auxiliary(token: Token, ahead: Tokens, group: VerbGroup) -> int:
    """Notes what a helping verb says and returns its length in tokens; 0 for a main verb."""
    if not ahead:
        return 0
    lemma, then = lemma_of(token.word), ahead[0]
    infinitive = then.word == "to" and len(ahead) > 1 and has_form(ahead[1], "base")
    if token.word in ("will", "shall"):
        group.tense = "future"
    elif token.word in MODALS:
        group.modal = token.word
    elif lemma == "do" and has_form(then, "base"):
        pass
    elif lemma == "have" and has_form(then, "participle"):
        group.perfect = True
    elif lemma == "be" and has_form(then, "gerund") and (then.word in FORMS or ahead[1:]):
        group.progressive = True
    elif token.word == "going" and infinitive and group.tense != "past":
        group.tense, group.progressive = "future", False
        return 2
    elif token.word == "used" and then.word == "to" and len(ahead) > 1:
        group.used_to = True
        return 2
    elif lemma in ("start", "begin") and has_form(then, "gerund"):
        group.began = True
    elif token.word in ("managed", "had") and then.word == "to" and ahead[1:]:
        return 2
    elif lemma in ("stop", "quit") and has_form(then, "gerund"):
        group.stopped = True
    elif lemma == "end" and then.word == "up" and ahead[1:] and has_form(ahead[1], "gerund"):
        return 2
    elif lemma == "give" and then.word == "up" and ahead[1:] and has_form(ahead[1], "gerund"):
        group.stopped = True
        return 2
    else:
        return 0
    return 1
