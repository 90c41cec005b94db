"""Calendar dates and relative days in other languages: found here, read by dateparser.

dateparser takes a good part of a second to load and finds dates in any text, so it only ever sees
a phrase that the patterns below have matched, and is told the language.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache

from ..english.calendar import MONTHS
from ..english.words import word_set
from .english import DateMatch
from .intervals import Interval, Relation, choose, day_of, if_exists, midnight, whole, yearly
from .sentence import Sentence


@dataclass(frozen=True)
class _Language:
    code: str
    months: str
    relative: str
    """A pattern, in which N stands for a number and U for a unit."""
    units: str
    keys: str
    """One of these, or a month, is in every phrase."""
    common: str
    """A sentence must have one of these for a lone word such as "hier" to count."""
    at: str
    since: str
    until: str


_LANGUAGES = (
    _Language(
        "es",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        r"anteayer|ayer|hoy|pasado mañana|(?<!la )(?<!esta )mañana|hace N U|(?:en|dentro de) N U"
        r"|(?:la semana|el mes|el año) pasad[oa]|(?:la|el) próxim[oa] (?:semana|mes|año)",
        "días?|semanas?|mes(?:es)?|años?",
        "anteayer ayer hoy mañana día días semana semanas mes meses año años",
        "el la los las que es en de mi un una por con y al",
        "el|en", "desde(?: el)?|a partir del?", "hasta(?: el)?",
    ),
    _Language(
        "fr",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        r"avant-hier|hier|aujourd['’]hui|après-demain|demain|il y a N U|dans N U"
        r"|(?:la semaine|le mois|l['’]année) (?:derni[eè]re?|prochaine?)",
        "jours?|semaines?|mois|ans?",
        "hier hui demain jour jours semaine semaines mois ans année",
        "le la les je j est nous et à un une mon suis ai",
        "le|en", "depuis(?: le)?|à partir d[eu]", "jusqu['’](?:au|à|en)",
    ),
    _Language(
        "de",
        "januar februar märz april mai juni juli august september oktober november dezember",
        r"vorgestern|gestern|heute|übermorgen|(?<!guten )(?<!am )(?<!heute )(?<!jeden )morgen"
        r"|vor N U|in N U|(?:letzte|nächste)[ns]? (?:woche|monat|jahr)",
        "tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?",
        "vorgestern gestern heute morgen übermorgen tagen woche wochen monat monaten jahr jahren",
        "der das ich ist und wir ein eine habe bin nach mein nicht",
        "am|im", "seit(?: dem)?|ab(?: dem)?", "bis(?: zum)?",
    ),
    _Language(
        "it",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
        "dicembre",
        r"ieri|oggi|domani|N U fa|tra N U|(?:settimana|mese|anno) (?:scors|prossim)[oa]",
        "giorn[oi]|settiman[ae]|mes[ei]|ann[oi]",
        "ieri oggi domani giorno giorni settimana settimane mese mesi anno anni",
        "il la che è di sono ho un una mio e",
        "il|nel", "dal?", "fino al?",
    ),
    _Language(
        "pt",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
        r"anteontem|ontem|hoje|amanhã|há N U|em N U|(?:semana|mês|ano) passad[oa]"
        r"|próxim[oa] (?:semana|mês|ano)",
        "dias?|semanas?|mês|meses|anos?",
        "anteontem ontem hoje amanhã dia dias semana semanas mês meses ano anos",
        "o os que é eu um uma meu não para de em",
        "em|n[oa](?: dia)?", "desde|a partir de", "até",
    ),
    _Language(
        "nl",
        "januari februari maart april mei juni juli augustus september oktober november december",
        r"eergisteren|gisteren|vandaag|overmorgen|morgen|N U geleden|over N U"
        r"|(?:vorige?|volgende?) (?:week|maand|jaar)",
        "dag(?:en)?|weken|maand(?:en)?|jaar",
        "eergisteren gisteren vandaag overmorgen morgen geleden dagen weken maanden jaar vorige "
        "volgende",
        "het een ik wij mijn naar ben heb niet",
        "op|in", "sinds|vanaf", "tot",
    ),
    _Language(
        "ru",
        "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
        r"позавчера|вчера|сегодня|послезавтра|завтра|N U назад|через N U"
        r"|на (?:прошлой|следующей) неделе|в (?:прошлом|следующем) (?:месяце|году)",
        "день|дня|дней|недел[юиь]|месяц(?:а|ев)?|года?|лет",
        "позавчера вчера сегодня послезавтра завтра назад через неделе месяце году",
        "",
        "в", "с", "до|по",
    ),
)  # fmt: skip
_KEYS = [(each, word_set(f"{each.months} {each.keys}") - MONTHS.keys()) for each in _LANGUAGES]
_ALL_KEYS = frozenset(key for _, keys in _KEYS for key in keys)
_EAST_ASIAN_KEYS = frozenset("年月日天周週")
_EAST_ASIAN = (
    r"(?P<date>(?<!\d)(?:(?P<year>\d{4})年)?\d\d?月(?P<day>\d\d?[日号])?)"
    r"|(?P<zh>(?<![大\d])前天|昨天|今天|明天|(?<!大)后天|上个月|下个月|[上下]周(?![一二三四五六日末])"
    r"|去年|明年|今年|(?<!\d)\d{1,3}(?:天|周|个月|年)[前后])"
    r"|(?P<ja>一昨日|昨日|今日|明後日|明日|先週|来週|先月|来月|来年|(?<!\d)\d{1,3}(?:日|週間|か月)[前後])"
)
_UNIT_WORDS = {
    "week": r"seman|semain|woche|settiman|we[e]?k|недел|[周週]",
    "month": r"\bm[eê]s|mois|monat|maand|месяц|月",
    "year": r"\ba[nñ]|jahr|jaar|год|лет|年",
}
_LEAP_YEAR = 2000


def read_foreign(s: Sentence) -> Iterator[DateMatch]:
    """Readings may overlap, as when two languages share a month's name."""
    if not s.text.isascii() and not _EAST_ASIAN_KEYS.isdisjoint(s.text):
        for found in re.finditer(_EAST_ASIAN, s.text):
            if interval := _stretch(s, found, "ja" if found["ja"] else "zh"):
                yield DateMatch(found.span(), interval)
    if _ALL_KEYS.isdisjoint(s.words):
        return
    present = frozenset(s.words)
    for language, keys in _KEYS:
        if keys.isdisjoint(present):
            continue
        spoken = not language.common or not present.isdisjoint(language.common.split())
        for found in _pattern(language).finditer(s.text):
            sure = found["year"] and found["day"] if found["date"] else " " in found["phrase"]
            if (spoken or sure) and (interval := _stretch(s, found, language.code)):
                yield DateMatch(found.span(), interval, _relation(found))


