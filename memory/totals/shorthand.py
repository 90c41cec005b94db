"""Writes out the figures of chat, so that "coffee 3.40" and "a tenner" read as amounts."""

import re

from .amounts import DIGIT, first_figure
from .kinds import EVERYDAY, kind_words

_NUMBER_WORDS = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
"""
NUMBERS = dict[str, int](
    zip(_NUMBER_WORDS.split(), (*range(1, 20), *range(20, 100, 10)), strict=True)
)
_WORD = "|".join(NUMBERS)
_IN_WORDS = re.compile(
    rf"(?<!hundred and )(?<!thousand )(?<!hundred )\b(?:(\w+ty)[ -])?"
    rf"({_WORD}|an?(?= hundred| thousand))"
    r"(?: (hundred|thousand))?"
    r"(?= (?:dollars?|bucks|euros?|pounds?|quid|miles?|km|hours?|minutes|pages|laps|steps)\b)",
    re.I,
)
_IDIOMS = {
    r"\ba fiver\b": "£5",
    r"\ba tenner\b": "£10",
    r"(\b(?:a|per) |/)wk\b": r"\1week",
    r"\bhalf an hour\b": "30 minutes",
    r"\ban hour and a half\b": "90 minutes",
    r"\b(for|spent|did|took|slept) an hour\b": r"\1 1 hour",
    r"(?<![\d.£])(\d\d)p\b": r"£0.\1",
    r"(?<![\d.,$£€])\b(\d{1,3}) grand\b": r"¤\1k",
    r"\b((?:ran|run|jogged|walked|cycled|rode) (?:an? )?[\d.]{1,4})k\b(?! steps)": r"\1 km",
    r"(?<![\d.,$£€])\b([\d.]{1,4})k (?=run|jog|walk|ride)": r"\1 km ",
    r"\b(\d\d?) ?h(?:rs?)? ?([0-5]\d)\b(?:m\b)?(?! ?min)": r"\1 hours \2 minutes",
}
_IDIOM = [(re.compile(written, re.I), meant) for written, meant in _IDIOMS.items()]
_ANY_IDIOM = re.compile(r"fiver|tenner|an hour", re.I)
_BARE = re.compile(r"(?<![\w.,:/#$€£¥₹¤-])\d[\d,]{0,9}(?:\.\d\d?)?k?(?<!,)(?![\w%:/°-]|[.,]\d)")
_PAYS = re.compile(
    r"\b(?:spent|spend|paid|cost|came to|charged|blew|set (?:me|us) back)(?: me| us)?"
    r"(?: (?:about|around|like|only|just|another|nearly))? $",
    re.I,
)
_ENDS = re.compile(
    r" ?(?:$|[,.;!?)]|(?:on|for|at|in|and|today|tonight|yesterday|this|last|again|each|with|so"
    r"|right|now|by|but|total|lol|btw|ugh|a|per)\b)",
    re.I,
)
_NO_AMOUNT = re.compile(
    r"\b(?:at|by|until|till?|from|to|since|in|before|after|around|version|v|room|platform|gate"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*) $",
    re.I,
)
_IS = re.compile(r"(?:\b(?:was|were|for|another)|[:=]) $", re.I)
_STEPS = re.compile(r"\bsteps\b|\bstep (?:count|goal|target)", re.I)


def written_out(sentence: str) -> str:
    sentence = _IN_WORDS.sub(_in_digits, sentence)
    if not (DIGIT.search(sentence) or _ANY_IDIOM.search(sentence)):
        return sentence
    for written, meant in _IDIOM:
        sentence = written.sub(meant, sentence)
    return _BARE.sub(_with_unit, sentence)


def _in_digits(found: re.Match[str]) -> str:
    tens, units, scale = (word and word.lower() for word in found.groups())
    if tens and tens not in NUMBERS:
        return found[0]
    number = NUMBERS.get(tens, 0) + NUMBERS.get(units, 1)
    return str(number * {"hundred": 100, "thousand": 1000}.get(scale, 1))


def _with_unit(found: re.Match[str]) -> str:
    number, text = found[0], found.string
    before, after = text[max(found.start() - 40, 0) : found.start()], text[found.end() :][:40]
    written = first_figure(f"{before[-5:]}{number}{after}")
    if written and written[0] <= len(before[-5:]) < written[1]:
        return number
    is_alone, has_cents = _ENDS.match(after), re.search(r"\.\d\d$", number)
    if _PAYS.search(before) and (is_alone or has_cents):
        return f"¤{number}"
    is_large = number.endswith("k") or len(number.partition(".")[0]) > 3
    if is_large and is_alone and _STEPS.search(text) and not re.search(r"\b(?:in|since) $", before):
        return f"{number} steps"
    if _NO_AMOUNT.search(before) or re.match(r" ?[ap]\.?m\b", after):
        return number
    follows_kind = EVERYDAY & kind_words(" ".join(before.split()[-3:]))
    leads_kind = EVERYDAY & kind_words(" ".join(after.split()[:3]))
    if has_cents:
        # "Dinner 7.30" is more likely a time.
        is_clock = re.fullmatch(r"(?:1?\d|2[0-3])\.(?:00|15|30|45)", number) and follows_kind
        is_clock = is_clock and re.search(r"(?:dinner|train|flight|gym|yoga) $", before, re.I)
        is_price = (follows_kind and is_alone) or leads_kind or after.startswith(" on ")
        return f"¤{number}" if is_price and not is_clock else number
    is_price = (follows_kind and is_alone and _IS.search(before)) or (
        leads_kind and after.startswith(" on ")
    )
    return f"¤{number}" if is_price else number
