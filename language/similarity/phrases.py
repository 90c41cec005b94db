"""Whether two phrases say the same. Only listed differences are ignored; any other word counts."""

import re

from ...runtime.unicode import normalized
from ..english.words import word_cache
from ..local.vocabulary import FUNCTION_WORDS, word_set

LIKING = word_set("like likes love loves enjoy enjoys adore adores")

_WORD = re.compile(r"[^\s,;:!?()\"“”]+(?:(?<=\d)[,:]\d[^\s,;:!?()\"“”]*)*")
_STRESS = word_set("really truly absolutely totally genuinely definitely greatly")
_ARTICLES = word_set("a an the")
_NEGATIONS = word_set("not no never cannot without neither nor")
_NUMBERS = word_set(
    """one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    hundred thousand million half once twice first second third"""
)
_DATES = word_set(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday
    spring summer autumn winter last next ago"""
)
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
_COUNTRIES = word_set(
    """afghanistan albania algeria angola argentina armenia australia austria azerbaijan bahrain
    bangladesh belarus belgium bolivia bosnia botswana brazil bulgaria cambodia cameroon canada
    chile china colombia costa_rica croatia cuba cyprus czechia czech_republic denmark ecuador egypt
    england estonia ethiopia finland france germany ghana greece guatemala honduras hungary iceland
    india indonesia iran iraq ireland israel italy jamaica japan kazakhstan kenya kuwait laos latvia
    lebanon libya lithuania luxembourg madagascar malaysia malta mexico moldova mongolia montenegro
    morocco mozambique myanmar namibia nepal netherlands new_zealand nicaragua nigeria
    north_macedonia northern_ireland norway oman pakistan panama paraguay peru philippines poland
    portugal qatar romania russia rwanda saudi_arabia scotland senegal serbia singapore slovakia
    slovenia somalia south_africa south_korea spain sri_lanka sudan sweden switzerland syria taiwan
    tanzania thailand tunisia turkey turkiye uae uganda uk ukraine united_arab_emirates
    united_kingdom united_states uruguay usa uzbekistan venezuela vietnam wales yemen zambia
    zimbabwe"""
)


def unaccented(text: str) -> str:
    """Only Latin letters lose their marks: in other scripts a mark makes another letter."""
    if text.isascii():
        return text
    bare = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", normalized("NFD", text))
    return normalized("NFC", bare)


@word_cache
def american(word: str) -> str:
    for pattern, spelling in _SPELLINGS:
        word = pattern.sub(spelling, word)
    return word


def singular(word: str) -> str:
    if len(word) < 4 or not word.isalpha() or word.endswith(("ss", "us", "is", "news")):
        return word
    return re.sub(r"(?<=..)ies$", "y", re.sub(r"(?<=ss|sh|ch)es$|(?<!ie)s$", "", word))


def is_country(name: str) -> bool:
    return unaccented(name).casefold().removeprefix("the ").strip(". ") in _COUNTRIES


def split_place(value: str) -> tuple[str, str]:
    """The town and the rest of "Lyon, France". Any other value has no rest."""
    town, _, rest = (part.strip() for part in value.partition(", "))
    names = all(part[:1].isupper() and not re.search(r"[\d,]", part) for part in (town, rest))
    return (town, rest) if names and not is_country(town) else (value, "")


def gist(phrase: str, *, liked: bool = False) -> tuple[str, ...]:
    """The words in order, less articles and stress, with one spelling and one verb for liking.

    `liked` says that the phrase follows such a verb. Capitalised words stay as they are.
    """
    spoken = [word.rstrip(".") or word for word in _WORD.findall(phrase.replace("’", "'"))]
    kept: list[str] = []
    infinitive = False
    for index, original in enumerate(spoken):
        word = original.casefold()
        plain = original.islower() or (index == 0 and all(w.islower() for w in spoken[1:2]))
        if plain and index + 1 < len(spoken):
            # "A few friends" are not "few friends".
            turns_sense = word == "a" and spoken[index + 1] in ("few", "little")
            if (word in _ARTICLES and not turns_sense) or word in _STRESS:
                continue
            if word == "to" and (kept[-1] == "like" if kept else liked):
                infinitive = True
                continue
            word = "like" if word in LIKING else word
        if original.islower():
            word = american(gerund(word) if infinitive else word)
        kept.append(word)
        infinitive = False
    return tuple(kept)


def gerund(verb: str) -> str:
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", verb):
        return f"{verb}{verb[-1]}ing"
    return re.sub(r"(?<=.[^eoy])e$", "", verb) + "ing"


def particulars(text: str) -> frozenset[str]:
    """Its numbers, dates and negations, in which two statements of one fact never differ."""
    words = ("not" if word.endswith("n't") else word for word in gist(text))
    return frozenset(
        word
        for word in words
        if word in _NEGATIONS or word in _NUMBERS or word in _DATES or re.search(r"\d", word)
    )


def content(text: str) -> frozenset[str]:
    """The words that carry its meaning, in no order."""
    words = (word.removesuffix("'s") for word in gist(text) if re.search(r"\w", word))
    return frozenset(word for word in words if word == "like" or word not in FUNCTION_WORDS)


def proper_words(text: str) -> frozenset[str]:
    """Its capitalised words, in lower case and with no possessive."""
    words = (word.rstrip(".").replace("’", "'") for word in _WORD.findall(text))
    return frozenset(w.casefold().removesuffix("'s") for w in words if w[:1].isupper()) - _ARTICLES