@cache
def _pattern(language: _Language) -> re.Pattern[str]:
    relative = language.relative.replace("N", r"\d{1,3}").replace("U", f"(?:{language.units})")
    month = f"(?:{language.months.replace(' ', '|')})"
    date = (
        rf"(?:(?P<day>\d\d?)(?:\.|er|º)? (?:de )?|(?={month} (?:del? )?\d{{4}}))"
        rf"{month}(?: (?:del? )?(?P<year>\d{{4}}))?"
    )
    lead = f"(?:(?P<since>{language.since})|(?P<until>{language.until})|{language.at})"
    return re.compile(rf"\b(?:{lead} )??(?P<phrase>(?P<date>{date})|{relative})\b", re.IGNORECASE)


def _relation(found: re.Match[str]) -> Relation:
    return "since" if found["since"] else "until" if found["until"] else "at"


def _stretch(s: Sentence, found: re.Match[str], code: str) -> Interval | None:
    if not found["date"]:
        phrase = found.groupdict().get("phrase") or found[0]
        units = (
            unit for unit, pattern in _UNIT_WORDS.items() if re.search(pattern, phrase.lower())
        )
        unit = next(units, "day")
        moment = _parsed(phrase, code, s.now)
        return moment and if_exists(lambda: whole(moment, unit))
    written = found["date"]
    if not found["year"]:
        written = f"{_LEAP_YEAR}年{written}" if code == "zh" else f"{written} {_LEAP_YEAR}"
    date = _parsed(written, code, midnight(_LEAP_YEAR))
    if not date:
        return None

    def make(year: int) -> Interval:
        if found["day"]:
            return day_of(year, date.month, date.day)
        return whole(midnight(year, date.month), "month")

    options = yearly(make, (date.year, 0) if found["year"] else None, 0, "date").around(s.now)
    since = found.groupdict().get("since")
    return choose(options, s.now, s.tense or ("past" if since and " " not in since else "near"))


@lru_cache(maxsize=1024)
def _parsed(phrase: str, code: str, base: datetime) -> datetime | None:
    import dateparser

    try:
        moment = dateparser.parse(
            phrase,
            languages=[code],
            settings={"RELATIVE_BASE": base.replace(tzinfo=None), "TIMEZONE": "UTC"},
        )
    except (ValueError, OverflowError):
        return None  # The count ran off the calendar.
    return moment and moment.replace(tzinfo=base.tzinfo)
