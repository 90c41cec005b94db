"""The English words from which date phrases are made."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def numbered(text: str, first: int = 1, step: int = 1) -> dict[str, int]:
    """Numbers the words in order. Spellings joined by a slash share a number."""
    return {
        spelling: first + index * step
        for index, entry in enumerate(text.split())
        for spelling in entry.split("/")
    }


MONTHS = numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sep/sept october/oct november/nov december/dec"
)
PLAIN_MONTHS = words("january february july september october november december")
"""Months that are seldom anything else."""
NAME_MONTHS = words("jan april may june jun august mar")
WEEKDAYS = numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri "
    "saturday/sat sunday/sun",
    first=0,
)
ABBREVIATIONS = frozenset(name for name in (*MONTHS, *WEEKDAYS) if len(name) < 6) - words(
    "march april may june july"
)
SEASONS = numbered("spring summer autumn/fall winter", first=3, step=3)
"""The month in which each starts, in the northern hemisphere."""
NEAR_DAYS = numbered("yesterday/yday today tomorrow/tmrw/tmr/tomorow/tommorow/tommorrow", first=-1)
TONIGHT = words("tonight tonite")
DAY_PARTS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (17, 22), "night": (18, 24)}

CARDINALS = numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
TENS = numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
ORDINALS = numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
ORDINAL_ENDINGS = words("st nd rd th")
DECADES = numbered(
    "twenties thirties forties fifties sixties seventies eighties nineties", first=20, step=10
)

UNITS = {
    spelling: spellings[0]
    for entry in (
        "minute minutes min mins",
        "hour hours hr hrs h",
        "day days",
        "week weeks wk wks",
        "fortnight fortnights",
        "month months",
        "quarter quarters",
        "year years yr yrs",
        "decade decades",
    )
    for spellings in [entry.split()]
    for spelling in spellings
}
BACKWARD = words("last past previous prior preceding")
FORWARD = words("next coming upcoming following")
PRESENT = words("this current")
DASHES = words("- – — ~")
THROUGH = DASHES | words("to until till til through thru")

POSSESSIVES = words("my your his her its our their whose 's")
PREPOSITIONS = words(
    "on in at by for from to of since until till til through thru during before after around "
    "about over between with without within throughout as"
)
FUNCTION_WORDS = PREPOSITIONS | words(
    "i you he she it we they there that this the a an my our your his her their and or but so if "
    "then when while because which where is was are were has have had will would should works "
    "instead please too though again now not onwards onward sharp anyway already last next"
)
"""Words that may follow a number without being the thing that it counts."""
MEASURES = words(
    "% percent percentile k m km kg g mg ml oz lb cm mm ft inch mile cup tsp tbsp teaspoon "
    "tablespoon people men women children feet usd eur gbp yen dollar euro pound $ € £ x px mb gb "
    "ms rpm bc bce million billion thousand hundred times percent degrees miles dollars euros "
    "pounds cups points items users pages calories steps words"
) | frozenset(UNITS)
LABELS = words(
    "port ports version v room rooms page pages number no id code pin ext extension tel phone fax "
    "line lines model build issue ticket order invoice flight route score scored rated rating "
    "price cost costs rent salary budget limit size ratio chapter section step item error # $ € £"
)
"""Words after which a number is a name or an amount."""
