"""Scans a text for date phrases, a sentence at a time."""

from datetime import UTC, datetime, timezone

from ...events.claims import Period
from ...runtime.priority import give_way
from .english import read_english
from .foreign import read_foreign
from .intervals import DatePhrase, Interval
from .sentence import Order, Sentence, Tense, sentence_spans


def find_dates(
    text: str, at: datetime, *, tense: Tense | None = None, order: Order = "month-first"
) -> list[DatePhrase]:
    """The date phrases of a text said at `at`: in order, not overlapping, in `at`'s offset.

    `tense` picks among the times that "Friday" or "March 20" may name; with None, each phrase's
    sentence decides. `order` settles dates such as 03/04/2026. No text is an error; an `at`
    without an offset is a ValueError.
    """
    offset = at.utcoffset()
    if offset is None:
        raise ValueError(f"at needs a UTC offset, and {at.isoformat()} has none")
    phrases: list[DatePhrase] = []
    for first, last in sentence_spans(text):
        give_way()
        sentence = Sentence(text[first:last], at, tense, order)
        readings = [*read_foreign(sentence), *read_english(sentence)]
        free = 0
        for reading in sorted(readings, key=lambda each: (each.span[0], -each.span[1])):
            start, end = reading.span
            if start >= free and (period := _period(reading.interval, timezone(offset))):
                span, free = (first + start, first + end), end
                words = sentence.text[start:end]
                phrases.append(DatePhrase(words, span, period, reading.relation, reading.ambiguous))
    return phrases


def _period(interval: Interval, zone: timezone) -> Period | None:
    start, end = interval.start.replace(tzinfo=zone), interval.end.replace(tzinfo=zone)
    try:
        start.astimezone(UTC)
        end.astimezone(UTC)
    except OverflowError:
        return None  # It lies outside years 1 to 9999 in UTC, so it could not be stored.
    return Period(start=start, end=end, precision=interval.precision)
