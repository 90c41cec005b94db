"""Which words name the same kind of event."""

from functools import lru_cache

from ...graph.search.terms import is_guess, terms

# Each group is led by the word that stands for it.
_SAME = """
    trip,travel,vacation,holiday,getaway flight,fly taxi,cab,uber,lyft,rideshare
    purchase,buy,bought expense,spending,spend,payment,pay,cost movie,film,cinema concert,gig
    run,jog hike,trek doctor,gp,physician dinner,supper bike,bicycle,cycle
    income,earnings,earned
"""
_STANDS_FOR = {
    term: terms(group.split(",")[0])[0]
    for group in _SAME.split()
    for word in group.split(",")
    for term in terms(word)
}
TRIP, FLIGHT, EXPENSE, PURCHASE, INCOME = terms("trip flight expense purchase income")
_MEAL = terms("meal")[0]
_MEALS = frozenset(terms("breakfast brunch lunch dinner"))

EMPTY_WORDS = frozenset(
    terms(
        "go take get make attend visit expense back another others user time said told today "
        "yesterday morning afternoon evening night last week month year ago really great good "
        "nice fun wonderful amazing lovely awful terrible fare ride finally purchase"
    )
)
"""They tell no two events apart."""


def kind_words(text: str) -> frozenset[str]:
    """The text's terms, with one standing for each group of synonyms."""
    return frozenset(term for word in text.split() for term in _of_word(word))


def with_broader(words: frozenset[str]) -> frozenset[str]:
    return words | {_MEAL} if words & _MEALS else words


def are_rivals(a: frozenset[str], b: frozenset[str]) -> bool:
    """Lunch is not dinner, though both are meals with the same friend on the same day."""
    return bool(a & _MEALS and b & _MEALS) and not a & b & _MEALS


@lru_cache(maxsize=50_000)
def _of_word(word: str) -> tuple[str, ...]:
    return tuple(_STANDS_FOR.get(term, term) for term in terms(word) if not is_guess(term))
