"""The forms of verbs and nouns, and American spellings."""

import re
from typing import Literal

from .words import by_spelling, word_cache, word_set

Form = Literal["base", "third", "past", "participle", "gerund"]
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
write/wrote/written oversee/oversaw/overseen feed/fed fight/fought steal/stole/stolen
learn/learnt"""
_PASTS = {lemma: pasts for lemma, *pasts in (verb.split("/") for verb in _IRREGULAR.split())}
_LEMMAS = {past: lemma for lemma, pasts in _PASTS.items() for past in pasts if past != lemma}
IRREGULAR_PASTS = _LEMMAS.keys() - word_set("drunk lent rose shot")
"""Pasts and participles that do not end in -ed, and are seldom another word."""
BASE_FORMS = {past: _LEMMAS[past] for past in IRREGULAR_PASTS - {"left"}} | by_spelling(
    "go,goes child,children person,people man,men woman,women"
)
"""The forms that a stemmer cannot join, each with the one that a dictionary lists."""
_DOUBLING = word_set(
    "stop drop plan prefer ship swap shop jog chat commit transfer cancel travel enrol begin cut "
    "get hit put quit run set sit split swim win forget knit skip step log slip scrap pin"
)
_REGULAR = """accept add adopt adore agree allow apply appoint approve arrive ask attend avoid
bake believe belong book borrow bump call celebrate change charge check climb close coach collect
commute complete contain cook cover create cycle dance date decide decrease delay deliver depend
deploy design detest develop die discover dislike ditch divorce double earn emigrate end enjoy
expect expire fail finish fire fix follow graduate handle happen hate head help hike hire host
improve include increase install join land last launch lease like listen live loathe look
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

    for lemma in sorted({*_PASTS, *_DOUBLING, *_REGULAR.split()}):
        stem = lemma + lemma[-1] if lemma in _DOUBLING else lemma.removesuffix("e")
        third = third_person(lemma)
        pasts = _PASTS.get(lemma, [third[:-1] + "d" if third[-3:] == "ies" else stem + "ed"])
        enter(lemma, lemma, "base")
        enter(third, lemma, "third")
        enter((lemma if lemma.endswith("ee") else stem) + "ing", lemma, "gerund")
        enter(pasts[0], lemma, "past")
        enter(pasts[-1], lemma, "participle")
    for word in ("am", "are", "be"):
        enter(word, "be", "base")
    for word in ("was", "were"):
        enter(word, "be", "past")
    for word, lemma in (("been", "be"), ("got", "get")):
        enter(word, lemma, "participle")
    for word, lemma in (("canceled", "cancel"), ("learned", "learn"), ("upped", "up")):
        enter(word, lemma, "past")
        enter(word, lemma, "participle")
    enter("is", "be", "third")
    enter("being", "be", "gerund")
    return table


FORMS = _conjugate()


_SPELLINGS = [
    (re.compile(pattern), american)
    for pattern, american in (
        (r"^(col|fav|flav|behavi|neighb|hon|hum|lab|harb|od|endeav)our", r"\1or"),
        (r"^(cent|theat|met|lit|fib|kilomet)re(s?)$", r"\1er\2"),
        (r"^([a-z]{4,})is(ation|ations|ed|er|ers|ing)$", r"\1iz\2"),
        (r"^(travel|cancel|model|label|counsel)l(ed|ing|er|or)", r"\1\2"),
        (r"^(licen|defen|offen)ce", r"\1se"),
        (r"^(program)me(s?)$", r"\1\2"),
        (r"^(catalog|dialog)ue(s?)$", r"\1\2"),
        (r"^grey$", "gray"),
        (r"^e-mail", "email"),
        (r"^fave?$", "favorite"),
    )
]


@word_cache
def american(word: str) -> str:
    for pattern, spelling in _SPELLINGS:
        word = pattern.sub(spelling, word)
    return word


def singular(word: str) -> str:
    if len(word) < 4 or not word.isalpha() or word.endswith(("ss", "us", "is", "news")):
        return word
    return re.sub(r"(?<=..)ies$", "y", re.sub(r"(?<=ss|sh|ch)es$|(?<!ie)s$", "", word))


def gerund(verb: str) -> str:
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", verb):
        return f"{verb}{verb[-1]}ing"
    return re.sub(r"(?<=.[^eoy])e$", "", verb) + "ing"
