"""The words from which date phrases are made."""

from .classes import POSSESSIVES
from .words import by_spelling, numbered, word_set

MONTHS = numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sep/sept october/oct november/nov december/dec"
)
PLAIN_MONTHS = word_set("january february july september october november december")
"""Months that are seldom anything else."""
NAME_MONTHS = word_set("jan april may june jun august mar")
WEEKDAYS = numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur/thurs friday/fri "
    "saturday/sat sunday/sun",
    first=0,
)
ABBREVIATIONS = frozenset(name for name in (*MONTHS, *WEEKDAYS) if len(name) < 6) - word_set(
    "march april may june july"
)
MONTH_NAMES = tuple(name for name in MONTHS if name not in ABBREVIATIONS)
WEEKDAY_NAMES = tuple(name for name in WEEKDAYS if name not in ABBREVIATIONS)
MONTH = f"(?:{'|'.join(MONTH_NAMES).title()})"
WEEKDAY = f"(?:{'|'.join(WEEKDAY_NAMES).title()})"
"""Patterns for the full names, with their capitals."""
SEASONS = numbered("spring summer autumn/fall winter", first=3, step=3)
"""The month in which each starts, in the northern hemisphere."""
NEAR_DAYS = numbered("yesterday/yday today tomorrow/tmrw/tmr/tomorow/tommorow/tommorrow", first=-1)
TONIGHT = word_set("tonight tonite")
DAY_PARTS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (17, 22), "night": (18, 24)}

DECADES = numbered(
    "twenties thirties forties fifties sixties seventies eighties nineties", first=20, step=10
)

UNITS = by_spelling(
    """minute,minutes,min,mins hour,hours,hr,hrs,h day,days week,weeks,wk,wks fortnight,fortnights
    month,months quarter,quarters year,years,yr,yrs decade,decades"""
)
BACKWARD = word_set("last past previous prior preceding")
FORWARD = word_set("next coming upcoming following")
PRESENT = word_set("this current")
DASHES = word_set("- – — ~")
THROUGH = DASHES | word_set("to until till til through thru")

OWNERS = POSSESSIVES | word_set("whose 's")
AFTER_A_NUMBER = word_set(
    "on in at by for from to of since until till til through thru during before after around "
    "about over between with without within throughout as "
    "i you he she it we they there that this the a an my our your his her their and or but so if "
    "then when while because which where is was are were has have had will would should works "
    "instead please too though again now not onwards onward sharp anyway already last next"
)
"""Words that may follow a number without being the thing that it counts."""
MEASURES = word_set(
    "% percent percentile k m km kg g mg ml oz lb cm mm ft inch mile cup tsp tbsp teaspoon "
    "tablespoon people men women children feet usd eur gbp yen dollar euro pound $ € £ x px mb gb "
    "ms rpm bc bce million billion thousand hundred times percent degrees miles dollars euros "
    "pounds cups points items users pages calories steps words"
) | frozenset(UNITS)
LABELS = word_set(
    "port ports version v room rooms page pages number no id code pin ext extension tel phone fax "
    "line lines model build issue ticket order invoice flight route score scored rated rating "
    "price cost costs rent salary budget limit size ratio chapter section step item error # $ € £"
)
"""Words after which a number is a name or an amount."""
