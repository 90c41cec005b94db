"""Numbers in words."""

from .words import numbered, word_set

CARDINALS = numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
TENS = numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
ORDINALS = numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
ORDINAL_ENDINGS = word_set("st nd rd th")
NUMBERS = {"zero": 0} | CARDINALS | TENS
NUMBER_WORDS = {word: str(value) for word, value in (NUMBERS | {"once": 1, "twice": 2}).items()}
"""Each with its digits."""
