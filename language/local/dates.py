"""Places a finding in time: the network points at date words, and the resolver reads them."""

import re
from collections.abc import Callable

from ...events.claims import Claim
from ..dates import find_dates
from ..dates.intervals import DatePhrase
from ..dates.sentence import Tense
from ..english.attributes import ATTRIBUTES
from ..english.calendar import MONTHS
from ..extraction import Utterance
from ..timing import Dates, DateWords, aside, placed
from .labels import Finding, Kind, Span
from .wording import SAID

Finder = Callable[[Tense | None], list[DatePhrase]]
_TENSES: dict[Kind, Tense] = {"did": "past", "was": "past", "will": "future", "next": "future"}
_LENGTH = re.compile(
    r"(?:\bam|\bare|\bis|['’](?:m|re)|\bim) (?:on|off|away|\w+ing)\b[^,;]{0,60}? for (?:another )?"
    r"(\w+ (?:day|week|month)s?)\b(?! (?:now|a|each|every|per))",
    re.IGNORECASE,
)
"""A state that runs from now: "I'm on leave for two weeks"."""
_NEAR = 4
"""A word this many characters from a date, such as its "on", stands for it."""


def dated(claim: Claim, finding: Finding, said: Utterance, first: int, dates_in: Finder) -> Claim:
    """`dates_in` gives the phrases of the passage, which starts at the character `first`."""
    kind = finding.kind
    is_date = claim.attribute.rpartition(" ")[2] in ("date", "deadline")
    is_event = kind in ("did", "will")
    phrases = dates_in(_TENSES.get(kind))

    def at(span: Span | None, slack: int = 0) -> DatePhrase | None:
        start, end = (span[0] - first - slack, span[1] - first + slack) if span else (0, 0)
        return next((each for each in phrases if each.span[0] < end and start < each.span[1]), None)

    value = None if is_event or claim.attribute == SAID else at(finding.value)
    phrases = [each for each in phrases if each is not value]
    start = at(finding.start) or at(finding.start, _NEAR)
    start = start or (at(finding.quote) if kind in _TENSES and not finding.until else None)
    until = at(finding.until) or at(finding.until, _NEAR)
    if (inside := at(claim.span, _NEAR)) and not (
        is_event or is_date or claim.attribute == "to do"
    ):
        until = until or (inside if inside.relation in ("until", "between") else None)
        start = start or (inside if inside.relation in ("since", "between") else None)
    is_hours = start and start.relation == "at" and start.period.precision == "hour"
    if kind == "set" and is_hours and "ing " in said.text[slice(*finding.quote)]:
        start, until = None, start  # "I'm working at the library this afternoon."
    if (
        kind in ("set", "add")
        and not until
        and (length := _LENGTH.search(said.text, *finding.quote))
    ):
        until = next(iter(find_dates(f"for the next {length[1]}", said.at)), None)
    if start and start.relation == "until" and not is_event:
        start, until = None, start
    if until is start and start and start.relation != "between":
        start, until = (start, None) if is_event or start.relation == "since" else (None, until)
    dates: Dates = []
    if start and (is_event or not _is_this_year(start, said)):
        role = "happened" if is_event else "start"
        dates.append((DateWords(words=start.text, role=role, tense="past"), start))
    if until and not is_event:
        dates.append((DateWords(words=until.text, role="end", tense="past"), until))
    if value and is_date and MONTHS.keys().isdisjoint(re.findall(r"\w+", value.text.lower())):
        dates.append((DateWords(words=value.text, role="value", tense="future"), value))
    if kind == "was":
        return _memory(claim, dates, said)
    if kind == "next" and not (start or until):
        return aside(claim, "planned")
    return placed(claim, dates, said.at)


def _is_this_year(phrase: DatePhrase, said: Utterance) -> bool:
    """Or this month, or season. It says too little of when something started."""
    period = phrase.period
    is_long = period.precision in ("month", "season", "year", "decade") and phrase.relation == "at"
    return is_long and period.start <= said.at < period.end


def _memory(claim: Claim, dates: Dates, said: Utterance) -> Claim:
    """Only a stretch with both ends known, and over by now, enters its slot's timeline."""
    known = ATTRIBUTES.get(claim.attribute)
    is_single = known is not None and not known.many
    timed = placed(claim.model_copy(update={"mode": "set" if is_single else "add"}), dates, said.at)
    is_over = timed.valid_from and timed.valid_to and timed.valid_to <= said.at
    return timed if is_over else aside(claim, "former")
