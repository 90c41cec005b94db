"""Whether two phrases say the same. Only listed differences are ignored; any other word counts."""

import re

from ...events.claims import name_key
from ...runtime.priority import give_way
from ...runtime.unicode import normalized
from ..english.calendar import MONTH_NAMES, WEEKDAY_NAMES
from ..english.classes import ARTICLES, FUNCTION_WORDS, NEGATIONS
from ..english.inflection import american, gerund
from ..english.numbers import NUMBER_WORDS, ORDINALS
from ..english.words import WORD, word_set

LIKING = word_set("like likes love loves enjoy enjoys adore adores")

_TOKEN = re.compile(r"[^\s,;:!?()\"“”]+(?:(?<=\d)[,:]\d[^\s,;:!?()\"“”]*)*")
_STRESS = word_set("really truly absolutely totally genuinely definitely greatly")
_PARTICULARS = word_set(
    """hundred thousand million half today tonight tomorrow yesterday spring summer autumn winter
    last next ago"""
).union(NEGATIONS, NUMBER_WORDS, ORDINALS, MONTH_NAMES, WEEKDAY_NAMES)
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
    give_way()
    spoken = [word.rstrip(".") or word for word in _TOKEN.findall(phrase.replace("’", "'"))]
    kept: list[str] = []
    infinitive = False
    for index, original in enumerate(spoken):
        word = original.casefold()
        plain = original.islower() or (index == 0 and all(w.islower() for w in spoken[1:2]))
        if plain and index + 1 < len(spoken):
            # "A few friends" are not "few friends".
            turns_sense = word == "a" and spoken[index + 1] in ("few", "little")
            if (word in ARTICLES and not turns_sense) or word in _STRESS:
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


def particulars(text: str) -> frozenset[str]:
    """Its numbers, dates and negations, in which two statements of one fact never differ."""
    words = ("not" if word.endswith("n't") else word for word in gist(text))
    return frozenset(word for word in words if word in _PARTICULARS or re.search(r"\d", word))


def content(text: str) -> frozenset[str]:
    """The words that carry its meaning, in no order."""
    words = (word.removesuffix("'s") for word in gist(text) if re.search(r"\w", word))
    return frozenset(word for word in words if word == "like" or word not in FUNCTION_WORDS)


def proper_words(text: str) -> frozenset[str]:
    """Its capitalised words, in lower case and with no possessive."""
    words = (word.rstrip(".").replace("’", "'") for word in _TOKEN.findall(text))
    return frozenset(w.casefold().removesuffix("'s") for w in words if w[:1].isupper()) - ARTICLES


def telling_words(*texts: str) -> set[str]:
    """The words by which one text can be seen to draw on another."""
    # A lone "s" is what is left of a possessive.
    return set(WORD.findall(name_key(" ".join(texts)))) - FUNCTION_WORDS - {"s"}
