"""Which words name the same kind of event, and which kinds cover others."""

import re

from ..english.terms import is_guess, terms
from ..english.words import word_cache

Kind = frozenset[str]
"""The terms that a mention must all have."""

# Each group is led by the word that stands for it.
_SAME = """
    trip,travel,vacation,holiday,getaway flight,fly taxi,cab,uber,lyft,rideshare
    purchase,buy,bought expense,spending,spend,payment,pay,cost,expenditure movie,film,cinema
    concert,gig run,jog hike,trek doctor,gp,physician dinner,supper bike,bicycle,cycle
    income,earnings,earned coffee,latte,cappuccino,espresso,americano,mocha,macchiato,cortado
    groceries,supermarket takeaway,takeout fuel,petrol,diesel,gasoline subway,metro,tube
    clothes,clothing transport,transportation,commute booking,booked,reservation sleep,nap
"""
# Each line is a broad kind and its members.
_BROAD = """
    meal breakfast brunch lunch dinner
    food breakfast brunch lunch dinner meal coffee groceries takeaway restaurant cafe snack tea
    food pizza sandwich salad burger sushi curry burrito taco noodles ramen kebab soup bagel bread
    food croissant pastry cake muffin donut smoothie juice fruit milk chocolate chips dessert
    drinks coffee tea smoothie juice beer pint wine cocktail pub
    alcohol beer pint wine cocktail pub
    transport taxi bus train tram subway ferry flight fuel gas parking toll fare
    clothes shirt jeans trousers dress skirt jacket coat jumper sweater shoes boots socks hat
    bills rent mortgage electricity gas internet broadband insurance subscription
    entertainment movie concert theatre theater museum game festival
    health doctor dentist pharmacy prescription physio medicine
    exercise gym run swim yoga pilates workout hike bike
"""
# The stemmer would make these a book, a park and a train.
_UNSTEMMED = re.compile(r"(?:booked|bookings?|parking|training|trained)\b")
_PHRASES = {
    **{f"{word} book": "booking" for word in ("to", "will", "ll", "can", "please", "should")},
    **{f"{word} run": word for word in ("grocery", "coffee", "school", "supermarket")},
    **{f"{word} shop": "groceries" for word in ("food", "big", "weekly")},
    "flat white": "coffee",
}
_NO_RUN = re.compile(
    r"\bran (?=(?:out|into|late|off|over|through|its|an?|the|my|our|some)\b)"
    r"(?!.{0,25}(?:km|mile|marathon|race|\dk|park|loop|route))",
    re.I,
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(_PHRASES)})\b", re.I)


def _stems(word: str) -> list[str]:
    whole = _UNSTEMMED.match(word.lower())
    return [whole[0].rstrip("s")] if whole else terms(word)


_GROUPS = [group.split(",") for group in _SAME.split()]
_STANDS_FOR = {_stems(word)[0]: _stems(group[0])[0] for group in _GROUPS for word in group}


@word_cache
def _of_word(word: str) -> tuple[str, ...]:
    return tuple(_STANDS_FOR.get(term, term) for term in _stems(word) if not is_guess(term))


def terms_in(text: str) -> list[str]:
    """In order, with one standing for each group of synonyms."""
    text = _PHRASE.sub(
        lambda found: _PHRASES.get(found[0].lower(), found[0]), _NO_RUN.sub("", text)
    )
    return [term for word in text.split() for term in _of_word(word)]


def kind_words(text: str) -> Kind:
    return frozenset(terms_in(text))


TRIP, FLIGHT, EXPENSE, PURCHASE, INCOME = terms("trip flight expense purchase income")
MONEY = frozenset({EXPENSE, INCOME})
_LINES = [line.split() for line in _BROAD.strip().splitlines()]
NAMES = {terms_in(word)[0]: word for line in _LINES for word in line}
"""How each everyday kind is written."""
EVERYDAY = frozenset(NAMES)
MEMBERS = {
    terms_in(name)[0]: kind_words(
        " ".join(w for line in _LINES if line[0] == name for w in line[1:])
    )
    for name, *_ in _LINES
}
STAPLES = MEMBERS["meal"] | kind_words("coffee groceries")
"""A sandwich for lunch is listed as lunch."""

EMPTY_WORDS = kind_words(
    "go take get make attend visit expense back another others user time said told today tonight "
    "yesterday morning afternoon evening night last week month year ago really great good nice "
    "fun wonderful amazing lovely awful terrible fare ride finally purchase grab pick actually "
    "earlier already manage hit also even quick usual like well oh ok yes yeah total came end far "
    "around roughly"
)
"""They tell no two events apart."""


def kinds_in(text: str) -> Kind:
    """With the broad kinds of its words. Only a figure makes an expense or income."""
    words = kind_words(text)
    return (words | {broad for broad, members in MEMBERS.items() if words & members}) - MONEY


def search_terms(term: str) -> set[str]:
    """The terms of the search index under which a mention of it may be filed."""
    meant = {term, *MEMBERS.get(term, ())}
    words = [word for group in _GROUPS if _stems(group[0])[0] in meant for word in group]
    stemmed = [word for word in meant if _UNSTEMMED.match(word)]
    phrases = [phrase for phrase, word in _PHRASES.items() if kind_words(word) & meant]
    return meant | set(terms(" ".join([*words, *stemmed, *phrases])))
